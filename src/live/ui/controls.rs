//! The widget for one uniform.

use std::ops::RangeInclusive;

use egui::{ComboBox, DragValue, Slider, SliderClamping, Ui};

use crate::control::Control;
use crate::interface::ScalarType;
use crate::scene::Widget;

fn limit(limits: &Option<Vec<f64>>, component: usize) -> Option<f64> {
    limits.as_ref().and_then(|limits| limits.get(component).or(limits.first())).copied()
}

/// Where the scene states no limit, the slider leaves room around the value that was loaded.
fn range(control: &Control, component: usize) -> RangeInclusive<f64> {
    let value = control.value[component];
    let least = if control.ty.scalar == ScalarType::Float { 1.0 } else { 10.0 };
    let reach = if value.abs() <= least { least } else { 2.0 * value.abs() };
    let min = limit(&control.min, component);
    let max = limit(&control.max, component);
    let low = min.unwrap_or(if value < 0.0 { -reach } else { 0.0 }.min(max.map_or(0.0, |max| max - least)));
    low..=max.unwrap_or(reach.max(low + least))
}

fn is_colour(control: &Control) -> bool {
    let is_unit = |component| range(control, component) == (0.0..=1.0);
    control.ty.scalar == ScalarType::Float
        && control.value.len() >= 3
        && (control.widget == Widget::Colour || (0..control.value.len()).all(is_unit))
}

/// The numbers are the colour as the screen shows it, so nothing is converted.
fn colour_picker(ui: &mut Ui, value: &mut [f64]) -> bool {
    let mut bytes = [0, 1, 2].map(|channel| (value[channel] * 255.0).round() as u8);
    let mut has_changed = ui.color_edit_button_srgb(&mut bytes).changed();
    if has_changed {
        for (number, byte) in value.iter_mut().zip(bytes) {
            *number = (f64::from(byte) / 0.255).round() / 1000.0;
        }
    }
    for number in value {
        has_changed |= ui.add(DragValue::new(number).speed(0.005).min_decimals(2)).changed();
    }
    has_changed
}

fn menu(ui: &mut Ui, label: &str, choices: &[(f64, String)], value: &mut f64) -> bool {
    let before = *value;
    let chosen = choices
        .iter()
        .find(|(number, _)| *number == before)
        .map_or(before.to_string(), |(_, text)| text.clone());
    ComboBox::from_label(label).selected_text(chosen).show_ui(ui, |ui| {
        for (number, text) in choices {
            ui.selectable_value(value, *number, text);
        }
    });
    *value != before
}

/// Returns whether the value changed.
pub fn control(ui: &mut Ui, control: &Control, value: &mut [f64]) -> bool {
    match &control.widget {
        Widget::Menu(choices) => return menu(ui, &control.label, choices, &mut value[0]),
        Widget::Button => {
            let is_clicked = ui.button(&control.label).clicked();
            if is_clicked {
                value.fill(1.0);
            }
            return is_clicked;
        }
        Widget::Usual | Widget::Colour => {}
    }
    if is_colour(control) {
        let row = ui.horizontal(|ui| (colour_picker(ui, value), ui.label(&control.label)));
        return row.inner.0;
    }
    let mut has_changed = false;
    let is_vector = value.len() > 1;
    for (component, number) in value.iter_mut().enumerate() {
        let label = if is_vector {
            format!("{}.{}", control.label, &"xyzw"[component..=component])
        } else {
            control.label.clone()
        };
        let mut new = *number;
        let is_touched = if control.ty.scalar == ScalarType::Bool {
            let mut is_set = new != 0.0;
            let is_touched = ui.checkbox(&mut is_set, label).changed();
            new = is_set.into();
            is_touched
        } else {
            let slider =
                Slider::new(&mut new, range(control, component)).clamping(SliderClamping::Never).text(label);
            let slider = if control.ty.scalar == ScalarType::Float { slider } else { slider.integer() };
            ui.add(control.step.into_iter().fold(slider, Slider::step_by)).changed()
        };
        if is_touched && (new as f32).is_finite() {
            *number = new;
            has_changed = true;
        }
    }
    has_changed
}
