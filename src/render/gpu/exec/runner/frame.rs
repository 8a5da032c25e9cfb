//! Encodes one drawing: its uploads, and the steps that are due and have something new to make.

use std::time::Instant;

use grimoire_diagnostics::{Diagnostic, Diagnostics};

use super::{Runner, Staged};
use crate::build::plan::{Moment, Plan, Scope, Step, Supply};
use crate::render::gpu::exec::tile::Tile;
use crate::render::gpu::resources::store::Store;
use crate::render::gpu::{Commands, Work};
use crate::scene::Values;
use crate::scene::handle::StepId;

/// Hears after each tile what share of a drawing is through. An error ends the drawing.
pub type Watcher<'a> = &'a dyn Fn(f64) -> Result<(), Diagnostic>;

fn is_due(step: &Step, plan: &Plan, supply: &Supply) -> bool {
    let is_held = step.writes.iter().any(|write| plan.targets[write.target].is_held);
    let draws_screen = step.draws_screen();
    match supply.scope {
        Scope::All => supply.moment != Moment::Same || !is_held,
        Scope::State => step.feeds_state,
        Scope::Sample => draws_screen || !is_held,
        Scope::Screen => draws_screen,
    }
}

impl Runner {
    /// Encodes a frame. The caller may add to the commands, and must then [`Self::submit`] them.
    pub fn record(&mut self, supply: &Supply, watcher: Watcher) -> Result<Commands, Diagnostic> {
        self.follow_values(supply.values)?;
        let mut commands = Commands::new(&self.gpu, "frame");
        if supply.moment == Moment::First {
            for target in &mut self.staged.store.targets {
                target.reset(&mut commands);
            }
            self.staged.changes.forget();
        }
        commands.timer = self.timer.take_if(|timer| self.is_timed && timer.is_free());
        commands.work = Some(Work::Uploads);
        if self.staged.store.refresh(&self.gpu, supply, &mut commands) {
            self.forget_bind_groups();
        }
        let steps = self.steps_to_run(supply);
        if !steps.is_empty() {
            self.staged.uniforms.write(supply.uniforms, &mut commands.encoder);
            self.record_steps(&steps, supply, watcher, &mut commands)
                .inspect_err(|_| self.staged.changes.forget())?;
        }
        // Any buffer may be looked at.
        for target in self.staged.store.targets.iter_mut().filter(|_| self.runs_idle_passes) {
            target.update_textures(&mut commands);
        }
        if let Some(timer) = commands.timer.take() {
            timer.end_frame(&mut commands.encoder);
            self.timer = Some(timer);
        }
        Ok(commands)
    }

    fn follow_values(&mut self, values: &Values) -> Result<(), Diagnostic> {
        let Staged { plan, options, pipelines, store, .. } = &self.staged;
        if plan.sizes_differ(options.size, [&self.staged.values, values]) {
            let resized = Staged::new(&self.gpu, pipelines, plan, *options, values, Some(store));
            let first_error = |faults: Diagnostics| faults.into_iter().find(Diagnostic::is_error);
            self.staged = resized.map_err(|faults| first_error(faults).expect("a refusal has an error"))?;
        }
        Ok(())
    }

    fn steps_to_run(&mut self, supply: &Supply) -> Vec<StepId> {
        let Staged { plan, options, store, passes, changes, .. } = &mut self.staged;
        let is_run = |step: &Step| (step.is_needed || self.runs_idle_passes) && is_due(step, plan, supply);
        let mut steps: Vec<_> =
            passes.iter().map(|pass| pass.step).filter(|&id| is_run(&plan.steps[id])).collect();
        changes.follow(plan, &steps, supply.uniforms, |resource| store.version_of(resource));
        if options.skips_unchanged {
            steps.retain(|&id| !changes.is_needless(id));
        }
        steps
    }

    /// `steps` are in order.
    fn record_steps(
        &mut self,
        steps: &[StepId],
        supply: &Supply,
        watcher: Watcher,
        commands: &mut Commands,
    ) -> Result<(), Diagnostic> {
        let Staged { plan, options, store, uniforms, passes, is_untried, .. } = &mut self.staged;
        // The first frame goes one pass at a time, so that a pass which costs the device can be named.
        let goes_singly = *is_untried;
        *is_untried &= supply.scope == Scope::State;
        if goes_singly {
            self.gpu.wait(&commands.flush()?)?;
        }
        let tiling = |step: &Step, store: &Store| {
            let [width, height, _] = store.targets[step.target].size();
            step.draw().and(options.tile_side).map(|side| ([width, height], side))
        };
        let mut tile_count = 0;
        for step in steps.iter().map(|&id| &plan.steps[id]) {
            let each_turn = tiling(step, store).map_or(0, |(size, side)| Tile::count(size, side));
            tile_count += u64::from(step.turns_on(options.size)) * each_turn;
        }
        let mut tiles_drawn = 0u64;
        for pass in passes.iter_mut().filter(|pass| steps.binary_search(&pass.step).is_ok()) {
            let step = &plan.steps[pass.step];
            let started = Instant::now();
            for target in step.fresh_probe_targets() {
                store.targets[target].clear_words(commands);
            }
            for turn in 0..step.turns_on(options.size) {
                pass.prepare(&self.gpu, step, turn, store, uniforms, commands);
                let Some((size, side)) = tiling(step, store) else {
                    pass.encode(step, turn, None, supply.uniforms, store, commands);
                    continue;
                };
                for tile in Tile::covering(size, side) {
                    pass.encode(step, turn, Some(tile), supply.uniforms, store, commands);
                    self.gpu.wait(&commands.flush()?)?;
                    tiles_drawn += 1;
                    watcher(tiles_drawn as f64 / tile_count as f64)?;
                }
            }
            if goes_singly {
                self.gpu.wait(&commands.flush()?)?;
                pass.drawn.first_time = started.elapsed();
            }
        }
        Ok(())
    }
}
