//! Encodes one drawing: its uploads, and the steps that are due and have something new to make.

use std::time::Instant;

use grimoire_diagnostics::{Diagnostic, Diagnostics};

use super::{Runner, Staged};
use crate::build::plan::{FrameData, Moment, PassNode, Plan, Scope};
use crate::render::gpu::exec::tile::Tile;
use crate::render::gpu::resources::store::Store;
use crate::render::gpu::{Commands, Work};
use crate::scene::Values;
use crate::scene::handle::NodeId;

/// Hears after each tile what share of a drawing is through. An error ends the drawing.
pub type Watcher<'a> = &'a dyn Fn(f64) -> Result<(), Diagnostic>;

fn is_due(node: &PassNode, plan: &Plan, frame_data: &FrameData) -> bool {
    let is_persistent = node.writes.iter().any(|write| plan.targets[write.target].is_persistent);
    let draws_screen = node.draws_screen();
    match frame_data.scope {
        Scope::All => frame_data.moments[node.deck] != Moment::Same || !is_persistent,
        Scope::State => node.feeds_state,
        Scope::Sample => draws_screen || !is_persistent,
        Scope::Screen => draws_screen,
    }
}

impl Runner {
    /// Encodes a frame. The caller may add to the commands, and must then [`Self::submit`] them.
    pub fn record(&mut self, frame_data: &FrameData, watcher: Watcher) -> Result<Commands, Diagnostic> {
        self.follow_values(frame_data.values)?;
        let mut commands = Commands::new(&self.gpu, "frame");
        if frame_data.moments.contains(&Moment::First) {
            let Staged { plan, store, changes, .. } = &mut self.staged;
            for (planned, target) in plan.targets.iter().zip(&mut store.targets) {
                if frame_data.moments[planned.deck] == Moment::First {
                    target.reset(&mut commands);
                }
            }
            changes.forget();
        }
        commands.timer = self.timer.take_if(|timer| self.is_timed && timer.is_free());
        commands.work = Some(Work::Uploads);
        if self.staged.store.refresh(&self.gpu, frame_data, &mut commands) {
            self.forget_bind_groups();
        }
        let nodes = self.nodes_to_run(frame_data);
        if !nodes.is_empty() {
            self.staged.uniforms.write(frame_data.uniforms, &mut commands.encoder);
            self.record_nodes(&nodes, frame_data, watcher, &mut commands)
                .inspect_err(|_| self.staged.changes.forget())?;
        }
        // Any buffer may be looked at.
        for target in self.staged.store.targets.iter_mut().filter(|_| self.runs_culled_passes) {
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
        if plan.sizes_differ(options.render.size, [&self.staged.values, values]) {
            let resized = Staged::new(&self.gpu, pipelines, plan, *options, values, Some(store));
            let first_error = |faults: Diagnostics| faults.into_iter().find(Diagnostic::is_error);
            self.staged = resized.map_err(|faults| first_error(faults).expect("a refusal has an error"))?;
        }
        Ok(())
    }

    fn nodes_to_run(&mut self, frame_data: &FrameData) -> Vec<NodeId> {
        let Staged { plan, options, store, passes, changes, .. } = &mut self.staged;
        let is_run =
            |node: &PassNode| (node.is_needed || self.runs_culled_passes) && is_due(node, plan, frame_data);
        let mut nodes: Vec<_> =
            passes.iter().map(|pass| pass.node).filter(|&id| is_run(&plan.nodes[id])).collect();
        changes.follow(plan, &nodes, frame_data.uniforms, |resource| store.generation_of(resource));
        if options.render.skips_unchanged {
            nodes.retain(|&id| !changes.is_up_to_date(id));
        }
        nodes
    }

    /// `steps` are in order.
    fn record_nodes(
        &mut self,
        nodes: &[NodeId],
        frame_data: &FrameData,
        watcher: Watcher,
        commands: &mut Commands,
    ) -> Result<(), Diagnostic> {
        let Staged { plan, options, store, uniforms, passes, is_untried, .. } = &mut self.staged;
        // The first frame goes one pass at a time, so that a pass which costs the device can be named.
        let goes_singly = *is_untried;
        *is_untried &= frame_data.scope == Scope::State;
        if goes_singly {
            self.gpu.wait(&commands.flush()?)?;
        }
        let tiling = |node: &PassNode, store: &Store| {
            let [width, height, _] = store.targets[node.target].size();
            node.draw().and(options.tile_side).map(|side| ([width, height], side))
        };
        let mut tile_count = 0;
        for node in nodes.iter().map(|&id| &plan.nodes[id]) {
            let each_iteration = tiling(node, store).map_or(0, |(size, side)| Tile::count(size, side));
            tile_count += u64::from(node.iterations_on(plan.screen_size(node.deck, options.render.size)))
                * each_iteration;
        }
        let mut tiles_drawn = 0u64;
        for pass in passes.iter_mut().filter(|pass| nodes.binary_search(&pass.node).is_ok()) {
            let node = &plan.nodes[pass.node];
            let started = Instant::now();
            for target in node.fresh_probe_targets() {
                store.targets[target].clear_storage(commands);
            }
            for iteration in 0..node.iterations_on(plan.screen_size(node.deck, options.render.size)) {
                pass.prepare(&self.gpu, node, iteration, store, uniforms, commands);
                let Some((size, side)) = tiling(node, store) else {
                    pass.encode(node, iteration, None, frame_data.uniforms, store, commands);
                    continue;
                };
                for tile in Tile::covering(size, side) {
                    pass.encode(node, iteration, Some(tile), frame_data.uniforms, store, commands);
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
