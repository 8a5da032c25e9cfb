//! Finds presets: the bundled presets, a project's own, and presets that are named by path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use grimoire_diagnostics::{Diagnostic, ReadError, Sources, Span, did_you_mean, list_of, resolve_path};

use super::{Clues, Dialect, MacroName, MainKind, Strength, discover};
use crate::scene::code;

const PROJECT_FILE: &str = "glslint.toml";

/// The bundled presets, in detection order. The first is the default.
pub(super) static BUNDLED: LazyLock<[Arc<Dialect>; 14]> = LazyLock::new(|| {
    [
        include_str!("grimoire/preset.toml"),
        include_str!("maplibre/preset.toml"),
        include_str!("bookofshaders/preset.toml"),
        include_str!("glslsandbox/preset.toml"),
        include_str!("shadertoy/preset.toml"),
        include_str!("vertexshaderart/preset.toml"),
        include_str!("vscode/preset.toml"),
        include_str!("isf/preset.toml"),
        include_str!("gl-transitions/preset.toml"),
        include_str!("bonzomatic/preset.toml"),
        include_str!("p5/preset.toml"),
        include_str!("processing/preset.toml"),
        include_str!("ghostty/preset.toml"),
        include_str!("twigl/preset.toml"),
    ]
    .map(|text| Arc::new(toml::from_str(text).expect("the bundled presets are valid")))
});

type Found<T> = Result<T, Diagnostic>;

/// The `grimoire` dialect, which applies when no other dialect does.
pub fn standard() -> &'static Arc<Dialect> {
    &BUNDLED[0]
}

pub fn bundled(name: &str) -> Option<&'static Arc<Dialect>> {
    BUNDLED.iter().find(|dialect| dialect.name.eq_ignore_ascii_case(name))
}

/// A cache of the presets that one load has read.
#[derive(Default)]
pub struct Presets {
    by_path: HashMap<PathBuf, Found<Arc<Dialect>>>,
    by_folder: HashMap<PathBuf, Option<PathBuf>>,
}

fn read(path: &Path, named_at: Option<Span>, sources: &mut Sources) -> Found<Arc<Dialect>> {
    let unreadable = |cause: ReadError| {
        Diagnostic::error(cause.code(), format!("cannot read `{}`: {cause}", path.display())).at(named_at)
    };
    let file = sources.read(path).map_err(unreadable)?;
    let text = &sources[file].text;
    let mut dialect: Dialect = toml::from_str(text).map_err(|error| {
        let bytes = error.span().unwrap_or(0..0);
        let span = Span::new(file, text.floor_char_boundary(bytes.start)..text.ceil_char_boundary(bytes.end));
        // serde lists the unknown name and then the known ones, each between backticks.
        let mut names = error.message().split('`').skip(1).step_by(2);
        let hint = match names.next() {
            Some(unknown) if error.message().starts_with("unknown") => did_you_mean(unknown, names),
            _ => None,
        };
        Diagnostic::error(
            code::INVALID_PRESET,
            format!("this preset is not valid: {}", error.message().replace("field", "key")),
        )
        .at(span)
        .hint(hint)
    })?;
    dialect.file_name = Some(sources[file].name.clone());
    if dialect.discover_defines {
        let project = Path::new(".").join(path.parent().unwrap_or(path));
        let find = || Vec::from_iter(discover::injected_macros(&project)).join("\n");
        let names = sources.remember(&path.with_added_extension("macros"), find);
        dialect.defines.extend(names.lines().filter_map(|name| MacroName::try_from(name.to_owned()).ok()));
    }
    Ok(Arc::new(dialect))
}

impl Presets {
    fn at(&mut self, path: &Path, named_at: Option<Span>, sources: &mut Sources) -> Found<Arc<Dialect>> {
        self.by_path.entry(path.into()).or_insert_with(|| read(path, named_at, sources)).clone()
    }

    /// The preset in the nearest `glslint.toml`, in a folder or above that folder.
    pub fn of_project(&mut self, folder: &Path, sources: &mut Sources) -> Found<Option<Arc<Dialect>>> {
        let find = || {
            let beside = folder.join(PROJECT_FILE);
            let above = sources.real_folder(folder)?;
            let above = above.ancestors().skip(1).map(|folder| folder.join(PROJECT_FILE));
            if sources.exists(&beside) {
                Some(beside)
            } else {
                above.into_iter().find(|path| sources.allows(path) && sources.finds(path))
            }
        };
        let path = self.by_folder.entry(folder.into()).or_insert_with(find).clone();
        path.map(|path| self.at(&path, None, sources)).transpose()
    }

    /// Resolves a stated dialect. A path is relative to `base`. A name is that of the project preset around the
    /// `shaders` folder, or of a bundled preset.
    pub fn named(
        &mut self,
        name: &str,
        span: Option<Span>,
        base: &Path,
        shaders: Option<&Path>,
        sources: &mut Sources,
    ) -> Found<Arc<Dialect>> {
        if name.contains(['/', '\\']) || name.to_lowercase().ends_with(".toml") {
            return self.at(&resolve_path(base, name), span, sources);
        }
        let project = shaders.map_or(Ok(None), |folder| self.of_project(folder, sources))?;
        let known = project.iter().chain(&*BUNDLED);
        known.clone().find(|dialect| dialect.name.eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
            let names = known.map(|dialect| dialect.name.as_str());
            let hint = did_you_mean(name, names.clone()).unwrap_or_else(|| {
                format!("there are {}, or give a preset's path", list_of(names, "and")).into()
            });
            Diagnostic::error(code::UNKNOWN_DIALECT, format!("there is no dialect named `{name}`"))
                .at(span)
                .note(hint)
        })
    }

    /// The files in a shader's folder that the project's preset or a bundled preset looks for during detection.
    pub fn siblings(project: Option<&Arc<Dialect>>, folder: &Path, sources: &mut Sources) -> Vec<String> {
        let names = project.into_iter().chain(&*BUNDLED).flat_map(|dialect| &dialect.detect.sibling_files);
        names.filter(|name| sources.finds(&resolve_path(folder, name))).cloned().collect()
    }

    pub fn detect_bundled(clues: &Clues) -> Arc<Dialect> {
        BUNDLED.iter().find(|dialect| dialect.is_detected(clues)).unwrap_or(standard()).clone()
    }

    /// The bundled dialect that can draw a model with a fragment shader alone.
    pub fn for_models() -> Arc<Dialect> {
        BUNDLED
            .iter()
            .find(|dialect| dialect.own_main(MainKind::Model).is_some())
            .unwrap_or(standard())
            .clone()
    }

    /// The bundled dialects that may suit a shader better than the detected dialect, strong candidates first.
    pub fn candidates(detected: &Dialect, clues: &Clues) -> Vec<(Arc<Dialect>, Strength)> {
        let candidate = |dialect: &Arc<Dialect>| {
            let runtime = dialect.grimoire.as_ref()?;
            Some((
                dialect.clone(),
                runtime.candidate_rules.as_ref()?.strength(&detected.name, runtime, clues)?,
            ))
        };
        let mut candidates: Vec<_> = BUNDLED.iter().filter_map(candidate).collect();
        candidates.sort_by_key(|(_, strength)| *strength != Strength::Strong);
        candidates
    }
}
