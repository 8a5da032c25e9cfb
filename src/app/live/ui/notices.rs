//! The current errors and warnings. Each is printed once, and errors are drawn over the scene until they are fixed.

use std::collections::{BTreeMap, HashSet};

use egui::{Color32, FontId, TextFormat};
use grimoire_diagnostics::{Diagnostic, Report};
use xxhash_rust::xxh3::xxh3_64;

use super::excerpts::fitted;
use crate::app::advice::with_advice;
use crate::app::live::Options;
use crate::build::Scene;

const MAX_REMEMBERED: usize = 100_000;
const MAX_LINES: usize = 120;
const ERROR: Color32 = Color32::from_rgb(255, 110, 100);
pub const WARNING: Color32 = Color32::from_rgb(240, 200, 90);

/// What a notice is about. Each topic has at most one notice.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Output,
    Send,
    Take,
    Permissions,
    Skipped,
    Folder,
    /// A scene, by its index in the compositor.
    Scene(usize),
    Size,
    Media,
    Files,
}

pub struct Notices {
    print: fn(&Report),
    /// Hashes of the scenes' errors and warnings that have been printed. A show that nobody attends loads a scene in each
    /// round, and its log has them once. `None` in any other show.
    printed: Option<HashSet<u64>>,
    /// Each topic's text, and whether the text has an error.
    reports: BTreeMap<Topic, (String, bool)>,
    media: Vec<Diagnostic>,
    /// Each scene's warnings. Only the panel shows them, since they would cover the picture during a performance.
    warnings: BTreeMap<usize, String>,
    /// The warning that the adapter has changed. No edit clears it.
    adapter_warning: String,
}

impl Notices {
    pub fn new(options: &Options) -> Self {
        Self {
            print: options.tell,
            printed: options.is_unattended().then(HashSet::new),
            reports: BTreeMap::new(),
            media: Vec::new(),
            warnings: BTreeMap::new(),
            adapter_warning: String::new(),
        }
    }

    pub fn set(&mut self, topic: Topic, report: Option<Report>) {
        let Some(report) = report.filter(|report| !report.is_empty()) else {
            self.reports.remove(&topic);
            return;
        };
        let entry = (with_advice(&report).to_string(), report.has_errors());
        if self.reports.get(&topic) != Some(&entry) {
            if matches!(topic, Topic::Scene(_)) {
                self.tell(&report)
            } else {
                (self.print)(&report)
            }
            self.reports.insert(topic, entry);
        }
    }

    /// Prints a report about a scene.
    pub fn tell(&mut self, report: &Report) {
        if let Some(printed) = &mut self.printed {
            if printed.len() == MAX_REMEMBERED {
                printed.clear();
            }
            if !printed.insert(xxh3_64(report.to_string().as_bytes())) {
                return;
            }
        }
        (self.print)(report);
    }

    /// Call this when a slot loses its scene.
    pub fn forget(&mut self, scene: usize) {
        self.reports.remove(&Topic::Scene(scene));
        self.warnings.remove(&scene);
    }

    pub fn has(&self, topic: Topic) -> bool {
        self.reports.contains_key(&topic)
    }

    /// Drops the notices that an edit of a scene may have fixed.
    pub fn clear(&mut self, scene: usize) {
        self.reports.retain(|topic, _| ![Topic::Scene(scene), Topic::Size, Topic::Files].contains(topic));
    }

    pub fn set_media(&mut self, errors: Vec<Diagnostic>, scene: Option<&Scene>) {
        if errors != self.media {
            self.set(Topic::Media, scene.map(|scene| *scene.report(errors.clone())));
            self.media = errors;
        }
    }

    pub fn set_adapter_warning(&mut self, warning: Option<Report>) {
        if let Some(warning) = warning {
            (self.print)(&warning);
            self.adapter_warning = warning.to_string();
        }
    }

    pub fn warn(&mut self, scene: usize, reports: &[&Report]) {
        let text = reports
            .iter()
            .map(|report| with_advice(report).to_string())
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .to_owned();
        if self.warnings.insert(scene, text.clone()) != Some(text) {
            for report in reports {
                self.tell(report);
            }
        }
    }

    pub fn warnings(&self, scene: usize) -> String {
        let passing = self.reports.values().filter(|(_, is_error)| !is_error).map(|(text, _)| text);
        let texts = [&self.adapter_warning].into_iter().chain(passing).chain(self.warnings.get(&scene));
        texts.map(String::as_str).collect::<Vec<_>>().join("\n").trim().into()
    }

    /// The text of all errors. A scene's errors are included only if `matters` is true for that scene.
    pub fn errors(&self, matters: impl Fn(usize) -> bool) -> String {
        let is_shown = |topic: &Topic| if let Topic::Scene(scene) = topic { matters(*scene) } else { true };
        let shown = self.reports.iter().filter(|(topic, (_, is_error))| *is_error && is_shown(topic));
        shown.map(|(_, (text, _))| text.as_str()).collect::<Vec<_>>().join("\n\n")
    }
}

/// Draws the errors. The text takes no input, so the mouse still reaches the scene under it.
pub fn show(ui: &mut egui::Ui, errors: &str) {
    if !errors.is_empty() {
        let room = ui.available_rect_before_wrap();
        let margin = egui::Vec2::splat(10.0);
        let galley = ui.painter().layout_job(coloured(ui, errors, room.width() - 2.0 * margin.x));
        let backdrop = egui::Rect::from_min_size(room.min, galley.size() + 2.0 * margin);
        ui.painter().rect_filled(backdrop, 0.0, Color32::from_black_alpha(215));
        ui.painter().galley(room.min + margin, galley, Color32::WHITE);
    }
}

pub fn coloured(ui: &egui::Ui, text: &str, width: f32) -> egui::text::LayoutJob {
    let mut job = egui::text::LayoutJob::default();
    let mut severity = ERROR;
    job.wrap.max_width = width;
    let font = FontId::monospace(13.0);
    let letter_width = ui.fonts_mut(|fonts| fonts.glyph_width(&font, 'm'));
    let columns = ((width / letter_width) as usize).saturating_sub(1);
    for (number, line) in fitted(text, columns).iter().map(String::as_str).take(MAX_LINES).enumerate() {
        let heading =
            [("error", ERROR), ("warning", WARNING)].into_iter().find(|(start, _)| line.starts_with(start));
        severity = heading.map_or(severity, |(_, colour)| colour);
        let marker = line.trim_start().strip_prefix('│').filter(|rest| rest.contains('^'));
        let stressed = heading.map(|_| line).or(marker).unwrap_or_default();
        let format = |color| TextFormat::simple(font.clone(), color);
        let plain =
            format!("{}{}", if number == 0 { "" } else { "\n" }, &line[..line.len() - stressed.len()]);
        job.append(&plain, 0.0, format(Color32::from_gray(225)));
        job.append(stressed, 0.0, format(severity));
    }
    job
}
