//! The probe window's listing of a scene's shaders, in which the user chooses a line.

use egui::{Button, ComboBox, RichText, ScrollArea, TextStyle, Ui};
use grimoire_diagnostics::FileId;
use grimoire_glsl::instrument::Line;

use crate::build::Scene;

const ROWS: usize = 9;
/// Lines are cut to this length, since a minified shader has lines of any length.
const MAX_CHARACTERS: usize = 200;

#[derive(Default)]
pub struct SourceListing {
    file: Option<FileId>,
}

fn short_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

impl SourceListing {
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, chosen: &mut Option<Line>) {
        let sources = scene.sources();
        let is_shader =
            |file: &FileId| ![".toml", ".json"].iter().any(|ending| sources[*file].name.ends_with(ending));
        let files: Vec<_> = sources.users_files().into_iter().filter(is_shader).collect();
        let usual =
            scene.plan().nodes.iter().rev().filter_map(|node| node.file).chain(files.first().copied());
        let Some(mut file) = self.file.into_iter().chain(usual).find(|file| files.contains(file)) else {
            return;
        };
        ComboBox::from_id_salt("file").selected_text(short_name(&sources[file].name)).show_ui(ui, |ui| {
            for &other in &files {
                ui.selectable_value(&mut file, other, short_name(&sources[other].name));
            }
        });
        self.file = Some(file);

        let text = &sources[file].text;
        let starts = sources[file].line_starts();
        let row_height = ui.text_style_height(&TextStyle::Monospace);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.spacing_mut().button_padding.y = 0.0;
            ui.spacing_mut().interact_size.y = row_height;
            let area = ScrollArea::both()
                .id_salt(file)
                .max_height(ROWS as f32 * row_height)
                .auto_shrink([false, true]);
            area.show_rows(ui, row_height, starts.len(), |ui, rows| {
                for row in rows {
                    let line = Line { file, number: row + 1 };
                    let code: String = text[starts[row]..]
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .chars()
                        .take(MAX_CHARACTERS)
                        .collect();
                    let label = RichText::new(format!("{:3} {code}", line.number)).monospace().size(10.5);
                    let button = Button::selectable(*chosen == Some(line), label)
                        .wrap_mode(egui::TextWrapMode::Extend);
                    if ui.add(button.min_size(egui::vec2(0.0, row_height))).clicked() {
                        *chosen = Some(line);
                    }
                }
            });
        });
    }
}
