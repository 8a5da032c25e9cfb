//! Asks the user, in the main window, whether to grant the permissions that a scene needs.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use egui::{Align2, Area, Button, Color32, Frame, Label, PointerButton, RichText, ScrollArea, Sense, vec2};

use super::notices::WARNING;
use crate::build::{Need, Request, Scene};

/// The allow buttons are disabled for this long after a prompt changes, so that a click meant for something else grants
/// nothing.
const BUTTON_DELAY: Duration = Duration::from_millis(500);
const MAX_WIDTH: f32 = 560.0;
/// With less room than this beside the panel, the prompt covers the panel.
const MIN_WIDTH: f32 = 400.0;
const MIN_LIST_HEIGHT: f32 = 30.0;
const MARGIN: f32 = 12.0;
/// The height of the heading, the buttons and the margins.
const FIXED_HEIGHT: f32 = 130.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Decision {
    /// Until the window is closed.
    Once,
    Always,
    No,
}

pub struct PromptAnswer {
    /// The scene's index in the compositor.
    pub scene: usize,
    /// Exactly the requests that the user was shown.
    pub requests: Vec<Request>,
    pub decision: Decision,
}

struct PermissionPrompt {
    scene_name: String,
    needs: Vec<Need>,
}

/// The prompt that is on the screen.
struct ShownPrompt {
    scene: usize,
    requests: Vec<Request>,
    since: Instant,
    /// The user has seen the end of the list of requests.
    is_read: bool,
}

/// The prompts of all scenes, hidden scenes too, so that a performer can answer them all before starting.
#[derive(Default)]
pub struct PermissionPrompts {
    /// By the scene's index in the compositor.
    open: BTreeMap<usize, PermissionPrompt>,
    shown: Option<ShownPrompt>,
    pub answer: Option<PromptAnswer>,
}

impl PermissionPrompts {
    /// Sets a scene's prompt to its unanswered needs, in place of any earlier prompt.
    pub fn follow(&mut self, number: usize, scene_name: &str, scene: &Scene) {
        let needs: Vec<_> = scene.unanswered_needs().into_iter().cloned().collect();
        if needs.is_empty() {
            self.open.remove(&number);
        } else {
            self.open.insert(
                number,
                PermissionPrompt { scene_name: scene_name.escape_debug().to_string(), needs },
            );
        }
    }

    /// Call this when a slot loses its scene, so that no answer goes to the slot's next scene.
    pub fn forget(&mut self, number: usize) {
        self.open.remove(&number);
        self.shown.take_if(|shown| shown.scene == number);
    }

    pub fn is_open(&self) -> bool {
        !self.open.is_empty()
    }

    /// Draws the first prompt at the bottom of the free space.
    pub fn show(&mut self, ui: &egui::Ui) {
        let Some((&scene, prompt)) = self.open.first_key_value() else { return };
        let requests: Vec<_> = prompt.needs.iter().map(|need| need.request.clone()).collect();
        self.shown.take_if(|shown| shown.scene != scene || shown.requests != requests);
        let fresh =
            || ShownPrompt { scene, requests: requests.clone(), since: Instant::now(), is_read: false };
        let shown = self.shown.get_or_insert_with(fresh);
        let delay_left = BUTTON_DELAY.saturating_sub(shown.since.elapsed());
        if !delay_left.is_zero() {
            ui.request_repaint_after(delay_left);
        }
        let beside_panel = ui.available_rect_before_wrap();
        let room = if beside_panel.width() < MIN_WIDTH { ui.content_rect() } else { beside_panel };
        // Each prompt has its own id, so that it does not inherit another prompt's scroll position.
        let area = Area::new(ui.make_persistent_id(("question", scene, format!("{requests:?}"))))
            .order(egui::Order::Foreground)
            .pivot(Align2::CENTER_BOTTOM)
            .fixed_pos(room.center_bottom() - vec2(0.0, MARGIN));
        let contents = |ui: &mut egui::Ui| {
            ui.set_width(MAX_WIDTH.min(room.width() - 4.0 * MARGIN).max(0.0));
            shown.is_read |= describe(ui, prompt, room.height() - FIXED_HEIGHT);
            if shown.is_read {
                ui.label("Placeholders play until you allow it.");
            } else {
                ui.label(RichText::new("There is more. Scroll to the end first.").color(WARNING));
            }
            buttons(ui, shown.is_read && delay_left.is_zero())
        };
        let chosen =
            area.show(ui, |ui| Frame::popup(ui.style()).inner_margin(MARGIN).show(ui, contents).inner);
        if let Some(decision) = chosen.inner {
            self.open.remove(&scene);
            self.shown = None;
            self.answer = Some(PromptAnswer { scene, requests, decision });
        }
    }
}

/// Lists the requests. Returns whether the end of the list is in view.
fn describe(ui: &mut egui::Ui, prompt: &PermissionPrompt, max_height: f32) -> bool {
    let heading = RichText::new(format!("{} asks to", prompt.scene_name)).size(16.0).color(Color32::WHITE);
    ui.add(Label::new(heading).truncate());
    let max_height = max_height.max(MIN_LIST_HEIGHT);
    ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
    let list = ScrollArea::vertical().max_height(max_height).min_scrolled_height(max_height).show(ui, |ui| {
        for need in &prompt.needs {
            ui.label(RichText::new(format!("• {}", need.request)).monospace().color(Color32::WHITE));
            if let Some(reason) = &need.reason {
                ui.label(RichText::new(reason).color(WARNING));
            }
        }
    });
    !ui.is_sizing_pass()
        && list.state.clamped_offset().y + list.inner_rect.height() + 1.0 >= list.content_size.y
}

/// The buttons ignore the keyboard, since the scene behind the prompt could coax the user into pressing the keys that
/// allow.
fn buttons(ui: &mut egui::Ui, may_allow: bool) -> Option<Decision> {
    let choices = [("Allow once", Decision::Once), ("Always allow", Decision::Always), ("No", Decision::No)];
    let mut chosen = None;
    ui.columns(choices.len(), |columns| {
        for (column, (label, decision)) in columns.iter_mut().zip(choices) {
            if !may_allow && decision != Decision::No {
                column.disable();
            }
            let button = Button::new(label).truncate().sense(Sense::CLICK);
            if column.add_sized([column.available_width(), 26.0], button).clicked_by(PointerButton::Primary) {
                chosen = Some(decision);
            }
        }
    });
    chosen
}
