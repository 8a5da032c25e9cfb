//! The panel: time, the scenes, the uniforms, the cost of each pass, and a look into the buffers.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use egui::scroll_area::ScrollBarVisibility;
use egui::style::ScrollStyle;
use egui::{Button, CollapsingHeader, Label, RichText, Slider, Ui, vec2};

use super::browser::Browser;
use super::driven::{driven, has_driven};
use super::inspector::Inspector;
use super::knobs::{snapshots, uniforms};
use super::notices::coloured;
use crate::app::live::Waker;
use crate::app::live::remote::{PortList, Selector};
use crate::app::live::scale::Scale;
use crate::app::live::set::Set;
use crate::app::live::show::Show;
use crate::app::live::timeline::Timeline;
use crate::build::Scene;
use crate::build::plan::{Merge, PassNode};
use crate::render::Renderer;
use crate::render::gpu::{Commands, Gpu, TimedWork, Untimed};
use crate::scene::handle::{DeckId, NodeId};

pub const LEAST_REPAINT_DELAY: Duration = Duration::from_millis(10);
const WIDTH: f32 = 228.0;
/// The weight of each new frame in a pass's smoothed time.
const TIME_WEIGHT: f64 = 0.1;

pub struct Panel {
    scrubber_seconds: f64,
    /// The smoothed time of each pass node, by its label.
    milliseconds: HashMap<String, f64>,
    /// Why the most recently read frame has no GPU times.
    untimed: Option<Untimed>,
    inspector: Inspector,
    snapshot_name: String,
    /// Starts when a folder is first listed.
    browser: Option<Browser>,
    is_browser_shown: bool,
    waker: Waker,
    /// The user has closed the section Buffers.
    pub hides_buffers: bool,
}

impl Panel {
    pub fn new(gpu: &Gpu, waker: &Waker) -> Self {
        Self {
            scrubber_seconds: 30.0,
            milliseconds: HashMap::new(),
            untimed: None,
            inspector: Inspector::new(gpu),
            snapshot_name: String::new(),
            browser: None,
            is_browser_shown: false,
            waker: waker.clone(),
            hides_buffers: false,
        }
    }

    pub fn has_news(&self) -> bool {
        self.is_browser_shown && self.browser.as_ref().is_some_and(Browser::has_news)
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        show: &mut Show,
        is_performing: bool,
        painting: (&mut egui_wgpu::Renderer, &mut Commands),
    ) {
        egui::Panel::right("panel").default_size(WIDTH).min_size(WIDTH).show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.spacing_mut().button_padding.x = 3.0;
            // A floating scroll bar would cover the buttons at the edge.
            ui.spacing_mut().scroll =
                ScrollStyle { bar_width: 6.0, bar_inner_margin: 2.0, ..ScrollStyle::solid() };
            let area = egui::ScrollArea::vertical().scroll_bar_visibility(ScrollBarVisibility::AlwaysVisible);
            // The panel would grow to fit anything too wide, and stay so. A child's contents take no room in it.
            let room = ui.available_rect_before_wrap();
            let mut inside = ui.new_child(egui::UiBuilder::new().max_rect(room));
            area.auto_shrink(false).show(&mut inside, |ui| self.sections(ui, show, is_performing, painting));
            ui.advance_cursor_after_rect(room);
        });
    }

    fn sections(
        &mut self,
        ui: &mut Ui,
        show: &mut Show,
        is_performing: bool,
        (painter, commands): (&mut egui_wgpu::Renderer, &mut Commands),
    ) {
        let section = |title: &str| CollapsingHeader::new(title).default_open(true);
        ui.add_space(6.0);
        self.transport(ui, &mut show.set.current_slot().timeline);
        if show.options.scale == Scale::Auto {
            let [width, height] = show.set.renderer().map_or([0; 2], |renderer| renderer.size());
            ui.weak(format!("Scale {:.2}, {width}x{height}", show.set.current_slot().scale.factor()));
        }
        tempo(ui, &mut show.set);
        self.is_browser_shown = false;
        if show.set.has_several_scenes() && show.set.has_shared_slots() {
            let browser = self.browser.get_or_insert_with(|| Browser::new(&show.options, &self.waker));
            let listed = section("Scenes").show_unindented(ui, |ui| browser.show(ui, &mut show.set));
            self.is_browser_shown = listed.body_returned.is_some();
        } else if show.set.has_several_scenes() {
            section("Scenes").show_unindented(ui, |ui| scenes(ui, &mut show.set));
        }
        let slot = &mut show.set.slots[show.set.current];
        if !slot.knobs.controls.is_empty() {
            section("Uniforms").show_unindented(ui, |ui| uniforms(ui, slot, &show.set.knob_positions));
            section("Snapshots").show_unindented(ui, |ui| snapshots(ui, slot, &mut self.snapshot_name));
        }
        if has_driven(&show.set) {
            section("Keyframes and levels").show_unindented(ui, |ui| driven(ui, &mut show.set));
        }
        let lines = connections(show);
        if !lines.is_empty() {
            section("Connections").show_unindented(ui, |ui| ui.add(Label::new(lines.join("\n")).wrap()));
        }
        if let Some(renderer) = show.set.renderer() {
            section("Passes").show_unindented(ui, |ui| self.passes(ui, renderer));
            // Looking at buffers turns the optimiser off, which a performer has to ask for.
            let title = if renderer.holds_back_merges() { "Buffers (merging is off)" } else { "Buffers" };
            let buffers =
                section(title).id_salt("Buffers").default_open(!is_performing).show_unindented(ui, |ui| {
                    renderer.keep_buffers(true);
                    let has_buffers = renderer.optimized().is_none();
                    if has_buffers {
                        self.inspector.show(ui, renderer, painter, commands);
                    }
                    has_buffers
                });
            let hid_buffers = std::mem::replace(&mut self.hides_buffers, buffers.body_returned.is_none());
            if buffers.body_returned == Some(false) || hid_buffers != self.hides_buffers {
                show.set.current_slot().timeline.redraw();
                ui.ctx().request_repaint();
            }
        }
        let warnings = show.notices.warnings(show.set.current);
        if !warnings.is_empty() {
            CollapsingHeader::new("Warnings")
                .show_unindented(ui, |ui| ui.label(coloured(ui, &warnings, ui.available_width())));
        }
        ui.separator();
        ui.weak("F1 pause   F2, F3 step   F4 restart\nF5 panel   F6 tap   F7 probe\nF11 full screen   F12 screenshot");
    }

    fn transport(&mut self, ui: &mut Ui, timeline: &mut Timeline) {
        ui.horizontal(|ui| {
            if ui
                .add(
                    Button::new(if timeline.is_playing { "Pause" } else { "Play" })
                        .min_size([44.0, 0.0].into()),
                )
                .clicked()
            {
                timeline.set_playing(!timeline.is_playing);
                timeline.redraw();
            }
            if ui.button("<").clicked() {
                timeline.step_back();
            }
            if ui.button(">").clicked() {
                timeline.step_forward();
            }
            if ui.button("Restart").clicked() {
                timeline.restart();
            }
            ui.label(format!("{:.0} fps", timeline.achieved_rate))
                .on_hover_text(format!("frame {}", timeline.frame.number));
        });
        let mut time = timeline.frame.time;
        let scrubber = ui.scope(|ui| {
            ui.spacing_mut().slider_width = ui.available_width() - 66.0;
            let slider =
                Slider::new(&mut time, 0.0..=self.scrubber_seconds).clamping(egui::SliderClamping::Never);
            ui.add(
                slider.smart_aim(false).custom_formatter(|seconds, _| format!("{seconds:.2}")).suffix(" s"),
            )
        });
        if scrubber.inner.changed() && time.is_finite() {
            timeline.scrub_to(time);
        }
        // The scrubber's range must not grow while the user drags it.
        if time > self.scrubber_seconds && !scrubber.inner.is_pointer_button_down_on() {
            self.scrubber_seconds = 2.0 * time.min(1e9).floor();
        }
    }

    fn passes(&mut self, ui: &mut Ui, renderer: &mut Renderer) {
        let scene = renderer.scene().clone();
        let nodes = &scene.plan().nodes;
        let mut spent = HashMap::<NodeId, f64>::new();
        let times = renderer.take_times();
        if let Some(times) = &times {
            self.untimed = times.as_ref().err().copied();
        }
        if self.untimed.is_some() {
            self.milliseconds.clear();
        }
        for interval in times.and_then(Result::ok).unwrap_or_default() {
            if let TimedWork::PassNode(index) | TimedWork::Mipmaps(index) = interval.work {
                *spent.entry(index).or_default() += interval.end - interval.start;
            }
        }
        for (node, new) in spent.into_iter().filter_map(|(index, new)| Some((nodes.get(index)?, new))) {
            let mean = self.milliseconds.entry(node.label.clone()).or_insert(new);
            *mean += TIME_WEIGHT * (new - *mean);
        }
        let reason_for_no_time = |id: NodeId| {
            if matches!(renderer.merge_of(id), Merge::Into(_)) {
                Some("merged")
            } else {
                renderer.was_up_to_date(id).then_some("unchanged")
            }
        };
        let spent_on = |id: NodeId| {
            if reason_for_no_time(id).is_some() { None } else { self.milliseconds.get(&nodes[id].label) }
        };
        let total: f64 = nodes.keys().filter_map(spent_on).sum();
        for (id, node) in nodes.iter_enumerated() {
            let spent = spent_on(id);
            let no_time = reason_for_no_time(id).unwrap_or("-");
            let time = spent.map_or(no_time.into(), |spent| format!("{spent:.2} ms"));
            let text = format!(
                "{time}   {}{}",
                pass_name(node, &scene),
                if node.is_needed { "" } else { ", unused" }
            );
            let share = spent.map_or(0.0, |spent| spent / total.max(f64::MIN_POSITIVE));
            ui.add(egui::ProgressBar::new(share as f32).corner_radius(2).text(text));
        }
        if let Some(cause) = self.untimed {
            ui.weak(format!("Passes are not timed, since {cause}."));
        }
    }
}

/// A pass's name in the panel: the name that the scene gives it, or else its shader's file name.
pub fn pass_name(node: &PassNode, scene: &Scene) -> String {
    if node.deck != DeckId::ROOT {
        return node.label.clone();
    }
    let named = node.label.split_once(" (").and_then(|(_, name)| name.strip_suffix(')'));
    let file = node.file.and_then(|file| scene.sources()[file].path.as_deref()?.file_name());
    let is_shared = scene.nodes().filter(|other| other.file == node.file).nth(1).is_some();
    match (named, file) {
        (Some(name), _) => name.into(),
        (None, Some(file)) if is_shared => format!("{}, {}", file.display(), node.label),
        (None, Some(file)) => file.display().to_string(),
        (None, None) => node.label.clone(),
    }
}

fn tempo(ui: &mut Ui, set: &mut Set) {
    let slot = &set.slots[set.current];
    let Some((name, own)) = slot.tempos.first() else { return };
    let beats = slot.inputs.values[name][0];
    let text = format!(
        "{:.1} BPM   beat {:.0}",
        set.metronome.beats_per_minute().unwrap_or(*own),
        beats.rem_euclid(4.0).floor() + 1.0
    );
    ui.horizontal(|ui| {
        let tap = ui.add(Button::new("Tap").min_size(vec2(44.0, 0.0)));
        // Tap on the press, since a click is reported on the release, which is too late for the beat.
        if tap.hovered() && ui.input(|input| input.pointer.primary_pressed()) {
            set.metronome.tap(Instant::now());
        }
        ui.add(egui::ProgressBar::new(1.0 - beats.rem_euclid(1.0) as f32).corner_radius(2).text(text));
    });
}

fn scenes(ui: &mut Ui, set: &mut Set) {
    let mut chosen = None;
    for (number, slot) in set.slots.iter().enumerate() {
        // The state comes first, since a long caption is cut off.
        let caption = &slot.caption;
        let text = match (slot.is_broken, &slot.scene) {
            (true, _) => RichText::new(format!("broken: {caption}")).color(ui.visuals().error_fg_color),
            (false, None) => RichText::new(format!("compiling: {caption}")).weak(),
            (false, Some(_)) => RichText::new(caption),
        };
        let key = if number < 9 { (number + 1).to_string() } else { String::new() };
        let button = Button::selectable(number == set.current, text).shortcut_text(key).truncate();
        let mut response = ui.add(button.min_size(vec2(ui.available_width(), 0.0)));
        if *caption != slot.name {
            response = response.on_hover_text(format!("{caption}\n{}", slot.name));
        }
        if response.clicked() {
            chosen = Some(number);
        }
    }
    if let Some(number) = chosen {
        set.ask_for(&Selector::Number(number));
    }
}

fn connections(Show { remote, outputs, .. }: &Show) -> Vec<String> {
    let osc = remote.osc.map(|address| format!("OSC on {address}"));
    let midi = remote.ports.as_ref().map(|ports| match ports {
        Ok(ports) if *ports == PortList::default() => "No MIDI controller is plugged in".into(),
        Ok(PortList { open, refused }) => {
            let open = open.iter().map(|name| format!("MIDI from {name}"));
            let refused = refused.iter().map(|(name, cause)| format!("{name} did not open: {cause}"));
            Vec::from_iter(open.chain(refused)).join("\n")
        }
        Err(cause) => format!("No MIDI: {cause}"),
    });
    let signal = remote.last_signal.as_ref().map(|signal| format!("Last: {signal}"));
    let sent = outputs.sending.as_ref().map(|sending| {
        format!("Sent {} frames, dropped {}", sending.offered - sending.dropped(), sending.dropped())
    });
    [osc, midi, signal, sent].into_iter().flatten().collect()
}
