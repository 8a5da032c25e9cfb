//! A scene on a device, which can be reloaded with any instrumentation and drawn up to any frame.

use std::path::PathBuf;

use grimoire_diagnostics::{Diagnostic, count_of};
use grimoire_glsl::instrument::ProbeUniform;
use grimoire_glsl::interface::Stage;

use crate::Result;
use crate::app::code;
use crate::build::compile::Probe;
use crate::build::plan::{PassAddress, PassNode, Plan};
use crate::build::{BuildOptions, Loader, Scene};
use crate::render::code::MISSING_FEATURE;
use crate::render::gpu::{Gpu, Pipelines, RenderOptions, RunOptions};
use crate::render::{Clock, Inputs, Renderer, Synth, Traced, pipelines_for};
use crate::scene::Values;
use crate::scene::handle::{DeckId, NodeId};

/// The pixel, vertex or sound sample that is probed.
#[derive(Clone, Copy, PartialEq)]
pub enum ProbeLocation {
    /// A pixel from the lower left of the pass's target, or an invocation of a compute pass.
    Pixel([u32; 2]),
    /// A vertex and its instance.
    Vertex([u32; 2]),
    Sample(u64),
}

pub struct ProbeOptions {
    pub path: PathBuf,
    pub build: BuildOptions,
    pub render: RenderOptions,
    pub clock: Clock,
    pub frame: Option<u64>,
    pub pass: Option<PassAddress>,
    pub location: Option<ProbeLocation>,
}

pub struct Prober<'a> {
    loader: Loader,
    /// The scene with no instrumentation.
    pub whole: Scene,
    gpu: Gpu,
    pipelines: Pipelines,
    options: RenderOptions,
    clock: Clock,
    pub frame: Option<u64>,
    pub pass: Option<PassAddress>,
    /// The probed pixel, or vertex and instance. A sound sample has been converted to its pixel.
    pub location: Option<[u32; 2]>,
    pub is_of_vertex: bool,
    /// The sound pass is probed, and not the picture.
    pub is_of_sound: bool,
    /// Called with the number of frames drawn so far, and the total.
    pub(super) progress: &'a (dyn Fn(u64, u64) + Sync),
}

/// The uniform that tells the instrumentation which location to trace. `None` traces every location.
pub fn values_for(location: Option<[u32; 2]>) -> Values {
    Values::from([(
        ProbeUniform::Location.name(),
        location.map_or([-1.0; 2], |location| location.map(f64::from)).into(),
    )])
}

/// The name of a pass in a message that offers it for `--pass`, such as "pass 1 (blur)" or "pass left.0".
pub fn pass_as_typed(plan: &Plan, node: &PassNode) -> String {
    if node.deck == DeckId::ROOT { node.label.clone() } else { format!("pass {}", plan.address_of(node)) }
}

fn require_pass(scene: &Scene, address: &PassAddress) -> Result<(), Diagnostic> {
    let mut passes = Vec::new();
    for plan in [scene].into_iter().chain(scene.sound()).map(Scene::plan) {
        passes.extend(
            plan.nodes
                .iter()
                .filter(|node| !node.stages.is_empty())
                .map(|node| (plan.address_of(node), pass_as_typed(plan, node))),
        );
    }
    if passes.iter().any(|(other, _)| other == address) {
        return Ok(());
    }
    let error = Diagnostic::error(code::UNKNOWN_PASS, format!("the scene runs no pass {address}"));
    Err(error
        .note(format!("it runs {}", Vec::from_iter(passes.into_iter().map(|(_, name)| name)).join(", "))))
}

impl<'a> Prober<'a> {
    pub fn open(
        stated: &ProbeOptions,
        open_gpu: impl FnOnce() -> Result<Gpu>,
        progress: &'a (dyn Fn(u64, u64) + Sync),
    ) -> Result<Self> {
        let mut loader = Loader::new(&stated.path, &stated.build);
        let whole = loader.load()?;
        if let Some(address) = &stated.pass {
            require_pass(&whole, address)?;
        }
        let is_chosen =
            |sound: &Scene| sound.nodes().any(|node| Some(sound.plan().address_of(node)) == stated.pass);
        let is_of_sound = matches!(stated.location, Some(ProbeLocation::Sample(_)))
            || whole.sound().is_some_and(|sound| is_chosen(sound) || whole.plan().nodes.is_empty());
        if is_of_sound && whole.sound().is_none() {
            return Err(Diagnostic::error(
                code::NOTHING_TO_PROBE,
                "the scene has no sound pass, so it has no samples",
            )
            .into());
        }
        let of_picture = (RenderOptions { is_float: true, optimizes: false, ..stated.render }, stated.clock);
        let (options, clock) = if is_of_sound { Synth::screen_and_clock() } else { of_picture };
        let [width, height] = options.size.map(u64::from);
        let (frame, location) = match stated.location {
            Some(ProbeLocation::Sample(sample)) => {
                let pixel = [sample % width, sample / width % height].map(|number| number as u32);
                (Some(sample / (width * height)), Some(pixel))
            }
            Some(ProbeLocation::Pixel(location) | ProbeLocation::Vertex(location)) => {
                (stated.frame, Some(location))
            }
            None => (stated.frame, None),
        };
        let gpu = open_gpu()?;
        let is_of_vertex = matches!(stated.location, Some(ProbeLocation::Vertex(_)));
        let stage = if is_of_vertex { Stage::Vertex } else { Stage::Fragment };
        if !gpu.can_write_storage(stage) {
            let message =
                format!("this adapter's {} stage cannot write storage, which a probe needs", stage.name());
            return Err(Diagnostic::error(MISSING_FEATURE, message).into());
        }
        Ok(Self {
            loader,
            whole,
            gpu,
            pipelines: Pipelines::default(),
            options,
            clock,
            frame,
            pass: stated.pass.clone(),
            location,
            is_of_vertex,
            is_of_sound,
            progress,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.options.size
    }

    pub(super) fn can_probe_vertices(&self) -> bool {
        self.gpu.can_write_storage(Stage::Vertex)
    }

    /// Whether a node is of interest: the node that `--pass` names, or any node without `--pass`.
    pub(super) fn concerns(&self, node: &PassNode) -> bool {
        self.pass.is_none() || self.is_chosen(node)
    }

    /// Whether `--pass` names this node. Instrumentation does not change which decks a scene has.
    pub(super) fn is_chosen(&self, node: &PassNode) -> bool {
        !node.stages.is_empty() && self.pass.as_ref() == Some(&self.whole.plan().address_of(node))
    }

    pub(super) fn target_size(&self, scene: &Scene, node: &PassNode) -> [u32; 2] {
        scene.plan().target_size(node.target, self.size(), &Values::new())
    }

    pub(super) fn require_inside(
        &self,
        scene: &Scene,
        node: &PassNode,
        [x, y]: [u32; 2],
    ) -> Result<(), Diagnostic> {
        let Some(draw) = node.draw() else { return Ok(()) };
        let label = &node.label;
        let [width, height] = self.target_size(scene, node);
        if self.is_of_vertex && (x >= draw.geometry.vertices || y >= draw.geometry.instances) {
            let instances = count_of(draw.geometry.instances as usize, "instance");
            let message =
                format!("{label} draws {instances} of {} vertices, counted from 0", draw.geometry.vertices);
            return Err(Diagnostic::error(code::PROBE_OUT_OF_RANGE, message));
        }
        if !self.is_of_vertex && (x >= width || y >= height) {
            let error = Diagnostic::error(
                code::PROBE_OUT_OF_RANGE,
                format!("{label} draws {width}x{height} pixels, so it has no {x},{y}"),
            );
            return Err(error.note("pixels count from 0, and `--size` sets the size of the screen"));
        }
        Ok(())
    }

    /// Loads the instrumented scene, with its sound pass.
    pub(super) fn load_whole(&mut self, probe: Probe) -> Result<Scene> {
        self.loader.set_probe(Some(probe));
        self.loader.load()
    }

    /// Loads the instrumented scene, and returns the part that is probed: the picture or the sound.
    pub(super) fn load(&mut self, probe: Probe) -> Result<Scene> {
        let whole = self.load_whole(probe)?;
        Ok(match whole.sound() {
            Some(sound) if self.is_of_sound => sound.clone(),
            _ => whole,
        })
    }

    /// Culled passes are run only if one of them is probed.
    pub(super) fn renderer(
        &mut self,
        scene: &Scene,
        is_asked_about: impl Fn(NodeId) -> bool,
    ) -> Result<Renderer> {
        let is_wanted_though_culled =
            |(id, node): (NodeId, &PassNode)| !node.is_needed && (self.is_chosen(node) || is_asked_about(id));
        let prepares_culled_passes = scene.plan().nodes.iter_enumerated().any(is_wanted_though_culled);
        let options = RunOptions { prepares_culled_passes, ..self.options.into() };
        let mut renderer = Renderer::with_new_pipelines(&self.gpu, scene, options, &mut self.pipelines)?;
        renderer.run_culled_passes(prepares_culled_passes);
        Ok(renderer)
    }

    /// Swaps in a differently instrumented scene, and keeps the renderer's state.
    pub(super) fn replace_instrumentation(&self, renderer: &mut Renderer, scene: &Scene) -> Result<()> {
        let pipelines = pipelines_for(&self.gpu, scene, &renderer.options(), &self.pipelines)?;
        renderer.replace(scene, &pipelines, self.size())
    }

    pub(super) fn has_state(renderer: &Renderer) -> bool {
        let scene = renderer.scene();
        scene.plan().has_state
            || renderer.options().prepares_culled_passes
                && scene.plan().targets.iter().any(|target| target.is_persistent)
    }

    /// Runs the frames before `frame`, if that frame depends on them.
    pub(super) fn run_up_to(&self, renderer: &mut Renderer, frame: u64) -> Result<()> {
        let has_state = Self::has_state(renderer);
        if !has_state && !renderer.needs_skipped_frames() {
            return Ok(());
        }
        for number in 0..frame {
            (self.progress)(number, frame + 1);
            if has_state {
                renderer.draw(&self.clock.frame(number))?;
            } else {
                renderer.skip(&self.clock.frame(number));
            }
        }
        Ok(())
    }

    pub(super) fn draw(&self, renderer: &mut Renderer, frame: u64, values: Values) -> Result<Vec<Traced>> {
        renderer.draw_inputs(&Inputs { values, ..self.clock.frame(frame).into() })?;
        Ok(renderer.read_traces()?)
    }

    /// Describes a location as the user would name it.
    pub fn describe(&self, frame: u64, [x, y]: [u32; 2]) -> String {
        let [width, height] = self.size().map(u64::from);
        if self.is_of_sound {
            format!("sample {}", (frame * height + u64::from(y)) * width + u64::from(x))
        } else if self.is_of_vertex {
            format!("vertex {x} of instance {y} in frame {frame}")
        } else {
            format!("pixel {x},{y} of frame {frame}")
        }
    }
}
