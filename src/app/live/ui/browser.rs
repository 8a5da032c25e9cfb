//! The panel's list of the scenes of a folder: a grid of thumbnails with titles, and a search.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use egui::{
    Align2, Color32, ColorImage, FontId, Rect, Sense, StrokeKind, TextEdit, TextureHandle, Ui, pos2, vec2,
};

use super::previews::{Preview, Previews};
use crate::app::live::playlist::Entry;
use crate::app::live::set::Set;
use crate::app::live::trial::THUMBNAIL_SIZE;
use crate::app::live::{Options, Waker};

const LEAST_CELL_WIDTH: f32 = 88.0;
const CAPTION_HEIGHT: f32 = 28.0;
const GAP: f32 = 4.0;
/// The grid takes at most this fraction of the window's height, so that the controls below it stay in reach.
const HEIGHT_SHARE: f32 = 0.55;
/// Past this many, the thumbnails that have been out of sight for longest are dropped.
const MAX_THUMBNAILS: usize = 512;

struct Thumbnail {
    /// The error says why there is no picture.
    picture: Result<TextureHandle, String>,
    /// The number of egui's pass in which the thumbnail was last seen.
    seen_in: u64,
}

pub struct Browser {
    previews: Previews,
    captions: HashMap<Arc<Path>, String>,
    thumbnails: HashMap<Arc<Path>, Thumbnail>,
    query: String,
    /// The list that was searched, and the positions in it of the scenes that match.
    searched: Arc<[Entry]>,
    matches: Vec<usize>,
    /// The scene that the grid was last scrolled to.
    followed: Option<Entry>,
}

impl Browser {
    pub fn new(options: &Options, waker: &Waker) -> Self {
        Self {
            previews: Previews::start(options, waker),
            captions: HashMap::new(),
            thumbnails: HashMap::new(),
            query: String::new(),
            searched: Arc::new([]),
            matches: Vec::new(),
            followed: None,
        }
    }

    pub fn has_news(&self) -> bool {
        self.previews.has_news()
    }

    fn caption<'a>(&'a self, entry: &'a Entry) -> &'a str {
        self.captions.get(&entry.path).map_or(&entry.name, |caption| caption)
    }

    /// Returns whether any caption has changed.
    fn take_previews(&mut self, ui: &Ui) -> bool {
        let mut has_captions = false;
        while let Some(preview) = self.previews.next() {
            match preview {
                Preview::Captions(captions) => {
                    has_captions = true;
                    self.captions.extend(captions);
                }
                Preview::Thumbnail(path, pixels) => {
                    let picture = pixels.map(|pixels| {
                        let image = ColorImage::from_rgb(THUMBNAIL_SIZE.map(|side| side as usize), &pixels);
                        ui.load_texture("thumbnail", image, Default::default())
                    });
                    self.thumbnails.insert(path, Thumbnail { picture, seen_in: ui.cumulative_pass_nr() });
                }
            }
        }
        while self.thumbnails.len() > MAX_THUMBNAILS {
            let oldest = self.thumbnails.iter().min_by_key(|(_, thumbnail)| thumbnail.seen_in);
            self.thumbnails.remove(&oldest.expect("there are many").0.clone());
        }
        has_captions
    }

    /// A scene matches if its title, its author or its file's name has each word of the query.
    fn search(&mut self) {
        let query = self.query.to_lowercase();
        let is_match = |entry: &Entry| {
            let text = format!("{} {}", self.caption(entry), entry.name).to_lowercase();
            query.split_whitespace().all(|word| text.contains(word))
        };
        self.matches = (0..self.searched.len())
            .filter(|&index| query.is_empty() || is_match(&self.searched[index]))
            .collect();
    }

    pub fn show(&mut self, ui: &mut Ui, set: &mut Set) {
        let mut is_outdated = self.take_previews(ui);
        if !Arc::ptr_eq(&self.searched, &set.playlist.entries) {
            self.searched = set.playlist.entries.clone();
            self.previews.read_captions(self.searched.clone());
            is_outdated = true;
        }
        let hint = format!("search {}", grimoire_diagnostics::count_of(self.searched.len(), "scene"));
        let field =
            ui.add(TextEdit::singleline(&mut self.query).hint_text(hint).desired_width(f32::INFINITY));
        if is_outdated || field.changed() {
            self.search();
        }
        if field.lost_focus()
            && ui.input(|input| input.key_pressed(egui::Key::Enter))
            && let Some(&first) = self.matches.first()
        {
            set.choose(self.searched[first].clone());
        }
        if self.matches.is_empty() {
            ui.weak("No scene matches.");
        }
        self.grid(ui, set);
    }

    fn grid(&mut self, ui: &mut Ui, set: &mut Set) {
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        let width = ui.available_width() - ui.spacing().scroll.allocated_width();
        let columns = (((width + GAP) / (LEAST_CELL_WIDTH + GAP)) as usize).max(1);
        let cell_width = ((width + GAP) / columns as f32 - GAP).floor();
        let picture =
            vec2(cell_width, (cell_width * THUMBNAIL_SIZE[1] as f32 / THUMBNAIL_SIZE[0] as f32).round());
        let row_height = picture.y + CAPTION_HEIGHT;
        let mut area = egui::ScrollArea::vertical()
            .id_salt("scenes")
            .max_height(HEIGHT_SHARE * ui.content_rect().height());
        let current = &set.slots[set.current].entry;
        // The grid follows a switch, unless the user is browsing it.
        if std::mem::replace(&mut self.followed, current.clone()) != *current
            && !ui.rect_contains_pointer(ui.clip_rect())
            && let Some(position) =
                self.matches.iter().position(|&index| Some(&self.searched[index]) == current.as_ref())
        {
            area = area
                .vertical_scroll_offset((position / columns).saturating_sub(1) as f32 * (row_height + GAP));
        }
        let mut visible = Vec::new();
        area.auto_shrink([false, true]).show_rows(
            ui,
            row_height,
            self.matches.len().div_ceil(columns),
            |ui, rows| {
                for row in self.matches.chunks(columns).skip(rows.start).take(rows.len()) {
                    ui.horizontal(|ui| {
                        for entry in row.iter().map(|&index| &self.searched[index]) {
                            if self.cell(ui, entry, picture, set) {
                                set.choose(entry.clone());
                            }
                            visible.push(entry.path.clone());
                        }
                    });
                }
            },
        );
        let mut has_thumbnail = |path: &Arc<Path>| {
            self.thumbnails
                .get_mut(path)
                .map(|thumbnail| thumbnail.seen_in = ui.cumulative_pass_nr())
                .is_some()
        };
        self.previews.want_thumbnails(visible.into_iter().map(|path| (has_thumbnail(&path), path)).collect());
    }

    /// Returns whether the cell was clicked.
    fn cell(&self, ui: &mut Ui, entry: &Entry, picture: egui::Vec2, set: &Set) -> bool {
        let (place, response) = ui.allocate_exact_size(picture + vec2(0.0, CAPTION_HEIGHT), Sense::CLICK);
        let picture = Rect::from_min_size(place.min, picture);
        let (painter, visuals) = (ui.painter_at(place), ui.visuals());
        painter.rect_filled(picture, 2.0, visuals.extreme_bg_color);
        let thumbnail = self.thumbnails.get(&entry.path).map(|thumbnail| thumbnail.picture.as_ref());
        if let Some(Ok(texture)) = thumbnail {
            painter.image(
                texture.id(),
                picture,
                Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
        let rejection = set.playlist.rejection(entry);
        let cause = rejection.map(|rejection| &rejection.cause).or(thumbnail.and_then(Result::err));
        let is_current = set.slots[set.current].entry.as_ref() == Some(entry);
        let state = match cause {
            _ if set.wanted.as_ref().is_some_and(|wanted| wanted.entry == *entry) => {
                Some(("compiling", Color32::WHITE))
            }
            Some(_) if rejection.is_some_and(|rejection| rejection.is_only_slow) => {
                Some(("slow", visuals.warn_fg_color))
            }
            Some(_) => Some(("broken", visuals.error_fg_color)),
            None => None,
        };
        let font = FontId::proportional(11.0);
        if let Some((text, colour)) = state {
            let galley = painter.layout_no_wrap(text.into(), font.clone(), colour);
            let backdrop = Align2::CENTER_CENTER.anchor_size(picture.center(), galley.size());
            painter.rect_filled(backdrop.expand(3.0), 2.0, Color32::from_black_alpha(200));
            painter.galley(backdrop.min, galley, colour);
        }
        if is_current || response.hovered() {
            let colour = if is_current { visuals.selection.stroke.color } else { visuals.text_color() };
            painter.rect_stroke(picture, 2.0, (2.0, colour), StrokeKind::Inside);
        }
        let colour = if is_current { visuals.strong_text_color() } else { visuals.text_color() };
        let mut caption =
            egui::text::LayoutJob::simple(self.caption(entry).into(), font, colour, place.width());
        caption.wrap.max_rows = 2;
        painter.galley(picture.left_bottom() + vec2(0.0, 1.0), painter.layout_job(caption), colour);
        let mut lines = vec![self.caption(entry), &entry.name];
        lines.dedup();
        lines.extend(cause.map(String::as_str));
        response.on_hover_text(lines.join("\n")).clicked()
    }
}
