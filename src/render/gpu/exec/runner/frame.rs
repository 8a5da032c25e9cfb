//! Encodes one drawing: its uploads, and the pass nodes that are due and not up to date.

use std::time::Instant;

use grimoire_diagnostics::{Diagnostic, Diagnostics};

use super::{PreparedPlan, Runner};
use crate::build::plan::{FrameData, Moment, PassNode, Plan, Scope};
use crate::render::gpu::exec::tile::Tile;
use crate::render::gpu::resources::store::ResourceStore;
use crate::render::gpu::{Commands, TimedWork};
use crate::scene::Values;
use crate::scene::handle::NodeId;

/// A progress callback. After each tile, it gets the finished fraction of the drawing. Returning an error
/// ends the drawing.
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
        self.resize_for_values(frame_data.values)?;
        let mut commands = Commands::new(&self.gpu, "frame");
        if frame_data.moments.contains(&Moment::First) {
            let PreparedPlan { plan, store, changes, .. } = &mut self.prepared;
            for (planned, target) in plan.targets.iter().zip(&mut store.targets) {
                if frame_data.moments[planned.deck] == Moment::First {
                    target.reset(&mut commands);
                }
            }
            changes.forget();
        }
        commands.timer = self.timer.take_if(|timer| self.is_timed && timer.is_free());
        commands.work = Some(TimedWork::Uploads);
        if self.prepared.store.refresh(&self.gpu, frame_data, &mut commands) {
            self.forget_bind_groups();
        }
        let nodes = self.nodes_to_run(frame_data);
        if !nodes.is_empty() {
            self.prepared.uniforms.write(frame_data.uniforms, &mut commands.encoder);
            self.record_nodes(&nodes, frame_data, watcher, &mut commands)
                .inspect_err(|_| self.prepared.changes.forget())?;
        }
        // The user may inspect any buffer, so every texture must be current.
        if self.runs_culled_passes {
            for target in &mut self.prepared.store.targets {
                target.update_textures(&mut commands);
            }
        }
        if let Some(timer) = commands.timer.take() {
            timer.end_frame(&mut commands.encoder);
            self.timer = Some(timer);
        }
        Ok(commands)
    }

    fn resize_for_values(&mut self, values: &Values) -> Result<(), Diagnostic> {
        let PreparedPlan { plan, options, pipelines, store, .. } = &self.prepared;
        if plan.sizes_differ(options.render.size, [&self.prepared.values, values]) {
            let resized = PreparedPlan::new(&self.gpu, pipelines, plan, *options, values, Some(store));
            let first_error = |errors: Diagnostics| errors.into_iter().find(Diagnostic::is_error);
            self.prepared = resized.map_err(|errors| first_error(errors).expect("a refusal has an error"))?;
        }
        Ok(())
    }

    fn nodes_to_run(&mut self, frame_data: &FrameData) -> Vec<NodeId> {
        let PreparedPlan { plan, options, store, passes, changes, .. } = &mut self.prepared;
        let is_run =
            |node: &PassNode| (node.is_needed || self.runs_culled_passes) && is_due(node, plan, frame_data);
        let mut nodes: Vec<_> =
            passes.iter().map(|pass| pass.node).filter(|&id| is_run(&plan.nodes[id])).collect();
        changes.update(plan, &nodes, frame_data.uniforms, |resource| store.generation_of(resource));
        if options.render.skips_unchanged {
            nodes.retain(|&id| !changes.is_up_to_date(id));
        }
        nodes
    }

    /// `nodes` must be sorted.
    fn record_nodes(
        &mut self,
        nodes: &[NodeId],
        frame_data: &FrameData,
        watcher: Watcher,
        commands: &mut Commands,
    ) -> Result<(), Diagnostic> {
        let PreparedPlan { plan, options, store, uniforms, passes, has_run_state, has_run_all, .. } =
            &mut self.prepared;
        // The first frame is submitted one pass at a time, so that a pass that loses the device can be named.
        // Warm-up frames run only some nodes, so the first full drawing after them goes one pass at a time too.
        let is_state_only = frame_data.scope == Scope::State;
        let submits_each_pass = if is_state_only { !*has_run_state } else { !*has_run_all };
        *has_run_state = true;
        *has_run_all |= !is_state_only;
        if submits_each_pass {
            self.gpu.wait(&commands.flush()?)?;
        }
        let tiling = |node: &PassNode, store: &ResourceStore| {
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
            if submits_each_pass {
                self.gpu.wait(&commands.flush()?)?;
                pass.submitted.first_time = started.elapsed();
            }
        }
        Ok(())
    }
}
