//! The panel's lists of controls and snapshots, each with a MIDI learn button.

use egui::{Button, TextEdit, Ui, vec2};

use super::controls::control;
use crate::app::live::knobs::{KnobPositions, Knobs, LearnTarget};
use crate::app::live::slot::SceneSlot;
use crate::scene::Midi;

const LEARN_WIDTH: f32 = 18.0;
const KEYED_SNAPSHOTS: usize = 9;

/// Draws `widget` with a MIDI learn button beside it, and returns the widget's result.
fn with_learning(
    ui: &mut Ui,
    learn_target: &mut Option<LearnTarget>,
    own: LearnTarget,
    midi: &[Midi],
    widget: impl FnOnce(&mut Ui) -> bool,
) -> bool {
    let is_learning = match (&*learn_target, &own) {
        (Some(LearnTarget::Control(name, _)), LearnTarget::Control(own, _))
        | (Some(LearnTarget::Snapshot(name)), LearnTarget::Snapshot(own)) => name == own,
        _ => false,
    };
    let row = ui.horizontal_top(|ui| {
        let room = vec2(ui.available_width() - LEARN_WIDTH - ui.spacing().item_spacing.x, 0.0);
        let column = ui.allocate_ui_with_layout(room, egui::Layout::top_down(egui::Align::Min), |ui| {
            ui.set_width(room.x);
            widget(ui)
        });
        let senders: Vec<_> = midi.iter().map(Midi::to_string).collect();
        let button = Button::new("M")
            .small()
            .selected(is_learning)
            .frame_when_inactive(is_learning || !midi.is_empty());
        let advice = if midi.is_empty() {
            "Click, and then touch a MIDI controller.".into()
        } else {
            senders.join("\n")
        };
        if ui.add_sized([LEARN_WIDTH, ui.spacing().interact_size.y], button).on_hover_text(advice).clicked() {
            *learn_target = (!is_learning).then_some(own);
        }
        column.inner
    });
    row.inner
}

pub fn uniforms(ui: &mut Ui, slot: &mut SceneSlot, positions: &KnobPositions) {
    let Knobs { controls, learn_target, .. } = &mut slot.knobs;
    let mut prefix = "";
    for described in &*controls {
        if std::mem::replace(&mut prefix, &described.prefix) != described.prefix {
            ui.weak(prefix.trim_end_matches('.'));
        }
        let value = slot.inputs.values.get_mut(&described.name).expect("each control has a value");
        let own = LearnTarget::Control(described.name.clone(), Vec::new());
        let row = |ui: &mut Ui| {
            with_learning(ui, learn_target, own, &described.remote.midi, |ui| {
                control(ui, described, value, positions)
            })
        };
        if ui.push_id(&described.name, row).inner {
            slot.timeline.redraw();
        }
    }
    ui.add_enabled_ui(slot.knobs.has_changes(&slot.inputs.values), |ui| {
        ui.horizontal(|ui| {
            if ui.button("Save to scene").clicked()
                && let Some(scene) = &slot.scene
            {
                slot.to_save = Some(slot.knobs.unsaved(scene, &slot.inputs.values));
            }
            if ui.button("Revert").clicked() {
                slot.knobs.revert(&mut slot.inputs.values);
                slot.timeline.redraw();
            }
        });
    });
}

/// Draws the snapshots. `name` is the text typed so far for a new snapshot.
pub fn snapshots(ui: &mut Ui, slot: &mut SceneSlot, name: &mut String) {
    let Knobs { snapshots, learn_target, .. } = &mut slot.knobs;
    let mut recalled = None;
    for (number, snapshot) in snapshots.iter().enumerate() {
        let key = if number < KEYED_SNAPSHOTS { format!("Shift {}", number + 1) } else { String::new() };
        let button = |ui: &mut Ui| {
            let button = Button::new(&snapshot.name).shortcut_text(key).truncate();
            ui.add(button.min_size(vec2(ui.available_width(), 0.0))).clicked()
        };
        if with_learning(
            ui,
            learn_target,
            LearnTarget::Snapshot(snapshot.name.clone()),
            snapshot.midi.as_slice(),
            button,
        ) {
            recalled = Some(number);
        }
    }
    if let Some(number) = recalled {
        slot.knobs.recall(number, &mut slot.inputs.values);
        slot.timeline.redraw();
    }
    ui.horizontal(|ui| {
        let field = ui.add(
            TextEdit::singleline(name)
                .hint_text("name these values")
                .desired_width(ui.available_width() - 56.0),
        );
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let wished = name.trim().to_owned();
        let is_new =
            !wished.is_empty() && slot.knobs.snapshots.iter().all(|snapshot| snapshot.name != wished);
        if (ui.add_enabled(is_new, Button::new("Add")).clicked() || is_entered) && is_new {
            slot.knobs.take_snapshot(wished, &slot.inputs.values);
            name.clear();
        }
    });
}
