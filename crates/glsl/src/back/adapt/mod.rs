//! Rewrites a lowered stage for one platform's compiler, when that platform asks for it.
//!
//! Each file is one rewrite, headed by the reason for it. None changes the stage's interface, and what each
//! leaves is still in the subset that lowering made.

mod define_angles_on_axes;
mod keep_signs_float;
mod multiply_out_powers;
mod store_at_fixed_indices;
mod veil_non_finite;

use grimoire_diagnostics::Sources;

use super::print::{Externals, print};
use super::translate::Translation;
use crate::check::analyse::Shader;
use crate::front::preprocess::{IncludePaths, Preprocessor};
use crate::front::version::Version;
use crate::interface::Stage;
use crate::ir::tree::{FunctionId, Module};
use crate::lower::library::Library;

/// A family of compilers that does not take plain lowered code, or computes something else from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Metal,
    /// Both FXC and DXC.
    Direct3d,
}

/// What is kept of a stage, so that it can be printed again.
pub struct Lowered {
    stage: Stage,
    version: Version,
    module: Module,
    entry: FunctionId,
    externals: Externals,
}

impl Lowered {
    pub(crate) fn new(shader: Shader, externals: Externals) -> Self {
        let Shader { stage, version, mut module, entry, .. } = shader;
        // Code that cannot run was never lowered, so it may be too deep to drop on a thread with a small stack.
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

    /// An error is naga's, and our bug.
    pub fn adapt(&self, platform: Platform) -> Result<Translation, String> {
        let mut shader = self.resume();
        veil_non_finite::run(&mut shader);
        shader.rewrite(|shader, function, expr| {
            if shader.module[function].is_library {
                return expr;
            }
            let expr = define_angles_on_axes::rewrite(shader, expr);
            let expr = multiply_out_powers::rewrite(shader, expr);
            match platform {
                Platform::Metal => expr,
                Platform::Direct3d => keep_signs_float::rewrite(shader, expr),
            }
        });
        if platform == Platform::Direct3d {
            shader.edit(|shader, function, body| {
                store_at_fixed_indices::run(&mut shader.module, function, body)
            });
        }
        self.translate(&shader)
    }

    /// The edit must leave the interface as it is, and write in the subset that lowering made.
    pub(crate) fn edited(&self, edit: impl FnOnce(&mut Shader)) -> Result<(Self, Translation), String> {
        let mut shader = self.resume();
        edit(&mut shader);
        let translation = self.translate(&shader)?;
        Ok((Self::new(shader, self.externals.clone()), translation))
    }

    fn translate(&self, shader: &Shader) -> Result<Translation, String> {
        let printed = print(shader, &self.externals);
        Translation::new(self.stage, &printed.text).map_err(|refusal| refusal.detail)
    }

    /// The user's tokens are gone, so places in the result mean nothing.
    fn resume(&self) -> Shader {
        let mut sources = Sources::default();
        let include_paths = IncludePaths::default();
        let mut preprocessor = Preprocessor::new(&mut sources, &include_paths);
        let library = Library::load(&mut preprocessor);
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
