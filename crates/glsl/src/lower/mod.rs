//! Rewrites a checked stage into the subset of GLSL that naga and every back end get right.
//!
//! Each file is one rewrite, headed by the reason for it. To add a rewrite, add its file, call it in [`lower`], and add a case
//! of its name under `tests/cases/lower`. A rewrite that only Metal, Direct3D or a browser needs goes into `back/adapt`.

mod address_blocks;
mod address_images;
mod bound_loops;
mod choose_samplers;
mod clamp_indices;
mod compare_aggregates;
mod compare_with_nan;
mod copy_array_arguments;
mod copy_indexed_choices;
mod find_tables;
mod flatten_lines;
mod hide_non_finite;
pub mod hide_uniformity;
mod hoist_side_effects;
pub mod library;
mod pack_uniforms;
mod replace_built_ins;
mod share_tables;
mod short_circuit;
mod simplify_constructors;
pub mod simplify_loop_steps;
mod simplify_operators;
mod specialise_samplers;
mod split_column_stores;
mod split_long_functions;
mod split_long_switches;
mod start_at_zero;
mod widen_matrix_fields;
mod word_arrays;

pub use address_images::IMAGE_SIZE;
pub use pack_uniforms::PackedUniforms;
pub use specialise_samplers::path;
pub use widen_matrix_fields::stored_type;
pub use word_arrays::{BoundMemory, Encoding, Texel, WordArrays, plus, to_bits};

use crate::check::analyse::Shader;
use crate::check::error::Error;
use crate::ir::tree::{Expr, FunctionId, Role, Stmt, Variable};
use crate::ir::types::{Sampler, Type};
use crate::ir::walk::rewrite_expressions;

/// Removes dynamic sampler indices and sampler parameters, so that the user's code names each sampler and image directly.
pub fn name_samplers(shader: &mut Shader) -> Result<(), Error> {
    choose_samplers::run(shader)?;
    specialise_samplers::run(shader)
}

/// Runs all the rewrites in order. `bound` has the storage and the image buffers that the pass binds.
pub fn lower(shader: &mut Shader, bound: &[BoundMemory]) -> Result<(PackedUniforms, WordArrays), Error> {
    let mut words = WordArrays::new(bound);
    find_tables::run(shader);
    name_samplers(shader)?;
    address_images::run(shader, &mut words)?;
    address_blocks::atomics_and_lengths(shader, &mut words);
    flatten_lines::run(shader);
    shader.rewrite(|shader, function, expr| {
        let expr = replace_built_ins::rewrite(shader, function, expr);
        short_circuit::rewrite(compare_aggregates::rewrite(shader, function, expr))
    });
    specialise_samplers::run(shader)?;
    shader.rewrite(|shader, function, expr| {
        let expr = copy_indexed_choices::rewrite(&mut shader.module, function, expr);
        copy_array_arguments::rewrite(&mut shader.module, function, expr)
    });
    hoist_side_effects::run(shader);
    address_blocks::loads_and_stores(shader, &mut words)?;
    // From here on expressions have no side effects, so a rewrite may repeat or reorder them.
    shader.edit(|shader, function, body| {
        start_at_zero::run(shader, function, body);
        split_column_stores::run(&mut shader.module, function, body);
        bound_loops::run(&mut shader.module, function, body);
        simplify_loop_steps::run(&mut shader.module, function, body);
    });
    shader.rewrite(|shader, _, expr| {
        let expr = compare_with_nan::rewrite(shader, expr);
        let expr = simplify_operators::rewrite(shader, clamp_indices::rewrite(expr));
        simplify_constructors::rewrite(shader, expr)
    });
    share_tables::run(shader);
    let uniforms = pack_uniforms::run(shader)?;
    shader.rewrite(|shader, _, expr| hide_non_finite::rewrite(shader, expr));
    widen_matrix_fields::run(shader);
    split_long_functions::run(shader);
    Ok((uniforms, words))
}

impl Shader {
    /// Edits the body of every reachable function, callees first, and then the bodies of the functions that the edits add.
    pub(super) fn edit(&mut self, mut edit: impl FnMut(&mut Self, FunctionId, &mut Vec<Stmt>)) {
        let mut reachable = self.module.callees_first(self.entry).into_iter();
        let mut added = (self.module.function_count()..).map(FunctionId);
        while let Some(id) =
            reachable.next().or_else(|| added.next().filter(|id| id.0 < self.module.function_count()))
        {
            let mut body = std::mem::take(&mut self.module[id].body);
            edit(self, id, &mut body);
            self.module[id].body = body;
            // Cache the callees now, while the body is still in the CPU's cache.
            self.module.callees(id);
        }
    }

    /// Whether any variable satisfies `is_wanted`. A rewrite uses this to skip a stage that it cannot affect.
    fn declares(&self, is_wanted: impl Fn(&Variable) -> bool) -> bool {
        self.module.variables.iter().any(is_wanted)
    }

    /// Adds a uniform with the same binding as `sampler`, but of type `ty`.
    fn retyped(&mut self, sampler: &Expr, ty: Sampler) -> Expr {
        let name = path(&self.module, sampler);
        let declared = sampler.root().map_or(sampler.at, |id| self.module[id].at);
        let id = self.module.add_variable(Variable::new(name, Type::Sampler(ty), Role::Uniform, declared));
        self.module.read(id, sampler.at)
    }

    pub(super) fn rewrite(&mut self, mut rewrite: impl FnMut(&mut Self, FunctionId, Expr) -> Expr) {
        self.edit(|shader, id, body| rewrite_expressions(body, &mut |expr| rewrite(shader, id, expr)));
    }
}
