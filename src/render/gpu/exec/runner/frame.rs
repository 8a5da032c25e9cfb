//! Encodes one drawing: its uploads, and the pass nodes that are due and not up to date.

use std::time::{Duration, Instant};

use grimoire_diagnostics::{Diagnostic, Diagnostics};

use super::{PreparedPlan, Runner};
use crate::build::plan::{DrawingFacts, FrameData, Moment, Origin, PassNode, Plan, Scope};
use crate::render::gpu::exec::tile::Tile;
use crate::render::gpu::resources::store::ResourceStore;
use crate::render::gpu::{Commands, TimedWork};
use crate::scene::Values;
use crate::scene::handle::{NodeId, TargetId};

/// A progress callback. After each tile, it gets the finished fraction of the drawing. Returning an error
/// ends the drawing.
pub type Watcher<'a> = &'a dyn Fn(f64) -> Result<(), Diagnostic>;

fn first_error(errors: Diagnostics) -> Diagnostic {
    errors.into_iter().find(Diagnostic::is_error).expect("a refusal has an error")
}

fn is_due(node: &PassNode, plan: &Plan, frame_data: &FrameData) -> bool {
    let is_persistent = plan.writes_persistent(node);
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
        self.choose_form(frame_data.has_pixel_offset).map_err(first_error)?;
        let optimized_uniforms = self.optimized_uniforms(frame_data);
        let frame_data = &FrameData {
            uniforms: optimized_uniforms.as_deref().unwrap_or(frame_data.uniforms),
            pixels: frame_data.pixels.clone(),
            poses: frame_data.poses.clone(),
            ..*frame_data
        };
        let mut commands = Commands::new(&self.gpu, "frame");
        if frame_data.moments.contains(&Moment::First) || !frame_data.resets.is_empty() {
            let PreparedPlan { plan, store, changes, .. } = &mut self.prepared;
            for ((id, planned), target) in plan.targets.iter_enumerated().zip(&mut store.targets) {
                if frame_data.moments[planned.deck] == Moment::First || frame_data.resets.contains(&id) {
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
            self.choose_filters(&nodes, frame_data);
            self.record_nodes(&nodes, frame_data.uniforms, watcher, &mut commands)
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
        let PreparedPlan { written, options, pipelines, .. } = &self.prepared;
        if written.sizes_differ(options.render.size, [&self.prepared.values, values]) {
            let resized =
                PreparedPlan::new(&self.gpu, pipelines, written, *options, values, Some(&self.prepared));
            self.prepared = resized.map_err(first_error)?;
        }
        Ok(())
    }

    /// The contents of the uniform buffer, if the optimised plan runs.
    fn optimized_uniforms(&mut self, frame_data: &FrameData) -> Option<Vec<u8>> {
        let PreparedPlan { plan, options, values, pipelines, .. } = &self.prepared;
        let optimized = pipelines.optimized.as_ref()?;
        frame_data.uniforms.clone_into(self.last_uniforms.get_or_insert_default());
        let area_of = |node: &PassNode| {
            let [width, height] = plan.target_size(node.target, options.render.size, values);
            let [x, y] = if node.draws_screen() { frame_data.part_origin } else { [0; 2] };
            [width, height, x, y].map(f64::from)
        };
        Some(optimized.uniforms(frame_data.uniforms, area_of))
    }

    /// `nodes` must be sorted.
    fn choose_filters(&mut self, nodes: &[NodeId], frame_data: &FrameData) {
        let PreparedPlan { plan, options, pipelines, store, passes, .. } = &mut self.prepared;
        let Some(filters) = pipelines.filters() else { return };
        let size_of = |origin| match origin {
            Origin::Target { target: TargetId::SCREEN, .. } => Some(options.render.size),
            _ => store.size_of(origin),
        };
        let drawing = DrawingFacts {
            uniforms: frame_data.uniforms,
            size_of: &size_of,
            has_pixel_offset: frame_data.has_pixel_offset,
        };
        for pass in passes.iter_mut().filter(|pass| nodes.binary_search(&pass.node).is_ok()) {
            pass.set_samplings(filters.samplings(pass.node, &plan.nodes[pass.node], &drawing));
        }
    }

    /// Draws the buffers that are not persistent with these uniforms, and leaves the screen alone.
    pub(super) fn redraw_buffers(&mut self, uniforms: &[u8]) -> Result<(), Diagnostic> {
        let plan = &self.prepared.plan;
        let is_redrawn =
            |node: &PassNode| node.is_needed && !node.draws_screen() && !plan.writes_persistent(node);
        let nodes: Vec<_> = plan.nodes.keys().filter(|&id| is_redrawn(&plan.nodes[id])).collect();
        let mut commands = Commands::new(&self.gpu, "redraw the buffers");
        self.record_nodes(&nodes, uniforms, &|_| Ok(()), &mut commands)?;
        self.submit(commands)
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
        uniform_bytes: &[u8],
        watcher: Watcher,
        commands: &mut Commands,
    ) -> Result<(), Diagnostic> {
        let PreparedPlan { plan, options, store, uniforms, passes, .. } = &mut self.prepared;
        uniforms.write(uniform_bytes, &mut commands.encoder);
        // Whether everything that was recorded so far has run.
        let mut is_drained = false;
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
            // A new pipeline is submitted alone, so that a pass that loses the device can be named.
            if pass.is_new() && !is_drained {
                self.gpu.wait(&commands.flush()?)?;
            }
            is_drained = pass.is_new();
            let started = Instant::now();
            for target in node.fresh_probe_targets() {
                store.targets[target].clear_storage(commands);
            }
            for iteration in 0..node.iterations_on(plan.screen_size(node.deck, options.render.size)) {
                pass.prepare(&self.gpu, node, iteration, store, uniforms, commands);
                let Some((size, side)) = tiling(node, store) else {
                    pass.encode(node, iteration, None, uniform_bytes, store, commands);
                    continue;
                };
                for tile in Tile::covering(size, side) {
                    pass.encode(node, iteration, Some(tile), uniform_bytes, store, commands);
                    self.gpu.wait(&commands.flush()?)?;
                    tiles_drawn += 1;
                    watcher(tiles_drawn as f64 / tile_count as f64)?;
                }
            }
            if pass.is_new() {
                self.gpu.wait(&commands.flush()?)?;
                pass.submitted.first_time = started.elapsed().max(Duration::from_nanos(1));
            }
        }
        Ok(())
    }
}
