//! The names that a scene's shaders declare, for editors. Names are found even in shaders that have errors.

use std::path::Path;

use grimoire_diagnostics::Location;
use grimoire_glsl::ide::DeclarationKind;

use super::{LoadOptions, Loader, Scene};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    /// A local, a parameter, a global, a uniform or a varying.
    Variable,
    /// One overload of a function.
    Function,
    /// A struct.
    Type,
}

/// Something that a shader declares.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// The name as it is written.
    pub name: String,
    /// What the name stands for.
    pub kind: NameKind,
    /// The declaration in GLSL, such as `float box(vec3, vec3)`.
    pub signature: String,
    /// Where the name is declared.
    pub declared: Location,
    /// Where the name is used, in source order.
    pub uses: Vec<Location>,
}

impl Scene {
    /// The variables, functions and structs of a scene's shaders, whether or not the scene would load.
    ///
    /// A statement or a directive with an error is skipped, and so is a preprocessor branch that no pass
    /// takes.
    pub fn names(path: impl AsRef<Path>, options: &LoadOptions) -> Vec<Name> {
        let mut loader = Loader::new(path.as_ref(), &options.clone().into());
        let mut declarations = loader.symbol_index().declarations.raw;
        declarations.sort_by_key(|declaration| declaration.place);
        let mut names = Vec::new();
        for declaration in declarations {
            let Some(span) = declaration.place else { continue };
            let kind = match declaration.kind {
                DeclarationKind::Variable | DeclarationKind::Constant | DeclarationKind::Interface => {
                    NameKind::Variable
                }
                DeclarationKind::Function => NameKind::Function,
                DeclarationKind::Struct => NameKind::Type,
                DeclarationKind::Field | DeclarationKind::Macro | DeclarationKind::MacroParameter => continue,
            };
            names.push(Name {
                name: declaration.name,
                kind,
                signature: declaration.signature,
                declared: loader.sources().location(span),
                uses: declaration.uses.into_iter().map(|span| loader.sources().location(span)).collect(),
            });
        }
        names
    }
}
