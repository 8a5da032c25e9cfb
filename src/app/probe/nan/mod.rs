//! `probe --nan`: finds an output that is not finite, and traces it back to the operation that made it, through
//! buffers, into earlier frames, and into the vertex stage.
//!
//! Start at [`Prober::find_nan`]. `finding` words the result. A *NaN origin* is an operation that gives a NaN or an
//! infinity from finite operands.

mod finding;

use std::collections::BTreeMap;

use grimoire_glsl::instrument::{NanOrigin, NonFiniteOutput, ProbeUniform, Trace, ValueSource};
use grimoire_glsl::interface::Stage;

use super::Prober;
use super::prober::values_for;
use crate::Result;
use crate::build::Scene;
use crate::build::compile::Probe;
use crate::build::plan::{Origin, PassNode};
use crate::render::Renderer;
use crate::render::gpu::Checkpoint;
use crate::scene::handle::{NodeId, TargetId};

pub use finding::NanFinding;

/// How many frames are searched, unless `--frame` names one.
pub const FRAMES_SEARCHED: u64 = 120;

/// A run of a pass node in one frame. Runs are ordered by time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NodeRun {
    frame: u64,
    node: NodeId,
}

/// The runs whose output was not finite.
type NonFiniteRuns = BTreeMap<NodeRun, NonFiniteOutput>;

/// Where to look next for a NaN origin.
struct SearchStep {
    run: NodeRun,
    stage: Stage,
    /// The locations to try, in order. `None` means every location.
    locations: Vec<Option<[u32; 2]>>,
}

/// The state of a search, from where the value was seen back to the earliest origin found so far.
struct Trail {
    /// The run and the pixel at which the value was seen.
    seen: (NodeRun, [u32; 2]),
    /// The buffers and the storage that the value came through, the latest first.
    carriers: Vec<TargetId>,
    origin: NodeRun,
    stage: Stage,
    /// `None` if the shader's outputs were finite, but too large for their target's format.
    nan_origin: Option<NanOrigin>,
}

/// An instrumented stage, ready to be run repeatedly from the same checkpoint.
struct Bisection<'a> {
    prober: &'a Prober<'a>,
    renderer: Renderer,
    checkpoint: Checkpoint,
    run: NodeRun,
}

impl Bisection<'_> {
    /// Runs the stage, letting only the first `spared` NaN origins keep their values. Returns `None` if the outputs are
    /// then finite.
    fn sparing(&mut self, spared: u32, location: Option<[u32; 2]>) -> Result<Option<NanOrigin>> {
        let mut values = values_for(location);
        values.insert(ProbeUniform::SparedOrigins.name(), vec![spared.into()]);
        self.renderer.return_to(&self.checkpoint)?;
        let traces = self.prober.draw(&mut self.renderer, self.run.frame, values)?;
        Ok(traces.iter().find_map(|traced| match traced.trace() {
            Trace::NanOrigins(nan_origins) => nan_origins.read(&traced.words),
            _ => None,
        }))
    }

    /// Bisects for the first NaN origin that makes an output not finite.
    fn blame(&mut self, location: Option<[u32; 2]>) -> Result<Option<NanOrigin>> {
        let Some(mut found) = self.sparing(u32::MAX, location)? else { return Ok(None) };
        let mut low = 0;
        let mut high = found.count.saturating_add(1);
        while low < high {
            let middle = low.midpoint(high);
            match self.sparing(middle, location)? {
                Some(nan_origin) => {
                    found = nan_origin;
                    high = middle;
                }
                None => low = middle + 1,
            }
        }
        Ok(Some(found))
    }
}

fn last_stage(node: &PassNode) -> Stage {
    if node.draw().is_some() { Stage::Fragment } else { Stage::Compute }
}

/// The run before `reader` that wrote a value which is not finite to `target`. If consecutive earlier frames all did,
/// returns the first of them, since feedback passes the value on.
fn non_finite_writer(
    scene: &Scene,
    history: &NonFiniteRuns,
    target: TargetId,
    reader: NodeRun,
) -> Option<NodeRun> {
    let writes_it =
        |run: &NodeRun| scene.plan().nodes[run.node].writes.iter().any(|write| write.target == target);
    let mut earlier = history.range(..reader).map(|(run, _)| *run).filter(writes_it).rev();
    let mut found = earlier.next()?;
    if found.frame == reader.frame {
        return Some(found);
    }
    for run in earlier {
        if run.frame + 1 < found.frame {
            break;
        }
        found = run;
    }
    Some(found)
}

/// The texel that a texture read addressed, if the read's first operand is a 2D coordinate.
fn texel_read(nan_origin: &NanOrigin, size: [u32; 2]) -> Option<[u32; 2]> {
    let (_, place) = nan_origin.operands.first()?;
    let &[x, y] = &place.numbers()[..] else { return None };
    let texel = |number: f64, side: u32| {
        let scaled = if place.is_integer() { number } else { number * f64::from(side) };
        (scaled as u32).min(side - 1)
    };
    Some([texel(x, size[0]), texel(y, size[1])])
}

impl Prober<'_> {
    /// Whether a node's output is what the search is about. A deck's screen counts too, since the outer scene reads its
    /// NaN as 0.
    fn is_goal(&self, scene: &Scene, node: &PassNode) -> bool {
        if self.pass.is_some() { self.is_chosen(node) } else { scene.plan().draws_own_screen(node) }
    }

    /// Draws frames until the screen, or the pass of `--pass`, gets a value that is not finite.
    fn scan(&mut self, scene: &Scene) -> Result<NonFiniteRuns> {
        let mut renderer = self.renderer(scene, |_| false)?;
        let judged = self.frame.unwrap_or(0);
        let end = self.frame.map_or(FRAMES_SEARCHED, |frame| frame + 1);
        let first = if Self::has_state(&renderer) { 0 } else { judged };
        self.run_up_to(&mut renderer, first)?;
        let mut history = NonFiniteRuns::new();
        for frame in first..end {
            (self.progress)(frame, end);
            let mut has_arrived = false;
            for traced in self.draw(&mut renderer, frame, values_for(None))? {
                if let Some(unfit) = NonFiniteOutput::read(&traced.words) {
                    history.insert(NodeRun { frame, node: traced.node }, unfit);
                    has_arrived |= frame >= judged && self.is_goal(scene, &scene.plan().nodes[traced.node]);
                }
            }
            if has_arrived {
                break;
            }
        }
        Ok(history)
    }

    /// The run and the pixel to start tracing from. If nothing reaches the screen, a buffer's NaN still counts, since a
    /// later `clamp` only hides it.
    fn first_sighting(&self, scene: &Scene, history: &NonFiniteRuns) -> Option<(NodeRun, [u32; 2])> {
        let judged = history.iter().filter(|(run, _)| run.frame >= self.frame.unwrap_or(0));
        let at_goal = judged.clone().filter(|(run, _)| self.is_goal(scene, &scene.plan().nodes[run.node]));
        let elsewhere =
            || if self.pass.is_none() && self.location.is_none() { judged.clone().next() } else { None };
        let (run, unfit) = at_goal.min_by_key(|(_, unfit)| !unfit.is_nan).or_else(elsewhere)?;
        Some((*run, self.location.unwrap_or(unfit.pixel)))
    }

    fn examine(&mut self, scene: &Scene, step: &SearchStep) -> Result<Option<NanOrigin>> {
        match self.examine_with(false, scene, step)? {
            Some(nan_origin) if nan_origin.operation.is_none() => self.examine_with(true, scene, step),
            found => Ok(found),
        }
    }

    fn examine_with(
        &mut self,
        checks_overflow: bool,
        scene: &Scene,
        step: &SearchStep,
    ) -> Result<Option<NanOrigin>> {
        let pass = scene.plan().address_of(&scene.plan().nodes[step.run.node]);
        let instrumented = self.load(Probe::NanOrigins { pass, stage: step.stage, checks_overflow })?;
        let mut renderer = self.renderer(scene, |_| false)?;
        self.run_up_to(&mut renderer, step.run.frame)?;
        self.replace_instrumentation(&mut renderer, &instrumented)?;
        let checkpoint = renderer.checkpoint()?;
        let mut bisection = Bisection { prober: self, renderer, checkpoint, run: step.run };
        for &location in &step.locations {
            if let Some(nan_origin) = bisection.blame(location)? {
                return Ok(Some(nan_origin));
            }
        }
        Ok(None)
    }

    /// If a NaN origin only read the value, returns where to search next, and the target that carried the value.
    fn follow(
        &self,
        scene: &Scene,
        history: &NonFiniteRuns,
        step: &SearchStep,
        nan_origin: &NanOrigin,
    ) -> Option<(SearchStep, Option<TargetId>)> {
        let nodes = &scene.plan().nodes;
        let node = &nodes[step.run.node];
        let name = match nan_origin.operation.as_ref()?.source.as_ref()? {
            ValueSource::Resource(name) => name,
            ValueSource::VertexStage if step.stage == Stage::Fragment && self.can_probe_vertices() => {
                return Some((
                    SearchStep { run: step.run, stage: Stage::Vertex, locations: vec![None] },
                    None,
                ));
            }
            ValueSource::VertexStage => return None,
        };
        let read = node.reads.iter().find(|read| read.name == *name)?;
        let Origin::Target { target, .. } = read.origin else { return None };
        let Some(run) = non_finite_writer(scene, history, target, step.run) else {
            // An earlier iteration of the same node made the value, at another pixel.
            let is_untried = step.locations != [None];
            return is_untried.then(|| {
                (SearchStep { run: step.run, stage: step.stage, locations: vec![None] }, Some(target))
            });
        };
        let writer = &nodes[run.node];
        let stage = last_stage(writer);
        let mut locations = vec![None];
        if stage == Stage::Fragment && writer.target == target {
            let aimed_at = texel_read(nan_origin, self.target_size(scene, writer));
            locations = aimed_at.into_iter().chain([history[&run].pixel]).map(Some).collect();
        }
        Some((SearchStep { run, stage, locations }, Some(target)))
    }

    /// Returns `None` if all outputs are finite.
    pub fn find_nan(&mut self) -> Result<Option<NanFinding>> {
        let scene = self.load(Probe::Outputs)?;
        let history = self.scan(&scene)?;
        let Some((run, pixel)) = self.first_sighting(&scene, &history) else { return Ok(None) };
        let stage = last_stage(&scene.plan().nodes[run.node]);
        let is_placed = stage == Stage::Fragment || self.location.is_some();
        let mut step = SearchStep { run, stage, locations: vec![is_placed.then_some(pixel)] };
        let nan_origin = self.examine(&scene, &step)?;
        if nan_origin.is_none() && self.location.is_some_and(|location| location != history[&run].pixel) {
            return Ok(None);
        }
        let seen = (run, nan_origin.as_ref().map_or(pixel, |nan_origin| nan_origin.location));
        let mut trail = Trail { seen, carriers: Vec::new(), origin: run, stage, nan_origin };
        while let Some((next, carrier)) =
            trail.nan_origin.as_ref().and_then(|nan_origin| self.follow(&scene, &history, &step, nan_origin))
        {
            let nan_origin = self.examine(&scene, &next)?;
            if nan_origin.is_none() && next.run == step.run {
                break;
            }
            trail.carriers.extend(carrier);
            trail = Trail { origin: next.run, stage: next.stage, nan_origin, ..trail };
            step = next;
        }
        Ok(Some(NanFinding::new(self, &scene, trail)))
    }
}
