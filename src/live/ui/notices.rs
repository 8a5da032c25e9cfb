//! What is wrong just now. Each thing is printed once, and errors are drawn over the scene until they are mended.

use std::collections::BTreeMap;

use egui::{Color32, FontId, TextFormat};

use crate::load::Scene;
use crate::source::{Diagnostic, Report};

const MAX_LINES: usize = 120;
const ERROR: Color32 = Color32::from_rgb(255, 110, 100);
const WARNING: Color32 = Color32::from_rgb(240, 200, 90);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Scene,
    Size,
    Media,
    Files,
}

pub struct Notices {
    tell: fn(&Report),
    errors: BTreeMap<Topic, String>,
    media: Vec<Diagnostic>,
    /// Only the panel shows them, since they would be in the way on stage.
    pub warnings: String,
    /// That the adapter has changed. No edit mends it.
    adapter_warning: Report,
}

impl Notices {
    pub fn new(tell: fn(&Report)) -> Self {
        Self {
            tell,
            errors: BTreeMap::new(),
            media: Vec::new(),
            warnings: String::new(),
            adapter_warning: Report::default(),
        }
    }

    pub fn set(&mut self, topic: Topic, report: Option<Report>) {
        let text = report.as_ref().map(Report::to_string);
        if let Some(report) = &report
            && text.as_ref() != self.errors.get(&topic)
        {
            (self.tell)(report);
        }
        match text.filter(|_| report.is_some_and(|report| report.has_errors())) {
            Some(text) => self.errors.insert(topic, text),
            None => self.errors.remove(&topic),
        };
    }

    /// Drops what an edit may have mended.
    pub fn clear(&mut self) {
        self.errors.retain(|topic, _| *topic == Topic::Media);
    }

    pub fn set_media(&mut self, faults: Vec<Diagnostic>, scene: Option<&Scene>) {
        if faults != self.media {
            self.set(Topic::Media, scene.map(|scene| *scene.report(faults.clone())));
            self.media = faults;
        }
    }

    pub fn set_adapter_warning(&mut self, warning: Option<Report>) {
        if let Some(warning) = warning {
            self.adapter_warning = warning;
            self.warn([&Report::default(); 2]);
        }
    }

    pub fn warn(&mut self, [of_scene, of_renderer]: [&Report; 2]) {
        let reports = [&self.adapter_warning, of_scene, of_renderer];
        let text = reports.map(Report::to_string).join("\n").trim().to_owned();
        if text != std::mem::replace(&mut self.warnings, text.clone()) {
            for report in reports {
                (self.tell)(report);
            }
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// It takes no input, so the mouse still reaches the scene under it.
    pub fn show(&self, ui: &mut egui::Ui) {
        if self.has_errors() {
            let text = self.errors.values().map(String::as_str).collect::<Vec<_>>().join("\n\n");
            let room = ui.available_rect_before_wrap();
            let margin = egui::Vec2::splat(10.0);
            let galley = ui.painter().layout_job(coloured(&text, room.width() - 2.0 * margin.x));
            let backdrop = egui::Rect::from_min_size(room.min, galley.size() + 2.0 * margin);
            ui.painter().rect_filled(backdrop, 0.0, Color32::from_black_alpha(215));
            ui.painter().galley(room.min + margin, galley, Color32::WHITE);
        }
    }
}

pub fn coloured(text: &str, width: f32) -> egui::text::LayoutJob {
    let mut job = egui::text::LayoutJob::default();
    let mut severity = ERROR;
    job.wrap.max_width = width;
    for (number, line) in text.lines().take(MAX_LINES).enumerate() {
        let heading =
            [("error", ERROR), ("warning", WARNING)].into_iter().find(|(start, _)| line.starts_with(start));
        severity = heading.map_or(severity, |(_, colour)| colour);
        let marker = line.trim_start().strip_prefix('│').filter(|rest| rest.contains('^'));
        let stressed = heading.map(|_| line).or(marker).unwrap_or_default();
        let format = |color| TextFormat::simple(FontId::monospace(13.0), color);
        let plain =
            format!("{}{}", if number == 0 { "" } else { "\n" }, &line[..line.len() - stressed.len()]);
        job.append(&plain, 0.0, format(Color32::from_gray(225)));
        job.append(stressed, 0.0, format(severity));
    }
    job
}
