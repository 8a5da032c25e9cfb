//! The panel's buffer inspector: shows one buffer, and the texel under the pointer.

use egui::{Sense, Ui};
use grimoire_media::texels::Precision;

use super::nan_overlay::{NanOverlayView, legend};
use super::panel::LEAST_REPAINT_DELAY;
use crate::build::plan::{Identity, Plan, qualified};
use crate::render::Renderer;
use crate::render::gpu::{Capture, Commands, Gpu, Readback};
use crate::scene::CUBE_FACES;
use crate::scene::handle::TargetId;

/// Less than the panel's minimum width.
const PICTURE_SIDE: u32 = 200;

pub struct Inspector {
    readback: Readback,
    /// The name of the view that is shown. The name is looked up in each frame, since an edit may move the view.
    chosen: String,
    picture: NanOverlayView,
    probe: Option<([u32; 2], Capture)>,
    /// The texel that was last read, and its components.
    reading: Option<([u32; 2], Vec<f32>)>,
}

/// A layer of one attachment of a target.
struct BufferView {
    name: String,
    target: TargetId,
    attachment: usize,
    layer: usize,
}

/// The views that can be shown. Integer buffers and storage have no texture to show.
fn buffer_views(plan: &Plan) -> Vec<BufferView> {
    let mut views = Vec::new();
    for (id, target) in plan.targets.iter_enumerated().filter(|(_, target)| !target.buffer.holds_integers) {
        let name = match target.identity.own() {
            Identity::Probe(..) | Identity::DeckPicture(_) => continue,
            Identity::Buffer(name) => qualified(&plan.decks[target.deck].name, name),
            _ => target.identity.to_string(),
        };
        let count = target.buffer.attachments.len();
        let faces = if target.buffer.is_cube { &CUBE_FACES[..] } else { &[""] };
        for attachment in 0..count {
            let number = if count > 1 { format!(" {attachment}") } else { String::new() };
            for (layer, face) in faces.iter().enumerate() {
                let name = format!("{name}{number} {face}").trim_end().into();
                views.push(BufferView { name, target: id, attachment, layer });
            }
        }
    }
    // The screen is visible anyway, so it comes last.
    views.rotate_left(1);
    views
}

impl Inspector {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            readback: Readback::new(gpu),
            chosen: String::new(),
            picture: NanOverlayView::new(PICTURE_SIDE, false),
            probe: None,
            reading: None,
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        renderer: &Renderer,
        painter: &mut egui_wgpu::Renderer,
        commands: &mut Commands,
    ) {
        let views = buffer_views(renderer.scene().plan());
        let BufferView { name, target, attachment, layer } =
            views.iter().find(|view| view.name == self.chosen).unwrap_or(&views[0]);
        let (texture, layers) = renderer.attachment(*target, *attachment);
        let size = egui::vec2(texture.width() as f32, texture.height() as f32);
        ui.horizontal_wrapped(|ui| {
            egui::ComboBox::from_id_salt("buffer").selected_text(name).show_ui(ui, |ui| {
                for view in &views {
                    ui.selectable_value(&mut self.chosen, view.name.clone(), &view.name);
                }
            });
            ui.weak(format!("{}x{} {:?}", size.x, size.y, texture.format()));
        });

        let fitted = size * (ui.available_width() / size.max_elem());
        let (place, response) = ui.allocate_exact_size(fitted.max(egui::Vec2::splat(16.0)), Sense::hover());
        self.picture.paint(ui, place, &layers[*layer], renderer.gpu(), (painter, commands));
        if renderer.scene().plan().targets[*target].buffer.attachments[*attachment] != Precision::U8 {
            legend(ui);
        }

        let Some(pointer) = response.hover_pos() else {
            ui.weak("Point at it to read a texel.");
            return;
        };
        let share = egui::vec2(pointer.x - place.left(), place.bottom() - pointer.y) / place.size();
        let texel = <[f32; 2]>::from((share * size).min(size - egui::Vec2::splat(1.0)))
            .map(|coordinate| coordinate as u32);
        if let Some((texel, capture)) = self.probe.take_if(|(_, capture)| capture.is_ready()) {
            self.reading = capture.floats().ok().map(|floats| (texel, floats));
        }
        if self.probe.is_none() {
            let capture = self.readback.part(commands, texture, [texel[0], texel[1], *layer as u32], [1, 1]);
            self.probe = capture.ok().map(|capture| (texel, capture));
        }
        let is_current = self.reading.as_ref().is_some_and(|(read, _)| *read == texel);
        ui.ctx().request_repaint_after(LEAST_REPAINT_DELAY * if is_current { 25 } else { 1 });
        if let Some(([x, y], floats)) = &self.reading {
            let lines =
                floats.iter().zip("rgba".chars()).map(|(number, channel)| format!("\n{channel} {number:?}"));
            response.on_hover_ui_at_pointer(|ui| {
                _ = ui.monospace(format!("texel {x}, {y}{}", lines.collect::<String>()))
            });
        }
    }
}
