//! Handles the windows' events, which become the scene's mouse and keyboard inputs, or hotkeys.

use std::collections::HashMap;
use std::time::Instant;

use winit::dpi::PhysicalPosition;
use winit::event::{KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, ModifiersState, NamedKey, PhysicalKey};
use winit::window::WindowId;

use super::Session;
use super::desk::Desk;
use crate::app::live::keys;
use crate::app::live::remote::{Selector, Signal};
use crate::app::live::show::Show;
use crate::app::live::signals::apply_signal;

#[derive(Default)]
pub struct InputState {
    /// A window has been moved or resized since the show was last told of the windows.
    pub has_window_changed: bool,
    /// The code that each key had when it went down, since a modifier may have changed the key's meaning since.
    held_keys: HashMap<PhysicalKey, u8>,
    modifiers: ModifiersState,
    /// With the panel open, the picture does not fill the window.
    is_pointer_beside_picture: bool,
}

impl InputState {
    /// `picture` is the top left corner and the size of the picture in the window.
    fn point_at(&mut self, position: PhysicalPosition<f64>, picture: [[f64; 2]; 2], show: &mut Show) {
        let [[left, top], [width, height]] = picture;
        let share =
            [(position.x.floor() + 0.5 - left) / width, 1.0 - (position.y.floor() + 0.5 - top) / height];
        let size = show.size();
        self.is_pointer_beside_picture = !share.iter().all(|share| (0.0..=1.0).contains(share));
        if share.iter().all(|share| share.is_finite()) {
            show.set
                .current_slot()
                .inputs
                .mouse
                .move_to([0, 1].map(|axis| share[axis] * f64::from(size[axis])));
        }
    }

    /// The signal for a hotkey that selects a scene or a snapshot. The scene also receives the key.
    fn signal_of(&self, code: u8) -> Option<Signal> {
        const PAGE_UP: u8 = 33;
        const PAGE_DOWN: u8 = 34;
        let digit = || Selector::Number((code - b'1').into());
        match code {
            b'1'..=b'9' if self.modifiers.shift_key() => Some(Signal::Snapshot(digit())),
            b'1'..=b'9' => Some(Signal::Scene(digit())),
            PAGE_UP => Some(Signal::Scene(Selector::Previous)),
            PAGE_DOWN => Some(Signal::Scene(Selector::Next)),
            _ => None,
        }
    }

    fn pass_key_to_scene(&mut self, event: &KeyEvent, is_for_panel: bool, show: &mut Show) {
        let keyboard = &mut show.set.current_slot().inputs.keyboard;
        if !event.state.is_pressed() {
            if let Some(code) = self.held_keys.remove(&event.physical_key) {
                keyboard.set_key(code, false);
            }
        } else if !is_for_panel
            && !event.repeat
            && let Some(code) = keys::browser_code(event)
        {
            self.held_keys.insert(event.physical_key, code);
            keyboard.set_key(code, true);
            if let Some(signal) = self.signal_of(code) {
                apply_signal(&mut show.set, &signal, Instant::now());
                show.switch();
            }
        }
    }
}

/// The keys that a kiosk does not have.
fn press_hotkey(
    event: &KeyEvent,
    is_for_panel: bool,
    desk: &mut Desk,
    show: &mut Show,
    event_loop: &ActiveEventLoop,
) {
    if desk.ui.dismiss_key_hint() {
        desk.window.request_redraw();
    }
    let Key::Named(name) = &event.logical_key else { return };
    let has_popup = desk.ui.has_popup(show);
    let timeline = &mut show.set.current_slot().timeline;
    match name {
        NamedKey::F2 => timeline.step_back(),
        NamedKey::F3 => timeline.step_forward(),
        _ if event.repeat => return,
        NamedKey::Escape if is_for_panel || has_popup => return,
        NamedKey::Escape if show.probe_state.is_open => show.probe_state.is_open = false,
        NamedKey::Escape => event_loop.exit(),
        NamedKey::F1 => timeline.set_playing(!timeline.is_playing),
        NamedKey::F4 => timeline.restart(),
        NamedKey::F5 => desk.ui.toggle_panel(),
        NamedKey::F6 => show.set.metronome.tap(Instant::now()),
        NamedKey::F7 => show.probe_state.is_open ^= true,
        NamedKey::F11 => desk.toggle_full_screen(),
        NamedKey::F12 => show.outputs.recorder.wants_screenshot = true,
        _ => return,
    }
    // A paused show must draw too, for a screenshot or for a take to record the pause.
    show.needs_frame = true;
    desk.window.request_redraw();
}

impl Session {
    pub(super) fn apply_events(&mut self, event_loop: &ActiveEventLoop) {
        if std::mem::take(&mut self.input.has_window_changed) {
            self.follow_windows();
        }
        if self.events.is_empty() {
            return;
        }
        // The window that the pointer counts in.
        let Some((window, _)) = self.first_window() else { return self.events.clear() };
        let main = (window.id(), window.inner_size().cast::<f64>().into());
        let shared = self.show.clone();
        let mut show = shared.lock();
        for (window, event) in std::mem::take(&mut self.events) {
            let earlier = &show.set.current_slot().inputs;
            let earlier = (earlier.mouse, earlier.keyboard);
            self.apply_event(window, &event, main, &mut show, event_loop);
            let slot = show.set.current_slot();
            if (slot.inputs.mouse, slot.inputs.keyboard) != earlier {
                slot.timeline.redraw();
            }
        }
    }

    fn apply_event(
        &mut self,
        window: WindowId,
        event: &WindowEvent,
        (main_window, main_size): (WindowId, [f64; 2]),
        show: &mut Show,
        event_loop: &ActiveEventLoop,
    ) {
        // Beside a desk, the output window may have the keyboard focus. Its other events are ignored.
        let is_of_main = window == main_window;
        let is_for_panel = is_of_main
            && self.desk.as_mut().is_some_and(|desk| desk.ui.handle_event(&desk.window, event, show));
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                self.input.pass_key_to_scene(event, is_for_panel, show);
                let is_quit = self.input.modifiers.control_key() && keys::browser_code(event) == Some(b'Q');
                match &mut self.desk {
                    _ if !event.state.is_pressed() => {}
                    Some(desk) => press_hotkey(event, is_for_panel, desk, show, event_loop),
                    None if is_quit => event_loop.exit(),
                    None => {}
                }
            }
            WindowEvent::ModifiersChanged(modifiers) => self.input.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => show.set.current_slot().inputs.keyboard.release_all(),
            _ if !is_of_main => {}
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::DroppedFile(file) if self.desk.is_some() => {
                show.reloaders.take_dropped(show.set.current, file.clone())
            }
            WindowEvent::CursorMoved { position, .. } => {
                let fitted = self.desk.as_ref().and_then(|desk| desk.ui.fitted_picture);
                self.input.point_at(*position, fitted.unwrap_or([[0.0; 2], main_size]), show);
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. }
                if !state.is_pressed() || !self.input.is_pointer_beside_picture && !is_for_panel =>
            {
                show.set.current_slot().inputs.mouse.set_button(state.is_pressed());
            }
            WindowEvent::Occluded(_) | WindowEvent::Resized(_) => {
                let Some(desk) = &mut self.desk else { return };
                if let WindowEvent::Occluded(is_occluded) = event {
                    desk.is_occluded = *is_occluded;
                }
                desk.window.request_redraw();
            }
            _ => {}
        }
    }
}
