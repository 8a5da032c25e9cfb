//! Merges the programs of several passes into one, which runs them one after another for each pixel.
//!
//! Where a pass would read an earlier pass's buffer at its own pixel, it gets that pass's output, rounded as the buffer
//! would have stored it. The caller must have proved that the reads are of the own pixel, and that all the passes draw the
//! same triangle at the same size.

use std::sync::Arc;

use foldhash::HashMap;

use super::{call, is_guarded_fetch};
use crate::back::adapt::Lowered;
use crate::back::print::{Externals, LocatedVariable, StorageArray};
use crate::check::analyse::Shader;
use crate::front::token::TokenRange;
use crate::interface::{
    BufferLayout, Constant, ConstantType, Interface, Provenance, Resource, ResourceKind, Stage, ValueType,
};
use crate::ir::built_ins::LookupKind;
use crate::ir::tree::{Expr, FunctionId, Module, Op, Role, Stmt, Variable, VariableId};
use crate::ir::types::{Scalar, Type};
use crate::ir::walk::rewrite_expressions;
use crate::link::{Compiled, Linked};

/// A `vec4` uniform of a merged fragment stage: the size of the whole picture, and the first pixel of the part that is drawn.
pub const MERGED_AREA: &str = "grimoire.merged_area";
/// A `uint` uniform that must stay 0. A driver cannot know that, so it cannot fuse arithmetic across two passes.
const ZERO: &str = "grimoire.zero";
const AT: TokenRange = TokenRange { first: 0, last: 0 };

/// What storing a colour in a texture, or copying it, does to each component.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    /// Clamps from 0 to 1, and turns NaN into 0.
    Clamp,
    /// Rounds a clamped number to 8 bits, which are read as the nearest float.
    Byte,
    /// Rounds a clamped number to 8 bits, which are read by multiplying with the float nearest to 1/255.
    ScaledByte,
    /// Rounds to a 16-bit float.
    Half,
}

/// A texture of a pass that an earlier pass's output replaces.
#[derive(Clone, Debug)]
pub struct MergedInput {
    /// The name of the texture in the fragment stage.
    pub texture: String,
    /// The index of the earlier pass.
    pub pass: usize,
    /// The location of that pass's output.
    pub location: u32,
    /// How many components the buffer has. The others read as 0, and alpha as 1.
    pub components: u8,
    /// What happens to the output on its way, in order.
    pub roundings: Vec<Rounding>,
}

/// A pass to give to [`merge`].
pub struct MergedPass<'a> {
    /// The pass's own program.
    pub program: &'a Linked,
    /// The textures that come from earlier passes.
    pub inputs: Vec<MergedInput>,
}

/// The result of [`merge`].
pub struct Merged {
    /// Each stage lists the uniforms and the resources of its passes in order, without the textures that were replaced. The
    /// fragment stage then has [`MERGED_AREA`], and a last uniform that must be 0.
    pub program: Linked,
    /// For each stage, the indices of the passes whose code it has. A vertex stage with no varyings is left out.
    pub passes: [Vec<usize>; 2],
}

/// The vertex or fragment stage of the merged program, while the passes are added to it.
struct StageMerger {
    shader: Shader,
    externals: Externals,
    /// The textures, samplers and storage.
    resources: Vec<Resource>,
    /// Each constant, with the block member that holds it. The offset is from the start of that member.
    constants: Vec<(usize, Constant)>,
    next_binding: u32,
    /// The statements of the entry point.
    body: Vec<Stmt>,
}

/// Merges passes, of which the last one draws. With `draws_parts`, the last pass may draw a part of the picture, and the
/// other passes are told each pixel's place in the whole. An error is naga's message, and means a bug in this crate.
pub fn merge(passes: &[MergedPass], draws_parts: bool) -> Result<Merged, String> {
    let last = passes.len() - 1;
    let [last_vertex, last_fragment] = [0, 1].map(|stage| &*passes[last].program.stages[stage]);
    let mut fragment = StageMerger::new(last_fragment, 0);
    let area = fragment.variable(MERGED_AREA, Type::vec(4), Role::External);
    let zero = fragment.variable(ZERO, Type::UINT, Role::External);
    let pixel = draws_parts.then(|| fragment.pixel_in_whole(&area, &zero));
    let mut first_locations = Vec::new();
    let mut outputs: Vec<Vec<LocatedVariable>> = Vec::new();
    for (index, pass) in passes.iter().enumerate() {
        let mut replaced = Vec::new();
        for input in &pass.inputs {
            let output = outputs[input.pass].iter().find(|output| output.location == input.location);
            let output =
                fragment.shader.module.read(output.expect("a merged pass writes every attachment").id, AT);
            replaced.push((input.texture.as_str(), fragment.stored(output, input, &zero)));
        }
        first_locations.push(fragment.externals.inputs.len() as u32);
        let pixel = pixel.as_ref().filter(|_| index < last);
        let own = fragment.add(&pass.program.stages[1], first_locations[index], &replaced, &area, pixel);
        if index < last {
            for output in &own {
                fragment.shader.module[output.id].role = Role::Global;
            }
        }
        outputs.push(own);
    }
    fragment.externals.outputs = outputs.pop().expect("there is a last pass");
    for uniform in [&area, &zero] {
        fragment.add_own_uniform(uniform);
    }

    let mut vertex = StageMerger::new(last_vertex, fragment.next_binding);
    let has_varyings = |index: usize| !passes[index].program.stages[0].lowered.externals.outputs.is_empty();
    let in_vertex: Vec<_> = (0..=last).filter(|&index| index == last || has_varyings(index)).collect();
    for &index in &in_vertex {
        let own = vertex.add(&passes[index].program.stages[0], first_locations[index], &[], &area, None);
        vertex.externals.outputs.extend(own);
    }
    let stages = vec![Arc::new(vertex.finish(last_vertex)?), Arc::new(fragment.finish(last_fragment)?)];
    let program = Linked { stages, point_size: None, ..*passes[last].program };
    Ok(Merged { program, passes: [in_vertex, (0..=last).collect()] })
}

impl StageMerger {
    /// Starts a stage of the same kind as `like`, whose uniform block has the binding `first_binding`.
    fn new(like: &Compiled, first_binding: u32) -> Self {
        Self {
            shader: like.lowered.emptied().resume(),
            externals: Externals { block_binding: first_binding, ..Externals::default() },
            resources: Vec::new(),
            constants: Vec::new(),
            next_binding: first_binding + 1,
            body: Vec::new(),
        }
    }

    fn variable(&mut self, name: &str, ty: Type, role: Role) -> Expr {
        let id = self.shader.module.add_variable(Variable::new(name, ty, role, AT));
        self.shader.module.read(id, AT)
    }

    /// A call of a library function that returns a `vec4`.
    fn library(&mut self, name: &'static str, arguments: Vec<Expr>) -> Expr {
        self.shader.library_call(name, arguments, Type::vec(4), AT)
    }

    /// Stores a `vec4` in a new global, in a way that hides from the driver how the value was computed.
    fn keep(&mut self, name: &str, value: Expr, zero: &Expr) -> Expr {
        let hidden = self.library("unfused", vec![value, zero.clone()]);
        let global = self.variable(name, Type::vec(4), Role::Global);
        self.body.push(global.clone().store(hidden));
        global
    }

    fn pixel_in_whole(&mut self, area: &Expr, zero: &Expr) -> Expr {
        let arguments =
            vec![self.variable("gl_FragCoord", Type::vec(4), Role::External), area.clone().swizzle(&[2, 3])];
        let pixel = self.library("view_coordinate", arguments);
        self.keep("pixel", pixel, zero)
    }

    /// The texel that a pass would read after an earlier pass has drawn `output`.
    fn stored(&mut self, output: Expr, input: &MergedInput, zero: &Expr) -> Expr {
        let mut texel = output;
        for rounding in &input.roundings {
            texel = match rounding {
                Rounding::Clamp => self.library("clamped_colour", vec![texel]),
                Rounding::Half => self.library("rounded_to_halves", vec![texel]),
                Rounding::Byte => {
                    let bytes = self.library("rounded_to_bytes", vec![texel]);
                    let copy = self.keep("bytes", bytes.clone(), zero);
                    self.library("nearest_to_bytes", vec![bytes, copy])
                }
                Rounding::ScaledByte => {
                    let bytes = self.library("rounded_to_bytes", vec![texel]);
                    self.library("scaled_bytes", vec![bytes])
                }
            };
        }
        if input.components < 4 {
            let missing = [0, 0, 0, 1].into_iter().skip(input.components.into());
            let missing = missing.map(|number| Expr::filled(&Type::FLOAT, number, AT));
            let parts = std::iter::once(texel.leading(input.components)).chain(missing).collect();
            texel = Expr::construct(Type::vec(4), parts, AT);
        }
        self.keep("texel", texel, zero)
    }

    /// Adds a pass's stage and a call of it, and returns its outputs.
    ///
    /// The stage's varyings start at `first_location`. `replaced` pairs the name of each merged texture with the texel that
    /// stands for it, and `pixel` replaces `gl_FragCoord`.
    fn add(
        &mut self,
        stage: &Compiled,
        first_location: u32,
        replaced: &[(&str, Expr)],
        area: &Expr,
        pixel: Option<&Expr>,
    ) -> Vec<LocatedVariable> {
        let first_variable = self.shader.module.variables.len();
        let first_function = self.shader.module.function_count();
        let entry = self.shader.module.append(&stage.lowered.module, stage.lowered.entry);
        self.body.push(call(entry));
        for function in (first_function..self.shader.module.function_count()).map(FunctionId) {
            replace_inputs(&mut self.shader.module, function, replaced, area, pixel);
        }
        let moved = |id: VariableId| VariableId(first_variable + id.0);
        let externals = &stage.lowered.externals;
        self.add_constants(stage);
        self.externals.block_members.extend(externals.block_members.iter().map(|&id| moved(id)));
        let is_replaced = |name: &str| replaced.iter().any(|(texture, _)| *texture == name);
        let mut bindings = HashMap::default();
        for &(id, binding) in
            externals.textures.iter().filter(|(id, _)| !is_replaced(&stage.lowered.module[*id].name))
        {
            self.externals.textures.push((moved(id), self.next_binding));
            bindings.extend([(binding, self.next_binding), (binding + 1, self.next_binding + 1)]);
            self.next_binding += 2;
        }
        for array in &externals.storage {
            self.externals.storage.push(StorageArray {
                id: moved(array.id),
                binding: self.next_binding,
                ..*array
            });
            bindings.insert(array.binding, self.next_binding);
            self.next_binding += 1;
        }
        for resource in &stage.interface.resources {
            if let Some(&binding) = bindings.get(&resource.provenance.binding) {
                let provenance = Provenance { binding, ..resource.provenance.clone() };
                self.resources.push(Resource { provenance, ..resource.clone() });
            }
        }
        let placed = |variables: &[LocatedVariable], first: u32| -> Vec<_> {
            let place = |each: &LocatedVariable| LocatedVariable {
                id: moved(each.id),
                location: first + each.location,
                ..*each
            };
            variables.iter().map(place).collect()
        };
        if stage.interface.stage == Stage::Vertex {
            return placed(&externals.outputs, first_location);
        }
        self.externals.inputs.extend(placed(&externals.inputs, first_location));
        placed(&externals.outputs, 0)
    }

    /// Call this before the stage's members are added to the block.
    fn add_constants(&mut self, stage: &Compiled) {
        let Some((offsets, _)) = stage.translation.block_layout() else { return };
        for constant in stage.interface.constants() {
            let member = offsets.partition_point(|&offset| offset <= constant.offset_bytes) - 1;
            let within_member =
                Constant { offset_bytes: constant.offset_bytes - offsets[member], ..constant.clone() };
            self.constants.push((self.externals.block_members.len() + member, within_member));
        }
    }

    fn add_own_uniform(&mut self, uniform: &Expr) {
        let id = uniform.root().expect("a uniform is a variable");
        let value = ValueType {
            scalar: uniform.ty.scalar().expect("the uniform is a vector"),
            width: uniform.ty.width(),
        };
        let name = self.shader.module[id].name.to_string();
        let constant =
            Constant { name, offset_bytes: 0, ty: ConstantType::Value(value), initial: None, declared: None };
        self.constants.push((self.externals.block_members.len(), constant));
        self.externals.block_members.push(id);
    }

    /// `last` is the stage of the pass that draws, whose inputs and outputs the interface lists.
    fn finish(mut self, last: &Compiled) -> Result<Compiled, String> {
        let entry = self.shader.entry;
        self.shader.module[entry].body = self.body;
        let binding = self.externals.block_binding;
        let interface = Interface { resources: self.resources, ..last.interface.clone() };
        let mut stage = last.rebuilt(Lowered::new(self.shader, self.externals), interface)?;
        let resources = &mut stage.interface.resources;
        if let Some((offsets, size_bytes)) = stage.translation.block_layout() {
            let placed = |(member, constant): (usize, Constant)| Constant {
                offset_bytes: offsets[member] + constant.offset_bytes,
                ..constant
            };
            let layout =
                BufferLayout { size_bytes, constants: self.constants.into_iter().map(placed).collect() };
            let provenance = Provenance { name: "uniforms".into(), declared: None, binding };
            resources.insert(
                0,
                Resource { id: 0, kind: ResourceKind::ConstantBuffer { layout }, count: 1, provenance },
            );
        }
        for (id, resource) in resources.iter_mut().enumerate() {
            resource.id = id;
        }
        Ok(stage)
    }
}

/// Replaces a function's reads of the `replaced` textures by their texels, their sizes by the size in `area`, and
/// `gl_FragCoord` by `pixel`.
fn replace_inputs(
    module: &mut Module,
    function: FunctionId,
    replaced: &[(&str, Expr)],
    area: &Expr,
    pixel: Option<&Expr>,
) {
    let mut body = std::mem::take(&mut module[function].body);
    let is_named = |expr: &Expr, name: &str| matches!(expr.op, Op::Variable(id) if matches!(module[id].role, Role::External) && &*module[id].name == name);
    let mut last_texel = None;
    rewrite_expressions(&mut body, &mut |expr| {
        if let Some(pixel) = pixel
            && is_named(&expr, "gl_FragCoord")
        {
            return pixel.clone();
        }
        let Op::BuiltIn(built_in) = expr.op else { return expr };
        let texel = replaced
            .iter()
            .find(|(name, _)| expr.operands.first().is_some_and(|first| is_named(first, name)));
        match (built_in.lookup(), texel) {
            (Some(lookup), Some(_)) if lookup.access == LookupKind::Size => {
                area.clone().leading(2).with_scalar(Scalar::Int)
            }
            (Some(_), Some((_, texel))) => last_texel.insert(texel.clone()).clone(),
            _ => expr,
        }
    });
    // The own pixel needs no bounds check.
    if last_texel.is_some() && is_guarded_fetch(&module[function]) {
        body = vec![Stmt::Return(last_texel)];
    }
    module[function].body = body;
}
