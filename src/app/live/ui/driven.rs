//! The panel's view of animated uniforms: a curve for each keyframed uniform, and a meter for each that follows a
//! sound.

use std::ops::RangeInclusive;

use egui::{Color32, Pos2, ProgressBar, Sense, Shape, Stroke, Ui, pos2, remap, vec2};

use crate::app::live::set::Set;
use crate::app::live::slot::SceneSlot;
use crate::build::Scene;
use crate::render::DeckTime;
use crate::scene::handle::ResourceId;
use crate::scene::{Drive, Keyframes, ResourceKind};

const HEIGHT: f32 = 44.0;
const KEY_RADIUS: f32 = 3.0;
/// For x, y, z and w.
const COLOURS: [Color32; 4] = [Color32::LIGHT_RED, Color32::LIGHT_GREEN, Color32::LIGHT_BLUE, Color32::GRAY];

/// The animated uniforms, without those that `--set` has made into controls. Beat counters have a row of their own.
fn drives(slot: &SceneSlot) -> impl Iterator<Item = (ResourceId, &str, &Drive)> {
    let resources = slot.scene.iter().flat_map(|scene| scene.resources().iter_enumerated());
    resources.filter_map(|(id, resource)| {
        let ResourceKind::Uniform(uniform) = &resource.kind else { return None };
        if slot.inputs.values.contains_key(&resource.name) {
            return None;
        }
        Some((id, resource.name.as_str(), uniform.drive.as_ref()?))
    })
}

pub fn has_driven(set: &Set) -> bool {
    drives(&set.slots[set.current]).next().is_some()
}

pub fn driven(ui: &mut Ui, set: &mut Set) {
    let slot = &set.slots[set.current];
    let period = slot.scene.as_ref().and_then(Scene::period);
    let time = DeckTime::new(&slot.timeline.frame, 0.0).with_period(period).seconds;
    let mut chosen_time = None;
    for (id, name, drive) in drives(slot) {
        if let Drive::Keyframes(keys) = drive {
            let numbers: Vec<_> = keys.at(time).iter().map(|number| format!("{number:.3}")).collect();
            ui.label(format!("{name}   {}", numbers.join("  ")));
            chosen_time = curve(ui, keys, time).or(chosen_time);
        } else {
            let level = set.compositor.renderers.get(&set.current).map_or(0.0, |renderer| renderer.level(id));
            ui.add(ProgressBar::new(level as f32).corner_radius(2).text(format!("{name}   {level:.3}")));
        }
    }
    if let Some(time) = chosen_time {
        set.current_slot().timeline.scrub_to(time);
    }
}

/// The range of some numbers, widened if it would be a single point.
fn extent(numbers: impl Iterator<Item = f64> + Clone) -> RangeInclusive<f64> {
    let least = numbers.clone().fold(f64::MAX, f64::min);
    let greatest = numbers.fold(f64::MIN, f64::max);
    if greatest > least { least..=greatest } else { least..=least + least.abs().max(1.0) }
}

/// Draws the keyframes' curve. Returns the time under the pointer while the button is held.
fn curve(ui: &mut Ui, keys: &Keyframes, now: f64) -> Option<f64> {
    let (response, painter) =
        ui.allocate_painter(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
    painter.rect_filled(response.rect, 2.0, ui.visuals().extreme_bg_color);
    let area = response.rect.shrink(2.0 * KEY_RADIUS);
    let across = f64::from(area.left())..=f64::from(area.right());
    let up = f64::from(area.bottom())..=f64::from(area.top());
    let times = extent(keys.all().iter().map(|key| key.time).chain([0.0]));
    let time_at = |x: f32| remap(x.into(), across.clone(), times.clone());
    let columns = (area.left() as i32..=area.right() as i32).map(|x| time_at(x as f32));
    let samples: Vec<_> = columns.map(|time| (time, keys.at(time))).collect();
    let all_values = samples.iter().map(|(_, value)| value).chain(keys.all().iter().map(|key| &key.value));
    let values = extent(all_values.flatten().copied());
    let place = |time: f64, value: f64| -> Pos2 {
        pos2(
            remap(time, times.clone(), across.clone()) as f32,
            remap(value, values.clone(), up.clone()) as f32,
        )
    };
    let components = keys.all()[0].value.len();
    for (component, colour) in (0..components).zip(COLOURS.into_iter().cycle()) {
        let colour = if components == 1 { ui.visuals().text_color() } else { colour };
        let points = samples.iter().map(|(time, value)| place(*time, value[component])).collect();
        painter.add(Shape::line(points, Stroke::new(1.5, colour)));
        for key in keys.all() {
            painter.circle_filled(place(key.time, key.value[component]), KEY_RADIUS, colour);
        }
    }
    let playhead = place(now.clamp(*times.start(), *times.end()), *values.start()).x;
    painter.vline(playhead, response.rect.y_range(), ui.visuals().selection.stroke);
    response.interact_pointer_pos().map(|pointer| time_at(pointer.x).clamp(*times.start(), *times.end()))
}
