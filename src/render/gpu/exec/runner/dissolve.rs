//! Mixes two drawings of the screen, which hides the jump where a show's time wraps.

use grimoire_diagnostics::Diagnostic;

use super::Runner;
use crate::render::gpu::Commands;
use crate::render::gpu::post::blit::BlitKind;
use crate::render::gpu::resources::image::{GpuImage, TextureShape};
use crate::scene::handle::TargetId;

/// The blit takes its progress as a whole number of these steps. `blit.wgsl` has the same number.
const STEPS: f64 = 1024.0;

pub struct ScreenCopy(GpuImage);

impl Runner {
    pub fn copy_screen(&self, commands: &mut Commands) -> Result<ScreenCopy, Diagnostic> {
        let screen = self.prepared.store.targets[TargetId::SCREEN].image(0);
        let shape = TextureShape { has_mipmaps: false, ..screen.shape };
        let mut copy =
            self.gpu.attempt("a copy of the screen", || GpuImage::new(&self.gpu, "dissolve", shape))?;
        copy.copy_from(screen, commands);
        Ok(ScreenCopy(copy))
    }

    /// Moves the screen towards `goal` by the fraction `progress`.
    pub fn dissolve_into(
        &mut self,
        goal: &ScreenCopy,
        progress: f64,
        commands: &mut Commands,
    ) -> Result<(), Diagnostic> {
        let start = self.copy_screen(commands)?;
        let screen = self.prepared.store.targets[TargetId::SCREEN].image(0);
        let [start, goal] = [&start, goal].map(|copy| copy.0.view(false));
        let blit = self.gpu.blitter.prepare_pair(BlitKind::Dissolve, start, goal, screen.shape.format);
        blit.draw(commands, &screen.layers[0], (progress * STEPS).round() as u32);
        self.prepared.changes.forget();
        Ok(())
    }
}
