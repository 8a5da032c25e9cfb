//! The program's real window on a display of its own, driven with xdotool and read pixel by pixel.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::damage::{ConnectionExt as _, DamageWrapper, ReportLevel};
use x11rb::protocol::screensaver::ConnectionExt as _;
use x11rb::protocol::xfixes::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt, EXPOSE_EVENT, EventMask, ExposeEvent, ImageFormat};
use x11rb::rust_connection::RustConnection;

/// Ends with its owner, even after a failure.
pub struct Process(pub Child);

impl Process {
    /// Also returns what the process has written to standard error so far.
    pub fn with_log(mut command: Command) -> (Self, Arc<Mutex<String>>) {
        let mut process = Self(command.stderr(Stdio::piped()).spawn().unwrap());
        let log = Arc::new(Mutex::new(String::new()));
        let lines = BufReader::new(process.0.stderr.take().unwrap()).lines();
        let written = log.clone();
        std::thread::spawn(move || {
            for line in lines.map_while(Result::ok) {
                *written.lock().unwrap() += &(line + "\n");
            }
        });
        (process, log)
    }

    /// Whether the process ends with success.
    pub fn ends_well(&mut self) -> bool {
        eventually(|| self.0.try_wait().unwrap()).is_some_and(|status| status.success())
    }

    pub fn interrupt(&self) {
        self.signal("INT");
    }

    pub fn signal(&self, name: &str) {
        let status = Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status();
        assert!(status.unwrap().success());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The time allowed is only there to end a test that has failed.
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + Duration::from_secs(40);
    loop {
        match attempt() {
            None if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(1)),
            outcome => return outcome,
        }
    }
}

pub struct Display {
    pub name: String,
    connection: RustConnection,
    _server: Terminated,
}

/// Xvfb removes its socket and its lock only if it is asked nicely.
struct Terminated(Process);

impl Drop for Terminated {
    fn drop(&mut self) {
        self.0.interrupt();
        _ = self.0.0.wait();
    }
}

impl Display {
    pub fn new(size: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            &format!("{size}x24"),
        ]);
        let mut server = Terminated(Process(
            server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"),
        ));
        let name = format!(
            ":{}",
            BufReader::new(server.0.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()
        );
        Self { connection: RustConnection::connect(Some(&name)).unwrap().0, name, _server: server }
    }

    /// Runs an X client. The arguments are separated by spaces.
    pub fn run(&self, program: &str, arguments: &str) {
        let status = Command::new(program).args(arguments.split(' ')).env("DISPLAY", &self.name).status();
        assert!(status.unwrap_or_else(|_| panic!("{program} is not installed")).success());
    }

    pub fn start_window_manager(&self) -> Process {
        let mut openbox = Command::new("openbox");
        openbox.env("DISPLAY", &self.name).stdout(Stdio::null()).stderr(Stdio::null());
        let manager = Process(openbox.spawn().expect("openbox is installed"));
        let root = self.connection.setup().roots[0].root;
        let list = self.connection.intern_atom(false, b"_NET_CLIENT_LIST").unwrap().reply().unwrap().atom;
        let is_ready =
            || self.connection.list_properties(root).unwrap().reply().unwrap().atoms.contains(&list);
        eventually(|| is_ready().then_some(())).unwrap();
        manager
    }

    pub fn is_screensaver_on(&self) -> bool {
        let root = self.connection.setup().roots[0].root;
        self.connection.screensaver_query_info(root).unwrap().reply().unwrap().state == 1
    }

    /// Whether any pixel of the pointer can be seen.
    pub fn shows_pointer(&self) -> bool {
        self.connection.xfixes_query_version(4, 0).unwrap().reply().unwrap();
        let image = self.connection.xfixes_get_cursor_image().unwrap().reply().unwrap().cursor_image;
        image.iter().any(|pixel| pixel >> 24 != 0)
    }

    /// Calls `note` each time that something is drawn on the display, from a thread that ends with the display.
    pub fn watch_drawing(&self, mut note: impl FnMut() + Send + 'static) {
        let (connection, _) = RustConnection::connect(Some(&self.name)).unwrap();
        connection.damage_query_version(1, 1).unwrap().reply().unwrap();
        let root = connection.setup().roots[0].root;
        connection
            .damage_create(connection.generate_id().unwrap(), root, ReportLevel::RAW_RECTANGLES)
            .unwrap()
            .check()
            .unwrap();
        std::thread::spawn(move || {
            while connection.wait_for_event().is_ok() {
                note();
            }
        });
    }
}

/// With no window manager, the window lies at the top left of the display.
pub struct Window {
    pub program: Process,
    pub display: Display,
    id: String,
    log: Arc<Mutex<String>>,
}

impl Window {
    pub fn open(command: Command) -> Self {
        Self::open_on(Display::new("1000x700"), command)
    }

    pub fn open_on(display: Display, command: Command) -> Self {
        let mut window = Self::start_on(display, command);
        let found = eventually(|| {
            Some(window.xdotool("search --onlyvisible --name grimoire")).filter(|id| !id.is_empty())
        });
        let found = found.unwrap_or_else(|| panic!("no window opened:\n{}", window.log()));
        window.id = found.lines().next().unwrap().into();
        window.xdotool("windowfocus --sync WINDOW");
        window
    }

    /// Starts the program, and does not wait for a window.
    pub fn start_on(display: Display, mut command: Command) -> Self {
        if !command.get_envs().any(|(name, _)| name == "WINIT_X11_SCALE_FACTOR") {
            command.env("WINIT_X11_SCALE_FACTOR", "1");
        }
        command.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY");
        let (program, log) = Process::with_log(command);
        Self { program, display, id: String::new(), log }
    }

    /// From here on it is the window with this in its title that is looked at and gets the keys.
    pub fn turn_to(&mut self, title: &str) {
        let search = format!("search --onlyvisible --name {title}");
        self.id = eventually(|| Some(self.xdotool(&search)).filter(|id| !id.is_empty())).expect(title);
        self.xdotool("windowraise WINDOW windowfocus --sync WINDOW");
    }

    pub fn xrandr(&self, arguments: &str) {
        self.display.run("xrandr", arguments);
    }

    /// `WINDOW` stands for the window's id.
    pub fn xdotool(&self, arguments: &str) -> String {
        let mut command = Command::new("xdotool");
        command.args(arguments.replace("WINDOW", &self.id).split(' ')).env("DISPLAY", &self.display.name);
        String::from_utf8_lossy(&command.output().expect("xdotool is installed").stdout).trim().into()
    }

    /// Plays a file manager's part in XDND.
    pub fn drop_file(&self, file: &std::path::Path) {
        use x11rb::protocol::xproto::{
            ClientMessageEvent, CreateWindowAux, PropMode, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent,
            WindowClass,
        };
        use x11rb::wrapper::ConnectionExt as _;

        let connection = &self.display.connection;
        let atom = |name: &str| connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let target: u32 = self.id.trim().parse().unwrap();
        let source = connection.generate_id().unwrap();
        let root = connection.setup().roots[0].root;
        let plain = CreateWindowAux::new();
        connection.create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &plain).unwrap();
        let selection = atom("XdndSelection");
        connection.set_selection_owner(source, selection, x11rb::CURRENT_TIME).unwrap();
        let send = |name: &str, data: [u32; 5]| {
            let message = ClientMessageEvent::new(32, target, atom(name), data);
            connection.send_event(false, target, EventMask::NO_EVENT, message).unwrap().check().unwrap();
        };
        let list = atom("text/uri-list");
        send("XdndEnter", [source, 5 << 24, list, 0, 0]);
        send("XdndPosition", [source, 0, 0, 0, atom("XdndActionCopy")]);
        let request = eventually(|| match connection.poll_for_event().unwrap()? {
            Event::SelectionRequest(request) => Some(request),
            _ => None,
        });
        let request = request.expect("the window asks what is being dropped");
        let address = format!("file://{}\r\n", file.display());
        connection
            .change_property8(PropMode::REPLACE, target, request.property, list, address.as_bytes())
            .unwrap();
        let answer = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            requestor: target,
            selection,
            target: list,
            property: request.property,
            ..Default::default()
        };
        connection.send_event(false, target, EventMask::NO_EVENT, answer).unwrap();
        send("XdndDrop", [source, 0, 0, 0, 0]);
    }

    /// Row by row from the top.
    pub fn area(&self, [x, y]: [i16; 2], [width, height]: [u16; 2]) -> Vec<[u8; 3]> {
        let connection = &self.display.connection;
        let asked = connection.get_image(
            ImageFormat::Z_PIXMAP,
            connection.setup().roots[0].root,
            x,
            y,
            width,
            height,
            !0,
        );
        asked
            .unwrap()
            .reply()
            .unwrap()
            .data
            .as_chunks()
            .0
            .iter()
            .map(|&[blue, green, red, _]| [red, green, blue])
            .collect()
    }

    /// The window is 700 wide, and its scene is not grey.
    pub fn open_panel(&self) {
        self.xdotool("key F5");
        self.until([696, 9], |[red, green, blue]| red > 0 && red == green && green == blue);
    }

    /// Waits until the window has shown so many further frames of its own accord.
    #[track_caller]
    pub fn plays(&self, frames: usize) {
        for _ in 0..frames {
            self.next_frame(|| ());
        }
    }

    /// Waits until the input so far has had its effect. One frame may be under way, and egui needs up to three.
    #[track_caller]
    pub fn settle(&self) {
        let window = self.id.parse().unwrap();
        let expose = ExposeEvent { response_type: EXPOSE_EVENT, window, ..Default::default() };
        let connection = &self.display.connection;
        for _ in 0..4 {
            self.next_frame(|| {
                _ = connection.send_event(false, window, EventMask::EXPOSURE, expose).unwrap()
            });
        }
    }

    #[track_caller]
    fn next_frame(&self, ask: impl FnOnce()) {
        let connection = &self.display.connection;
        connection.damage_query_version(1, 1).unwrap().reply().unwrap();
        let window: u32 = self.id.parse().unwrap();
        let watch = DamageWrapper::create(connection, window, ReportLevel::NON_EMPTY).unwrap();
        // A new watch reports the whole window at once, and then nothing until it is emptied.
        connection.get_input_focus().unwrap().reply().unwrap();
        while connection.poll_for_event().unwrap().is_some() {}
        connection.damage_subtract(watch.damage(), x11rb::NONE, x11rb::NONE).unwrap();
        ask();
        connection.flush().unwrap();
        let is_drawn =
            || matches!(connection.poll_for_event().unwrap()?, Event::DamageNotify(_)).then_some(());
        assert!(eventually(is_drawn).is_some(), "no frame comes\n{}", self.log());
    }

    /// Each is drawn before the next, whatever the machine's speed.
    #[track_caller]
    pub fn act(&self, steps: &[&str]) {
        for step in steps {
            self.settle();
            self.xdotool(step);
        }
    }

    #[track_caller]
    pub fn click(&self, x: i16, y: i16) {
        self.act(&[&format!("mousemove {x} {y}"), "mousedown 1", "mouseup 1"]);
    }

    pub fn pixel(&self, place: [i16; 2]) -> [u8; 3] {
        self.area(place, [1, 1])[0]
    }

    #[track_caller]
    pub fn until(&self, place: [i16; 2], fits: impl Fn([u8; 3]) -> bool) -> [u8; 3] {
        match eventually(|| Some(self.pixel(place)).filter(|pixel| fits(*pixel))) {
            Some(pixel) => pixel,
            None => panic!("{place:?} stays {:?}\n{}", self.pixel(place), self.log()),
        }
    }

    #[track_caller]
    pub fn shows(&self, place: [i16; 2], colour: [u8; 3]) {
        self.until(place, |pixel| pixel == colour);
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn prints(&self, text: &str) {
        assert!(
            eventually(|| self.log().contains(text).then_some(())).is_some(),
            "no {text:?} in:\n{}",
            self.log()
        );
    }

    #[track_caller]
    pub fn quit(self) {
        self.xdotool("key Escape");
        self.ends_well();
    }

    /// Ends the program as a service manager does.
    #[track_caller]
    pub fn terminate(self) {
        self.program.signal("TERM");
        self.ends_well();
    }

    #[track_caller]
    pub fn ends_well(mut self) {
        assert!(self.program.ends_well() && !self.log().contains("panicked"), "{}", self.log());
    }
}
