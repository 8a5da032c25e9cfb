//! The compiler's separate steps, for hosts that imitate OpenGL or another shader tool exactly.
//!
//! Most programs need only [`compile_render`](crate::compile_render) and its two siblings, which are built on these steps:
//!
//! 1. Describe each stage as a [`Unit`]. [`survey`] can tell what a shader declares before the unit is complete.
//! 2. [`analyse`] preprocesses, parses and type-checks a unit.
//! 3. [`link`] joins the stages for the pipeline that a [`LinkOptions`] describes, lowers each stage to a plain subset of Vulkan
//!    GLSL, and hands that to naga.
//! 4. Optionally, [`merge`] joins the programs of passes for which [`Linked::analyse_pixels`] allows it, and
//!    [`Linked::hoisted`] takes what depends only on uniforms out of the pixels.
//! 5. [`Lowered::adapt`] rewrites a stage further for Metal or Direct3D, and [`Linked::write`] writes it in any language.
//!
//! The steps recurse over the shader's tree, so call them inside [`on_large_stack`](crate::on_large_stack).
//!
//! Unlike the simple functions, [`link`] emulates OpenGL's points, fans, line loops and provoking vertex. Draw as
//! [`Linked::assembly`] says, and set each of these uniforms that a stage's interface lists: [`VERTEX_COUNT`],
//! [`PROVOKING_SHIFT`], [`TARGET_SIZE`], [`VIEW_ORIGIN`], [`VIEW_MAPPING`] and [`PIXEL_OFFSET`].

pub use crate::analysis::points::{NativePoints, PointSize};
pub use crate::back::adapt::Lowered;
pub use crate::back::hlsl::hlsl;
pub use crate::back::translate::{NagaError, Translation};
pub use crate::back::unroll::allow_unrolling;
pub use crate::check::analyse::{Shader, analyse, names_in_use};
pub use crate::check::formula::{Formula, Term, constant_numbers};
pub use crate::check::unit::{DefaultMain, HostUniform, HostUniformType, Unit};
pub use crate::front::lex::{Comment, CommentKind, comments, is_identifier};
pub use crate::front::preprocess::{IncludePaths, PragmaRule};
pub use crate::front::survey::{DeclaredUniform, Survey, preprocessed, survey};
pub use crate::ir::built_ins::{BuiltInSummary, all_summaries, summaries};
pub use crate::ir::types::{is_type_name, value_type};
pub use crate::link::{
    Assembly, Compiled, DrawPrimitive, LinkOptions, Linked, PIXEL_OFFSET, PROVOKING_SHIFT, TARGET_SIZE,
    VERTEX_COUNT, VIEW_MAPPING, VIEW_ORIGIN, clip_position, link, meta_property,
};
pub use crate::lower::hide_uniformity::hide_uniformity;
pub use crate::lower::{BoundMemory, Encoding, IMAGE_SIZE, Texel};
pub use crate::optimize::{
    Bindings, Footprint, Hoisted, MAX_BLOCK_BYTES, MERGED_AREA, Merged, MergedInput, MergedPass,
    PixelAnalysis, Polynomial, Preshader, Rounding, Triangle, UniformPart, merge,
};
