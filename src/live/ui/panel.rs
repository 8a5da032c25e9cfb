//! The panel: time, the uniforms, the cost of each pass, and a look into the buffers.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use egui::{Button, CollapsingHeader, Slider, Ui};

use super::controls::control;
use super::driven::{driven, has_driven};
use super::inspector::Inspector;
use super::notices::{Notices, Topic, coloured};
use crate::gpu::{Commands, Gpu, Untimed, Work};
use crate::handle::StepId;
use crate::live::show::Show;
use crate::live::timeline::Timeline;
use crate::render::Renderer;
use crate::source::Report;

pub const LEAST_REPAINT_DELAY: Duration = Duration::from_millis(10);
const WIDTH: f32 = 320.0;
/// How much of a pass's time each new frame makes up.
const TIME_WEIGHT: f64 = 0.1;

pub struct Panel {
    scrubber_seconds: f64,
    /// By the label of the step.
    milliseconds: HashMap<String, f64>,
    /// Why the last frame that was looked at has no times.
    untimed: Option<Untimed>,
    inspector: Inspector,
}

impl Panel {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            scrubber_seconds: 30.0,
            milliseconds: HashMap::new(),
            untimed: None,
            inspector: Inspector::new(gpu),
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        show: &mut Show,
        notices: &mut Notices,
        scene_path: &Path,
        (painter, commands): (&mut egui_wgpu::Renderer, &mut Commands),
    ) {
        egui::Panel::right("panel").default_size(WIDTH).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                let section = |title: &str| CollapsingHeader::new(title).default_open(true);
                ui.add_space(6.0);
                self.transport(ui, &mut show.timeline);
                if !show.controls.is_empty() {
                    section("Uniforms").show(ui, |ui| uniforms(ui, show, notices, scene_path));
                }
                if has_driven(show) {
                    section("Keys and levels").show(ui, |ui| driven(ui, show));
                }
                if let Some(renderer) = &mut show.renderer {
                    section("Passes").show(ui, |ui| self.passes(ui, renderer));
                    section("Buffers").show(ui, |ui| self.inspector.show(ui, renderer, painter, commands));
                }
                if !notices.warnings.is_empty() {
                    CollapsingHeader::new("Warnings")
                        .show(ui, |ui| ui.label(coloured(&notices.warnings, ui.available_width())));
                }
                ui.separator();
                ui.weak("F1 pause   F2, F3 step   F4 restart\nF5 panel   F11 full screen   F12 screenshot");
            });
        });
    }

    fn transport(&mut self, ui: &mut Ui, timeline: &mut Timeline) {
        ui.horizontal(|ui| {
            if ui
                .add(
                    Button::new(if timeline.is_playing { "Pause" } else { "Play" })
                        .min_size([48.0, 0.0].into()),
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
            ui.label(format!("frame {}, {:.0} fps", timeline.frame.number, timeline.achieved_rate));
        });
        let mut time = timeline.frame.time;
        let scrubber = ui.scope(|ui| {
            ui.spacing_mut().slider_width = ui.available_width() - 76.0;
            let slider =
                Slider::new(&mut time, 0.0..=self.scrubber_seconds).clamping(egui::SliderClamping::Never);
            ui.add(
                slider.smart_aim(false).custom_formatter(|seconds, _| format!("{seconds:.2}")).suffix(" s"),
            )
        });
        if scrubber.inner.changed() && time.is_finite() {
            timeline.scrub_to(time);
        }
        // It must not grow under the pointer.
        if time > self.scrubber_seconds && !scrubber.inner.is_pointer_button_down_on() {
            self.scrubber_seconds = 2.0 * time.min(1e9).floor();
        }
    }

    fn passes(&mut self, ui: &mut Ui, renderer: &mut Renderer) {
        let scene = renderer.scene().clone();
        let steps = &scene.plan().steps;
        let mut spent = HashMap::<StepId, f64>::new();
        let times = renderer.runner.take_times();
        if let Some(times) = &times {
            self.untimed = times.as_ref().err().copied();
        }
        if self.untimed.is_some() {
            self.milliseconds.clear();
        }
        for interval in times.and_then(Result::ok).unwrap_or_default() {
            if let Work::Step(index) | Work::Mipmaps(index) = interval.work {
                *spent.entry(index).or_default() += interval.end - interval.start;
            }
        }
        for (step, new) in spent.into_iter().filter_map(|(index, new)| Some((steps.get(index)?, new))) {
            let mean = self.milliseconds.entry(step.label.clone()).or_insert(new);
            *mean += TIME_WEIGHT * (new - *mean);
        }
        let total: f64 = steps.iter().filter_map(|step| self.milliseconds.get(&step.label)).sum();
        for step in steps {
            let spent = self.milliseconds.get(&step.label);
            let time = spent.map_or("-".into(), |spent| format!("{spent:.2} ms"));
            let text = format!("{time}   {}{}", step.label, if step.is_needed { "" } else { ", unused" });
            let share = spent.map_or(0.0, |spent| spent / total.max(f64::MIN_POSITIVE));
            ui.add(egui::ProgressBar::new(share as f32).corner_radius(2).text(text));
        }
        if let Some(cause) = self.untimed {
            ui.weak(format!("Passes are not timed, since {cause}."));
        }
    }
}

fn uniforms(ui: &mut Ui, show: &mut Show, notices: &mut Notices, scene_path: &Path) {
    for described in &show.controls {
        let value = show.inputs.values.get_mut(&described.name).expect("each control has a value");
        if ui.push_id(&described.name, |ui| control(ui, described, value)).inner {
            show.timeline.redraw();
        }
    }
    let is_any_turned = show.turned_controls().next().is_some();
    ui.add_enabled_ui(is_any_turned, |ui| {
        ui.horizontal(|ui| {
            if ui.button("Save to scene").clicked() {
                notices.set(Topic::Files, show.save_controls(scene_path).err().map(Report::from));
            }
            if ui.button("Revert").clicked() {
                show.revert_controls();
            }
        });
    });
}
