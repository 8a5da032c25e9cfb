//! What is drawn over the scene, with egui: the errors and the panel. None of it exists until it is first needed.

mod controls;
mod driven;
mod inspector;
mod notices;
mod panel;

use std::path::Path;
use std::time::Instant;

use winit::event::WindowEvent;
use winit::window::Window;

pub use notices::{Notices, Topic};

use super::show::Show;
use crate::gpu::{Commands, Gpu, colour_attachment};
use panel::Panel;

#[derive(Default)]
pub struct Ui {
    is_panel_open: bool,
    egui: Option<Egui>,
    pub next_repaint: Option<Instant>,
}

/// All that belongs to one device.
struct Egui {
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    panel: Panel,
    /// The last frame drew with them, so they go only now.
    unused_textures: Vec<egui::TextureId>,
}

impl Egui {
    fn new(window: &Window, gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let context = egui::Context::default();
        let scale = Some(window.scale_factor() as f32);
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| {
            style.interaction.tooltip_delay = 0.0;
            style.interaction.show_tooltips_only_when_still = false;
        });
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self {
            input: egui_winit::State::new(
                context,
                egui::ViewportId::ROOT,
                window,
                scale,
                None,
                Some(gpu.max_side as usize),
            ),
            painter: egui_wgpu::Renderer::new(&gpu.device, format, options),
            panel: Panel::new(gpu),
            unused_textures: Vec::new(),
        }
    }

    fn paint(
        &mut self,
        mut output: egui::FullOutput,
        gpu: &Gpu,
        view: &wgpu::TextureView,
        commands: &mut Commands,
    ) {
        for id in self.unused_textures.drain(..) {
            self.painter.free_texture(&id);
        }
        self.unused_textures.extend(output.textures_delta.free.drain());
        for (id, changes) in output.textures_delta.set.drain() {
            for change in changes.iter() {
                self.painter.update_texture(&gpu.device, &gpu.queue, id, change);
            }
        }
        let pixels_per_point = output.pixels_per_point;
        let size_in_pixels = [view.texture().width(), view.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point };
        let meshes = self.input.egui_ctx().tessellate(output.shapes, pixels_per_point);
        self.painter.update_buffers(&gpu.device, &gpu.queue, &mut commands.encoder, &meshes, &screen);
        let color_attachments = &[Some(colour_attachment(view, None))];
        let pass = commands.begin(wgpu::RenderPassDescriptor {
            label: Some("panel"),
            color_attachments,
            ..Default::default()
        });
        self.painter.render(&mut pass.forget_lifetime(), &meshes, &screen);
    }
}

impl Ui {
    pub fn toggle_panel(&mut self) {
        self.is_panel_open ^= true;
    }

    pub fn forget_device(&mut self) {
        self.egui = None;
    }

    /// Returns whether the event was meant for the panel.
    pub fn hear(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let Some(egui) = self.egui.as_mut().filter(|_| self.is_panel_open) else { return false };
        let response = egui.input.on_window_event(window, event);
        if response.repaint && *event != WindowEvent::RedrawRequested {
            window.request_redraw();
        }
        response.consumed
    }

    pub fn draw(
        &mut self,
        window: &Window,
        gpu: &Gpu,
        view: &wgpu::TextureView,
        commands: &mut Commands,
        (show, notices, scene_path): (&mut Show, &mut Notices, &Path),
    ) {
        if let Some(renderer) = &mut show.renderer {
            renderer.runner.is_timed = self.is_panel_open;
            renderer.runner.runs_idle_passes = self.is_panel_open;
        }
        if !self.is_panel_open && !notices.has_errors() {
            return;
        }
        let egui = self.egui.get_or_insert_with(|| Egui::new(window, gpu, view.texture().format()));
        egui.input
            .egui_input_mut()
            .viewports
            .entry(egui::ViewportId::ROOT)
            .or_default()
            .native_pixels_per_point = Some(window.scale_factor() as f32);
        let mut output = egui.input.egui_ctx().clone().run_ui(egui.input.take_egui_input(window), |ui| {
            if self.is_panel_open {
                egui.panel.show(ui, show, notices, scene_path, (&mut egui.painter, commands));
            }
            notices.show(ui);
        });
        egui.input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        let delay =
            output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        self.next_repaint =
            delay.and_then(|delay| Instant::now().checked_add(delay.max(panel::LEAST_REPAINT_DELAY)));
        egui.paint(output, gpu, view, commands);
    }
}
