//! The widget for one uniform.

use egui::{Align2, ComboBox, DragValue, Label, Sense, TextStyle, Ui, vec2};
use grimoire_glsl::interface::ScalarType;

use super::notices::WARNING;
use crate::app::controls::Control;
use crate::app::live::knobs::KnobPositions;
use crate::scene::Widget;

const NUMBER_WIDTH: f32 = 42.0;
/// Larger numbers are written with an exponent, so that they fit their field.
const MAX_PLAIN_NUMBER: f64 = 1e5;

/// A field for typing an exact value, or a value outside the range.
fn number_field(ui: &mut Ui, control: &Control, component: usize, number: &mut f64) -> bool {
    let (low, high) = control.range(component).into_inner();
    let is_whole = control.ty.scalar != ScalarType::Float;
    let decimals = if is_whole { 0 } else { 3usize.saturating_sub(number.abs().max(1.0).log10() as usize) };
    let mut new = *number;
    let field = DragValue::new(&mut new).speed((high - low).abs() / 500.0);
    let format = move |number: f64, _| {
        if number.abs() < MAX_PLAIN_NUMBER { format!("{number:.decimals$}") } else { format!("{number:.0e}") }
    };
    let field = field.custom_formatter(format).update_while_editing(false);
    let is_changed = ui.add_sized([NUMBER_WIDTH, ui.spacing().interact_size.y], field).changed()
        && (new as f32).is_finite();
    if is_changed {
        *number = control.fitted(new);
    }
    is_changed
}

/// The uniform holds the colour as the screen shows it, so no colour space is converted.
fn colour_picker(ui: &mut Ui, control: &Control, value: &mut [f64]) -> bool {
    let mut bytes = [0, 1, 2].map(|channel| (value[channel] * 255.0).round() as u8);
    let row = ui.horizontal(|ui| {
        let is_picked = ui.color_edit_button_srgb(&mut bytes).changed();
        ui.add(Label::new(&control.label).truncate());
        is_picked
    });
    let mut has_changed = row.inner;
    if has_changed {
        for (number, byte) in value.iter_mut().zip(bytes) {
            *number = (f64::from(byte) / 0.255).round() / 1000.0;
        }
    }
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (component, number) in value.iter_mut().enumerate() {
            has_changed |= number_field(ui, control, component, number);
        }
    });
    has_changed
}

fn menu(ui: &mut Ui, label: &str, choices: &[(f64, String)], value: &mut f64) -> bool {
    let before = *value;
    let chosen = choices
        .iter()
        .find(|(number, _)| *number == before)
        .map_or(before.to_string(), |(_, text)| text.clone());
    let text = format!("{label}: {chosen}");
    ComboBox::from_id_salt("menu").width(ui.available_width()).truncate().selected_text(text).show_ui(
        ui,
        |ui| {
            for (number, text) in choices {
                ui.selectable_value(value, *number, text);
            }
        },
    );
    *value != before
}

/// A slider with its label inside, which takes half the width of a slider with its label beside it. A mark shows
/// the position of the MIDI knob, while that has yet to reach the value.
fn bar(
    ui: &mut Ui,
    control: &Control,
    component: usize,
    label: &str,
    number: &mut f64,
    knob: Option<f64>,
) -> bool {
    let size =
        vec2(ui.available_width() - NUMBER_WIDTH - ui.spacing().item_spacing.x, ui.spacing().interact_size.y);
    let (whole, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
    let before = *number;
    // Inset the track, so that both ends are easy to hit.
    let track = whole.shrink2(vec2(3.0, 0.0));
    if let Some(pointer) = response.interact_pointer_pos() {
        let share = ((pointer.x - track.left()) / track.width()).clamp(0.0, 1.0);
        *number = control.at(component, (f64::from(share) * 200.0).round() / 200.0);
    }
    let share = control.share_of(component, *number);
    let painter = ui.painter_at(whole);
    let visuals = ui.style().interact(&response);
    painter.rect_filled(whole, 2.0, visuals.bg_fill);
    painter.rect_filled(
        whole.split_left_right_at_fraction(share as f32).0,
        2.0,
        ui.visuals().selection.bg_fill,
    );
    if let Some(knob) = knob.filter(|knob| control.at(component, *knob) != *number) {
        painter.vline(egui::lerp(track.x_range(), knob as f32), whole.y_range(), (2.0, WARNING));
    }
    let font = TextStyle::Body.resolve(ui.style());
    let text = painter.text(
        track.left_center() + vec2(2.0, 0.0),
        Align2::LEFT_CENTER,
        label,
        font,
        visuals.text_color(),
    );
    if text.right() > whole.right() {
        response.on_hover_text(label);
    }
    *number != before
}

/// Draws the widget for a control. Returns whether the value changed.
pub fn control(ui: &mut Ui, control: &Control, value: &mut [f64], positions: &KnobPositions) -> bool {
    match &control.widget {
        Widget::Menu(choices) => return menu(ui, &control.label, choices, &mut value[0]),
        Widget::Button => {
            let is_clicked = ui.add(egui::Button::new(&control.label).truncate()).clicked();
            if is_clicked {
                value.fill(1.0);
            }
            return is_clicked;
        }
        Widget::Usual | Widget::Colour => {}
    }
    if control.is_colour() {
        return colour_picker(ui, control, value);
    }
    let mut has_changed = false;
    let is_vector = value.len() > 1;
    for (component, number) in value.iter_mut().enumerate() {
        let label = if is_vector {
            format!("{}.{}", control.label, &"xyzw"[component..=component])
        } else {
            control.label.clone()
        };
        if control.ty.scalar == ScalarType::Bool {
            let mut is_set = *number != 0.0;
            has_changed |= ui.checkbox(&mut is_set, label).changed();
            *number = is_set.into();
            continue;
        }
        ui.horizontal(|ui| {
            let knob = control.midi_of(component).and_then(|binding| positions.of(binding));
            has_changed |= bar(ui, control, component, &label, number, knob);
            has_changed |= number_field(ui, control, component, number);
        });
    }
    has_changed
}
