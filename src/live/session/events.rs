//! What the window's events do: they become the scene's inputs, or work the program.

use winit::event::{KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};
use winit::window::Fullscreen;

use super::Session;
use crate::live::keys;

impl Session {
    pub fn handle(&mut self, event: &WindowEvent, event_loop: &ActiveEventLoop) {
        let is_for_panel = self.ui.hear(&self.window, event);
        let earlier_mouse = self.show.inputs.mouse;
        let earlier_keyboard = self.show.inputs.keyboard;
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                self.key(event, is_for_panel, event_loop)
            }
            WindowEvent::DroppedFile(file) => self.reloader.take_dropped(file.clone()),
            WindowEvent::Focused(false) => self.show.inputs.keyboard.release_all(),
            WindowEvent::CursorMoved { position, .. } => {
                let window = self.window.inner_size().cast::<f64>();
                let share = [
                    (position.x.floor() + 0.5) / window.width,
                    1.0 - (position.y.floor() + 0.5) / window.height,
                ];
                self.show
                    .inputs
                    .mouse
                    .move_to([0, 1].map(|axis| share[axis] * f64::from(self.scene_size()[axis])));
            }
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. }
                if !(is_for_panel && state.is_pressed()) =>
            {
                self.show.inputs.mouse.set_button(state.is_pressed());
            }
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => self.window.request_redraw(),
            WindowEvent::RedrawRequested => {
                if let Err(cause) = self.draw() {
                    self.let_go_of_device(cause);
                }
                return;
            }
            _ => {}
        }
        if self.show.inputs.mouse != earlier_mouse || self.show.inputs.keyboard != earlier_keyboard {
            self.show.timeline.redraw();
        }
    }

    fn key(&mut self, event: &KeyEvent, is_for_panel: bool, event_loop: &ActiveEventLoop) {
        if !event.state.is_pressed() {
            if let Some(code) = self.held_keys.remove(&event.physical_key) {
                self.show.inputs.keyboard.set_key(code, false);
            }
            return;
        }
        if let Some(code) = keys::browser_code(event).filter(|_| !is_for_panel && !event.repeat) {
            self.held_keys.insert(event.physical_key, code);
            self.show.inputs.keyboard.set_key(code, true);
        }
        let Key::Named(name) = &event.logical_key else { return };
        let timeline = &mut self.show.timeline;
        match name {
            NamedKey::F2 => timeline.step_back(),
            NamedKey::F3 => timeline.step_forward(),
            _ if event.repeat => return,
            NamedKey::Escape if !is_for_panel => event_loop.exit(),
            NamedKey::F1 => timeline.set_playing(!timeline.is_playing),
            NamedKey::F4 => timeline.restart(),
            NamedKey::F5 => self.ui.toggle_panel(),
            NamedKey::F11 => self
                .window
                .set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None))),
            NamedKey::F12 => self.recorder.wants_screenshot = true,
            _ => return,
        }
        self.window.request_redraw();
    }
}
