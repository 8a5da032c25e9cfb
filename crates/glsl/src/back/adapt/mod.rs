//! Extra rewrites of a lowered stage for the compilers of Metal, Direct3D and browsers, applied on demand.
//!
//! Each file is one rewrite, headed by the reason for it. No rewrite changes the stage's interface, and each stays within
//! the subset of GLSL that lowering produces.

mod define_angles_on_axes;
mod keep_signs_float;
mod make_barriers_uniform;
mod make_non_finite_dynamic;
mod multiply_out_powers;
mod remove_fall_through;
mod store_at_fixed_indices;
mod wrap_sines;

use grimoire_diagnostics::Sources;

use super::print::{Externals, print};
use super::translate::Translation;
use crate::check::analyse::Shader;
use crate::front::preprocess::{IncludePaths, Preprocessor};
use crate::front::version::Version;
use crate::interface::Stage;
use crate::ir::tree::{Function, FunctionId, Module};
use crate::lower::library::HelperLibrary;

/// A family of shader compilers that rejects or miscompiles plain lowered code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// Apple's Metal compiler.
    Metal,
    /// Both FXC and DXC.
    Direct3d,
}

/// A lowered stage's tree, kept so that it can be rewritten for a platform and printed again.
#[derive(Clone)]
pub struct Lowered {
    pub(crate) stage: Stage,
    pub(crate) version: Version,
    pub(crate) module: Module,
    pub(crate) entry: FunctionId,
    pub(crate) externals: Externals,
}

impl Lowered {
    pub(crate) fn new(shader: Shader, externals: Externals) -> Self {
        let Shader { stage, version, mut module, entry, .. } = shader;
        // Unreachable functions were never lowered, so their trees may be too deep to drop on a thread with a small stack.
        let mut is_reachable = vec![false; module.function_count()];
        for id in module.callees_first(entry) {
            is_reachable[id.0] = true;
        }
        for (id, is_reachable) in (0..).map(FunctionId).zip(is_reachable) {
            if !is_reachable {
                module[id].body.clear();
            }
        }
        Self { stage, version, module, entry, externals }
    }

    /// Rewrites the stage for `platform` and translates it again. An error is naga's message, and means a bug in this crate.
    pub fn adapt(&self, platform: Platform) -> Result<Translation, String> {
        let mut shader = self.with_portable_arithmetic();
        if platform == Platform::Direct3d {
            shader.rewrite(|shader, function, expr| {
                if shader.module[function].is_library {
                    expr
                } else {
                    keep_signs_float::rewrite(shader, expr)
                }
            });
            shader.edit(|shader, function, body| {
                store_at_fixed_indices::run(&mut shader.module, function, body)
            });
        }
        Self::new(shader, self.externals.clone()).translation()
    }

    /// Rewrites the stage for what WGSL lacks, and for Metal and Direct3D, to which a browser may hand it.
    pub(crate) fn adapt_to_browsers(&self) -> Result<Translation, String> {
        let mut shader = self.with_portable_arithmetic();
        shader.rewrite(|shader, function, expr| {
            if shader.module[function].is_library { expr } else { wrap_sines::rewrite(shader, expr) }
        });
        let mut externals = self.externals.clone();
        make_barriers_uniform::run(&mut shader.module, shader.entry, &mut externals);
        shader.edit(|shader, function, body| remove_fall_through::run(&mut shader.module, function, body));
        Self::new(shader, externals).translation()
    }

    fn with_portable_arithmetic(&self) -> Shader {
        let mut shader = self.resume();
        make_non_finite_dynamic::run(&mut shader);
        shader.rewrite(|shader, function, expr| {
            if shader.module[function].is_library {
                return expr;
            }
            let expr = define_angles_on_axes::rewrite(shader, expr);
            multiply_out_powers::rewrite(shader, expr)
        });
        shader
    }

    /// Applies `edit` to a copy of the stage. The edit must keep the interface, and stay within the subset of GLSL that
    /// lowering produces.
    pub(crate) fn edited(&self, edit: impl FnOnce(&mut Shader)) -> Result<(Self, Translation), String> {
        let mut shader = self.resume();
        edit(&mut shader);
        let edited = Self::new(shader, self.externals.clone());
        let translation = edited.translation()?;
        Ok((edited, translation))
    }

    /// A stage of the same kind whose entry point does nothing.
    pub(crate) fn emptied(&self) -> Self {
        let mut module = Module::default();
        let entry = module.add_function(Function {
            locals: Vec::new(),
            body: Vec::new(),
            ..self.module[self.entry].clone()
        });
        Self { module, entry, externals: Externals::default(), ..*self }
    }

    pub(crate) fn translation(&self) -> Result<Translation, String> {
        let printed = print(&self.module, self.stage, self.entry, &self.externals);
        Translation::new(self.stage, &printed.text).map_err(|naga_error| naga_error.detail)
    }

    /// Rebuilds a `Shader` for further rewriting. The user's tokens are gone, so the token ranges in the result are
    /// meaningless.
    pub(crate) fn resume(&self) -> Shader {
        let mut sources = Sources::default();
        let include_paths = IncludePaths::default();
        let mut preprocessor = Preprocessor::new(&mut sources, &include_paths);
        let library = HelperLibrary::load(&mut preprocessor);
        Shader {
            instrument: None,
            stage: self.stage,
            module: self.module.clone(),
            stream: preprocessor.stream,
            library,
            entry: self.entry,
            version: self.version,
            meta: Vec::new(),
        }
    }
}
