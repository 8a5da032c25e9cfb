//! The egui overlay on the desk (the main window): errors, the panel with the picture beside it, the probe window,
//! permission prompts and the hint of keys. egui starts only when one of them is first needed.
//!
//! Start at [`Ui::draw`], and then read `panel`, `notices`, `probe` and `permission_prompt`. The other modules are
//! their widgets.

mod browser;
mod controls;
mod driven;
mod egui_texture;
mod excerpts;
mod inspector;
mod key_hint;
mod knobs;
mod listing;
mod nan_overlay;
mod notices;
mod panel;
mod permission_prompt;
mod previews;
mod probe;

use std::time::Instant;

use grimoire_diagnostics::Diagnostic;
use winit::event::WindowEvent;
use winit::window::Window;

use super::set::Set;
use super::show::Show;
use super::{Options, Waker};
use crate::render::gpu::{Commands, Gpu, colour_attachment};
use crate::scene::handle::TargetId;
use egui_texture::EguiTexture;
use key_hint::KeyHint;
use panel::Panel;
use probe::ProbeWindow;

pub use notices::{Notices, Topic};
pub use permission_prompt::{Decision, PermissionPrompts, PromptAnswer};

pub struct Ui {
    is_panel_open: bool,
    /// The picture goes to `--output`, and the desk shows a preview of it.
    has_preview: bool,
    /// The top left corner and the size of the picture in pixels, if the overlay has [fitted](Self::fits_picture) it.
    pub fitted_picture: Option<[[f64; 2]; 2]>,
    key_hint: KeyHint,
    pub has_audience: bool,
    waker: Waker,
    egui: Option<Egui>,
    pub next_repaint: Option<Instant>,
}

/// The part of the overlay that belongs to one device.
struct Egui {
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    panel: Panel,
    probe: ProbeWindow,
    picture: EguiTexture,
    /// Textures that egui has freed. The last frame still drew with them, so they are dropped a frame later.
    unused_textures: Vec<egui::TextureId>,
}

impl Egui {
    fn new(window: &Window, gpu: &Gpu, format: wgpu::TextureFormat, waker: &Waker) -> Self {
        let context = egui::Context::default();
        let scale = Some(window.scale_factor() as f32);
        context.set_theme(egui::Theme::Dark);
        // egui times a click by its frames, and a slow scene would make every click seem too long.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        context.all_styles_mut(|style| {
            style.visuals.weak_text_alpha = 0.85;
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
            panel: Panel::new(gpu, waker),
            probe: ProbeWindow::new(gpu),
            picture: EguiTexture::default(),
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
    pub fn new(options: &Options, waker: &Waker) -> Self {
        let has_preview = options.output.is_some();
        // The open panel lists the keys itself, and a full screen may have an audience.
        let wants_hint = !has_preview && !options.is_full_screen;
        Self {
            is_panel_open: has_preview,
            has_preview,
            fitted_picture: None,
            key_hint: if wants_hint { KeyHint::Waiting } else { KeyHint::Over },
            has_audience: options.has_audience(),
            waker: waker.clone(),
            egui: None,
            next_repaint: None,
        }
    }

    /// Culled passes run while the user can inspect their buffers, but not during a performance with `--output`.
    pub fn runs_culled_passes(&self, show: &Show) -> bool {
        let hides_buffers = self.egui.as_ref().is_some_and(|egui| egui.panel.hides_buffers);
        (self.is_panel_open && !hides_buffers || show.probe_state.is_open) && !self.has_preview
    }

    /// Whether the overlay draws the picture, scaled to fit the room beside the panel. The scene keeps its size, so
    /// opening the panel disturbs no simulation and no recording.
    pub fn fits_picture(&self) -> bool {
        self.is_panel_open || self.has_preview
    }

    pub fn update_key_hint(&mut self, window: &Window, show: &Show) {
        let has_picture = show.set.compositor.renderers.contains_key(&show.shown);
        // A permission prompt takes the hint's place, so the hint waits for the answer.
        self.key_hint.update(has_picture && !show.prompts.is_open(), window);
    }

    /// Returns whether the hint was on the screen.
    pub fn dismiss_key_hint(&mut self) -> bool {
        std::mem::replace(&mut self.key_hint, KeyHint::Over).is_shown()
    }

    fn takes_input(&self, show: &Show) -> bool {
        self.is_panel_open || show.probe_state.is_open || show.prompts.is_open()
    }

    /// Tells whether a scene's errors are shown. Without `--output`, the audience sees the desk, so hidden scenes'
    /// errors are left out.
    fn concerns(&self, set: &Set) -> impl Fn(usize) -> bool + use<> {
        let has_preview = self.has_preview;
        let seen = [set.current, set.transition()];
        move |scene| has_preview || seen.contains(&scene)
    }

    /// Whether the overlay has nothing to draw.
    pub fn is_idle(&self, show: &Show) -> bool {
        !self.takes_input(show)
            && !self.has_preview
            && !self.key_hint.is_shown()
            && show.notices.errors(self.concerns(&show.set)).is_empty()
    }

    /// Whether a popup is open. Esc then closes the popup, and not the window.
    pub fn has_popup(&self, show: &Show) -> bool {
        self.takes_input(show)
            && self.egui.as_ref().is_some_and(|egui| egui.input.egui_ctx().any_popup_open())
    }

    /// Whether the panel has new titles or thumbnails to show.
    pub fn has_news(&self) -> bool {
        self.is_panel_open && self.egui.as_ref().is_some_and(|egui| egui.panel.has_news())
    }

    pub fn toggle_panel(&mut self) {
        self.is_panel_open ^= true;
    }

    pub fn forget_device(&mut self) {
        self.egui = None;
    }

    /// Passes an event to egui. Returns whether the overlay consumed the event.
    pub fn handle_event(&mut self, window: &Window, event: &WindowEvent, show: &Show) -> bool {
        if !self.takes_input(show) {
            return false;
        }
        let Some(egui) = &mut self.egui else { return false };
        let response = egui.input.on_window_event(window, event);
        if response.repaint {
            window.request_redraw();
        }
        response.consumed || show.probe_state.is_open && matches!(event, WindowEvent::MouseInput { .. })
    }

    /// An error means that the device is lost.
    pub fn draw(
        &mut self,
        window: &Window,
        gpu: &Gpu,
        view: &wgpu::TextureView,
        commands: &mut Commands,
        show: &mut Show,
    ) -> Result<(), Diagnostic> {
        if let Some(renderer) = show.set.renderer() {
            renderer.time_passes(self.is_panel_open);
        }
        // The panel sets this again if it shows a buffer.
        for renderer in show.set.compositor.renderers.values_mut() {
            renderer.keep_buffers(false);
        }
        self.fitted_picture = None;
        if self.is_idle(show) {
            return Ok(());
        }
        let errors = show.notices.errors(self.concerns(&show.set));
        let fits_picture = self.fits_picture();
        let egui = match &mut self.egui {
            Some(egui) => egui,
            none => {
                none.insert(gpu.unless_lost(|| Egui::new(window, gpu, view.texture().format(), &self.waker))?)
            }
        };
        egui.input
            .egui_input_mut()
            .viewports
            .entry(egui::ViewportId::ROOT)
            .or_default()
            .native_pixels_per_point = Some(window.scale_factor() as f32);
        let mut output = egui.input.egui_ctx().clone().run_ui(egui.input.take_egui_input(window), |ui| {
            let mut picture = ui.max_rect();
            if self.is_panel_open {
                egui.panel.show(ui, show, self.has_preview, (&mut egui.painter, commands));
            }
            if fits_picture && let Some(renderer) = show.set.compositor.renderers.get(&show.shown) {
                let (texture, layers) = renderer.attachment(TargetId::SCREEN, 0);
                let size = egui::vec2(texture.width() as f32, texture.height() as f32);
                let room = ui.available_rect_before_wrap();
                let scale = (room.size() / size).min_elem().max(0.0);
                let place = egui::Rect::from_center_size(room.center(), size * scale);
                egui.picture.paint(ui, place, (&layers[0], wgpu::FilterMode::Linear), gpu, &mut egui.painter);
                // The outline shows where a dark picture ends.
                let outline = ui.visuals().window_stroke;
                ui.painter().with_clip_rect(room).rect_stroke(place, 0.0, outline, egui::StrokeKind::Outside);
                picture = place;
                let pixels = place * ui.pixels_per_point();
                self.fitted_picture =
                    Some([pixels.min.to_vec2(), pixels.size()].map(|pair| [pair.x.into(), pair.y.into()]));
            }
            let Set { slots, compositor, current, .. } = &mut show.set;
            if show.probe_state.is_open
                && let Some(renderer) = compositor.renderers.get_mut(current)
            {
                let scene = (&slots[*current], renderer);
                egui.probe.show(ui, picture, scene, &mut show.probe_state, (&mut egui.painter, commands));
            }
            self.key_hint.show(ui);
            notices::show(ui, &errors);
            show.prompts.show(ui);
        });
        egui.input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        let delay =
            output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        self.next_repaint =
            delay.and_then(|delay| Instant::now().checked_add(delay.max(panel::LEAST_REPAINT_DELAY)));
        gpu.unless_lost(|| egui.paint(output, gpu, view, commands))
    }
}
