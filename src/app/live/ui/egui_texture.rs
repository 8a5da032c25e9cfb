//! Draws one of a scene's textures with egui.

use egui::{Color32, Rect, Ui, pos2};

use crate::render::gpu::Gpu;

#[derive(Default)]
pub struct EguiTexture(Option<(egui::TextureId, wgpu::TextureView)>);

impl EguiTexture {
    pub fn paint(
        &mut self,
        ui: &Ui,
        place: Rect,
        (view, filter): (&wgpu::TextureView, wgpu::FilterMode),
        gpu: &Gpu,
        painter: &mut egui_wgpu::Renderer,
    ) {
        let (id, known) = self.0.get_or_insert_with(|| {
            (painter.register_native_texture(&gpu.device, view, filter), view.clone())
        });
        if known != view {
            painter.update_egui_texture_from_wgpu_texture(&gpu.device, view, filter, *id);
            *known = view.clone();
        }
        // Over black, the texture's alpha makes no difference.
        ui.painter().rect_filled(place, 0.0, Color32::BLACK);
        ui.painter().image(*id, place, Rect::from_min_max(pos2(0.0, 1.0), pos2(1.0, 0.0)), Color32::WHITE);
    }
}
