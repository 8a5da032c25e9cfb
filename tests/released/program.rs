//! A program against the library as it was released. It names every public item, and must never need an edit.
//!
//! It compiles at the commit that DEVELOPERS.md names.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use grimoire::interface::*;
use grimoire::{
    AdapterChoice, Backend, Clock, Frame, Gpu, Language, LoadOptions, Meta, Picture, RenderOptions, Renderer,
    Report, Scene, Version,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

type Outcome<T> = Result<T, Box<Report>>;

/// Compiles only if each type has the traits.
macro_rules! have {
    ([$($bound:tt)*] $($ty:ty),*) => {{
        fn require<T: $($bound)*>() {}
        $(require::<$ty>();)*
    }};
}

/// Compiles only if the type has these public fields.
macro_rules! fields {
    ($owner:ty { $($field:ident: $ty:ty),* }) => {
        let _ = |owner: &mut $owner| { $(let _: &mut $ty = &mut owner.$field;)* };
    };
}

fn traits() {
    have!([Send + Sync + Clone] Scene, Gpu, Report);
    have!([Send] Renderer);
    have!([Error + Display + Default + 'static] Report);
    have!([Clone + Debug + Default] LoadOptions, AdapterChoice, Facts);
    have!([Copy + Debug + Default] RenderOptions, Clock);
    have!([Copy + Debug] Frame);
    have!([Clone + Debug + Eq] Picture);
    have!([Copy + Debug + Eq] Backend, Language);
    have!([clap::ValueEnum] Backend, Stage);
    have!([Copy + Debug + Eq + Hash + DeserializeOwned] Version, Stage, Filter);
    have!([std::str::FromStr<Err = String> + TryFrom<String, Error = String>] Version);
    have!([Clone + Debug + Serialize] Interface, Pass, Program, Resource, Provenance, ResourceKind, BufferLayout);
    have!([Clone + Debug + Serialize] Constant, Facts, MatrixUse, AlphaComparison, Discard, OutputUse, Varying);
    have!([Clone + Debug + Serialize] RenderState, SamplerState);
    have!([Copy + Debug + Serialize] Texture);
    have!([Clone + Debug + Serialize + PartialEq] Meta, Place, ConstantType, Observed<u8>, Threshold, Label);
    have!([Copy + Debug + Serialize + PartialEq] ShaderFormat, InstructionCount, Blend, DepthTest);
    have!([Copy + Debug + Serialize + Eq] Majorness, MatrixLines, SystemValue, BlendFactor, Comparison);
    have!([Copy + Debug + Serialize + Eq + Default] InterpolationMode, InterpolationSampling, Interpolation);
    have!([Copy + Debug + Serialize + Eq + Hash] Stage, Dimension, ValueType, Topology, Sampling, Wrap, Filter);
    have!([Copy + Debug + Serialize + Ord + Hash] ScalarType);
}

fn structs() {
    fields!(LoadOptions { version: Option<Version>, dialect: Option<String>, is_untrusted: bool });
    fields!(LoadOptions { include_folders: Vec<PathBuf>, media_folders: Vec<PathBuf> });
    fields!(LoadOptions { defines: Vec<(String, String)>, values: Vec<(String, Vec<f64>)> });
    fields!(AdapterChoice { backend: Option<Backend>, adapter: Option<String> });
    fields!(RenderOptions { size: [u32; 2], max_memory_bytes: u64, samples: u32 });
    fields!(Clock { start: f64, rate: f64 });
    fields!(Frame { number: u64, time: f64, time_delta: f64, rate: f64 });
    fields!(Picture { size: [u32; 2], rgb: Vec<u8> });
    fields!(Meta { id: String, data: String });
    fields!(Place { file: String, line: usize });
    fields!(Interface { stage: Stage, inputs: Vec<Varying>, outputs: Vec<Varying> });
    fields!(Interface { resources: Vec<Resource>, facts: Facts });
    fields!(Pass { number: usize, name: String, dialect: String, target: Option<String> });
    fields!(Pass { state: RenderState, stages: Vec<Program> });
    fields!(Program { interface: Interface, format: ShaderFormat, instruction_count: Option<InstructionCount> });
    fields!(Resource { id: usize, kind: ResourceKind, count: u32, provenance: Provenance });
    fields!(Provenance { name: String, declared: Option<Place>, binding: u32 });
    fields!(Texture { dimension: Dimension, reads_mipmaps: bool });
    fields!(BufferLayout { size_bytes: u32, constants: Vec<Constant> });
    fields!(Constant { name: String, offset_bytes: u32, ty: ConstantType });
    fields!(Constant { initial: Option<Vec<f64>>, declared: Option<Place> });
    fields!(Facts { matrices: Vec<MatrixUse>, discards: Vec<Discard>, outputs: Vec<OutputUse> });
    fields!(MatrixUse { constant: String, lines: Observed<MatrixLines> });
    fields!(AlphaComparison { value: String, operator: &'static str, threshold: Threshold });
    fields!(Discard { place: Option<Place>, comparisons: Observed<Vec<AlphaComparison>> });
    fields!(OutputUse { target: u32, discard_lanes: Observed<Vec<u8>>, blend_weighs_by_alpha: bool });
    fields!(Interpolation { mode: InterpolationMode, sampling: InterpolationSampling });
    fields!(Label { name: String, index: u32 });
    fields!(Varying { label: Label, system: Option<SystemValue>, value: ValueType, used: bool });
    fields!(Varying { interpolation: Option<Interpolation>, location: Option<u32>, declared: Option<Place> });
    fields!(RenderState { topology: Topology, blend: Option<Blend>, depth: Option<DepthTest> });
    fields!(RenderState { samplers: Vec<SamplerState> });
    fields!(SamplerState { name: String, resource: Option<String>, attachment: usize, sampling: Sampling });
    fields!(Sampling { wrap: Wrap, filter: Filter });
    fields!(Blend { colour: [BlendFactor; 2], alpha: [BlendFactor; 2] });
    fields!(DepthTest { comparison: Comparison, writes: bool });
}

/// More variants may be added to these.
fn open_enums() {
    let _ = [Backend::Vulkan, Backend::Metal, Backend::Dx12, Backend::Gl];
    let _ = [Language::Glsl, Language::SpirV, Language::Msl, Language::Hlsl, Language::Wgsl];
    let _ = [Stage::Vertex, Stage::Fragment];
    let _ = |layout| ResourceKind::ConstantBuffer { layout };
    let _ = |texture| [ResourceKind::Texture(texture), ResourceKind::Sampler];
    let _ = [Dimension::Plane, Dimension::Volume, Dimension::Cube];
    let _ = [Threshold::Literal(0.5f64), Threshold::Constant(String::new())];
    let _ = [ShaderFormat::Glsl(330u32), ShaderFormat::GlslEs(300u32)];
    let _ = InstructionCount::Spirv(0usize);
    let _ = [ScalarType::Bool, ScalarType::Int, ScalarType::Uint, ScalarType::Float];
    let _ = [InterpolationMode::Perspective, InterpolationMode::Linear, InterpolationMode::Flat];
    let _ = [InterpolationSampling::Centre, InterpolationSampling::Centroid, InterpolationSampling::Sample];
    let _ = [Wrap::Clamp, Wrap::Repeat];
    let _ = [Filter::Nearest, Filter::Linear, Filter::Mipmap];
    use BlendFactor::*;
    let _ = [Zero, One, SourceColour, OneMinusSourceColour, TargetColour, OneMinusTargetColour];
    let _ = [SourceAlpha, OneMinusSourceAlpha, TargetAlpha, OneMinusTargetAlpha];
    use SystemValue::*;
    let _ = [VertexIndex, InstanceIndex, ClipPosition, PointSize, FragCoord, FrontFacing, PointCoord];
    let _ = [PrimitiveIndex, Depth, Target(0u32)];
}

/// A program may match these with no wildcard.
fn closed_enums() {
    use Comparison::*;
    use Topology::*;
    let _ = |(Points | Lines | LineStrip | LineLoop | Triangles | TriangleStrip | TriangleFan)| ();
    let _ = |(Never | Less | Equal | LessEqual | Greater | NotEqual | GreaterEqual | Always)| ();
    let _ = |(MatrixLines::Columns | MatrixLines::Rows)| ();
    let _ = |(Observed::Shown(()) | Observed::NotShown(_))| ();
}

fn sizes() -> [u32; 3] {
    let value = ConstantType::Value(ValueType { scalar: ScalarType::Float, width: 3u8 });
    let majorness = Majorness::ColumnMajor;
    let matrix = ConstantType::Matrix { columns: 2u8, rows: 2u8, majorness, line_stride_bytes: 16u32 };
    let array = ConstantType::Array { element: Box::new(value.clone()), length: 2u32, stride_bytes: 16u32 };
    [value, matrix, array].map(|ty| ty.size())
}

fn describe(scene: &Scene) -> Outcome<Vec<String>> {
    let mut words: Vec<String> = scene.metadata().map(|meta: &Meta| meta.id.clone()).collect();
    words.extend(scene.meta("title").map(str::to_owned));
    let passes: Vec<Pass> = scene.interface();
    let interface = &passes[0].stages[1].interface;
    let layout: Option<&BufferLayout> = interface.constant_buffer();
    assert_eq!(layout.map(|layout| layout.constants.len()), Some(interface.constants().clone().count()));
    words.extend(interface.textures().map(|(name, _): (&str, &Texture)| name.to_owned()));
    let stages: Vec<Vec<u8>> = scene.translate(Language::SpirV)?;
    assert_eq!(stages.len(), 2 * passes.len());
    Ok(words)
}

/// Draws the third frame of the released scene.
pub fn run(folder: &Path, out: &Path) -> Outcome<Picture> {
    let _: fn() -> ExitCode = grimoire::run_command_line;
    traits();
    structs();
    open_enums();
    closed_enums();
    assert_eq!(sizes(), [12, 24, 28]);

    let scene = Scene::load(folder, &LoadOptions::default())?;
    assert!(scene.warnings().is_empty() && !scene.warnings().has_errors(), "{}", scene.warnings());
    assert_eq!(describe(&scene)?, ["title", "lift", "Released", "before"]);
    let gpu = Gpu::open(&AdapterChoice::default())?;
    let _: String = gpu.description();
    let mut options = RenderOptions::default();
    options.size = [2, 1];
    let mut renderer = Renderer::new(&gpu, &scene, options)?;
    let _: &Report = renderer.warnings();
    for number in 0..3u64 {
        renderer.draw(&Clock::default().frame(number))?;
    }
    let picture = renderer.picture()?;
    picture.save_png(out)?;
    Ok(picture)
}
