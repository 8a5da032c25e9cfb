//! Reads and compiles one file under `cases`.

use std::fmt::Write;
use std::path::PathBuf;

use grimoire_glsl::diagnostics::Span;
use grimoire_glsl::interface::{Stage, Topology};
use grimoire_glsl::low_level::{IncludePaths, LinkOptions, PragmaRule, Unit, analyse, hide_uniformity, link};
use grimoire_glsl::naga::valid::{Capabilities, ValidationFlags, Validator};
use grimoire_glsl::{
    CompileOptions, CompiledStage, Language, Platform, Report, compile_compute, compile_fragment,
    compile_render, naga, on_large_stack,
};

use crate::{files_in, in_crate, stem_of};

const LANGUAGES: [Language; 5] =
    [Language::Glsl, Language::SpirV, Language::Msl, Language::Hlsl, Language::Wgsl];
const SHADERTOY_PRELUDE: &str =
    "uniform vec3 iResolution; uniform float iTime; uniform int iFrame; uniform sampler2D iChannel0;";
const SHADERTOY_MAIN: &str = "void main() { mainImage(gl_FragColor, gl_FragCoord.xy); }";

pub struct Case {
    pub name: String,
    pub path: PathBuf,
    stages: Vec<(Stage, String)>,
    options: CompileOptions,
    /// Compile through `low_level`, as a host with a pragma of its own and no vertex buffer.
    is_hosted: bool,
    hides_uniformity: bool,
    /// The case is for a rewrite that only WGSL gets.
    shows_wgsl: bool,
}

impl Case {
    pub fn all_in(folder: &str) -> Vec<Self> {
        let mut paths: Vec<_> = files_in(&in_crate("tests/cases").join(folder)).collect();
        paths.sort();
        paths.into_iter().filter_map(Self::read).collect()
    }

    /// `None` for a snapshot.
    fn read(path: PathBuf) -> Option<Self> {
        let text = std::fs::read_to_string(&path).unwrap();
        let stages = match path.extension()?.to_str()? {
            "frag" => vec![(Stage::Fragment, text.clone())],
            "comp" => vec![(Stage::Compute, text.clone())],
            "glsl" => {
                let (vertex, fragment) = text.split_at(text.find("// fragment\n").expect("a second stage"));
                // Blank lines give the fragment shader the line numbers that it has in the file.
                let fragment = "\n".repeat(vertex.lines().count()) + fragment;
                vec![(Stage::Vertex, vertex.into()), (Stage::Fragment, fragment)]
            }
            "snap" | "new" => return None,
            _ => panic!("{} is not a kind of case", path.display()),
        };
        let name = stem_of(&path);
        let mut case = Self {
            name,
            path,
            stages,
            options: CompileOptions::default(),
            is_hosted: false,
            hides_uniformity: false,
            shows_wgsl: false,
        };
        if text.contains("mainImage") {
            case.options.prelude = Some(SHADERTOY_PRELUDE.into());
            case.options.default_fragment_main = Some(SHADERTOY_MAIN.into());
        }
        for option in text.lines().filter_map(|line| line.strip_prefix("// with: ")) {
            match option {
                "depth" => case.options.has_depth = true,
                "includes" => case.options.include_folders.push(in_crate("tests/include")),
                "metal" => case.options.platform = Some(Platform::Metal),
                "direct3d" => case.options.platform = Some(Platform::Direct3d),
                "wgsl" => case.shows_wgsl = true,
                "host" => case.is_hosted = true,
                "hidden-uniformity" => case.hides_uniformity = true,
                _ => panic!("{} has the unknown option `{option}`", case.name),
            }
        }
        Some(case)
    }

    /// The stages, which are none after an error, and the errors and warnings.
    fn compile(&self) -> (Vec<CompiledStage>, Report) {
        let options = &self.options;
        let compiled = match &self.stages[..] {
            [(Stage::Compute, text)] => {
                compile_compute(text, options).map(|program| (vec![program.compute], program.warnings))
            }
            stages => {
                let program = match stages {
                    [(_, vertex), (_, fragment)] => compile_render(vertex, fragment, options),
                    _ => compile_fragment(&stages[0].1, options),
                };
                program.map(|program| (vec![program.vertex, program.fragment], program.warnings))
            }
        };
        compiled.unwrap_or_else(|errors| (Vec::new(), errors))
    }

    /// Returns the last stage, after checking that there is nothing to report and that every stage can be written.
    pub fn compile_and_write(&self) -> CompiledStage {
        let (mut stages, report) = self.compile();
        assert!(report.is_empty(), "{report}");
        for stage in &stages {
            for language in LANGUAGES {
                let written = stage.write(language).unwrap_or_else(|error| panic!("{language:?}: {error}"));
                assert!(!written.is_empty(), "{language:?}");
            }
        }
        stages.pop().unwrap()
    }

    /// The last stage's lowered GLSL. Rewrites that come after that text show only in the module, so they give its WGSL.
    pub fn lowered_code(&self) -> String {
        let mut stage = self.compile_and_write();
        if self.hides_uniformity {
            hide_uniformity(&mut stage.module);
        } else if self.options.platform.is_none() {
            let language = if self.shows_wgsl { Language::Wgsl } else { Language::Glsl };
            return String::from_utf8(stage.write(language).unwrap()).unwrap();
        }
        let info =
            Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&stage.module).unwrap();
        naga::back::wgsl::write_string(&stage.module, &info, naga::back::wgsl::WriterFlags::empty()).unwrap()
    }

    pub fn report(&self) -> Report {
        if !self.is_hosted {
            return self.compile().1;
        }
        let rule = PragmaRule {
            namespaces: vec!["host".into()],
            verb: Some("import".into()),
            parameters: vec!["name".into()],
            template: "float {name}();".into(),
        };
        let mut report = Report::default();
        let Report { sources, diagnostics } = &mut report;
        on_large_stack(|| {
            let mut shaders = Vec::new();
            for (stage, text) in &self.stages {
                let unit = Unit::new(*stage, self.options.version, vec![sources.add("shader".into(), text)]);
                let unit = Unit { pragma_rules: vec![rule.clone()], ..unit };
                shaders.push(analyse(&unit, &IncludePaths::default(), sources, diagnostics)?);
            }
            link(shaders, &plain_setup(), sources, diagnostics)
        });
        report
    }
}

pub fn plain_setup() -> LinkOptions {
    LinkOptions {
        offset_samplers: Vec::new(),
        topology: Topology::Triangles,
        attributes: &[],
        colour_targets: 1,
        has_depth: false,
        follows_view: false,
        lone_stage: None,
        memory: Vec::new(),
        marks_nan: false,
    }
}

/// Each diagnostic's severity, code and message, with its places and notes below.
pub fn describe(report: &Report) -> String {
    let place = |span: Span| {
        let [line, column] = report.sources.position(span.file, span.start as usize);
        format!("{line}:{column} `{}`", report.sources.snippet(span))
    };
    let mut text = String::new();
    for found in report.diagnostics.iter() {
        let severity = if found.is_error() { "error" } else { "warning" };
        _ = writeln!(text, "{severity}[{}]: {}", found.code, found.message);
        if let Some(span) = found.span {
            _ = writeln!(text, "  at {}", place(span));
        }
        for (span, label) in &found.labels {
            _ = writeln!(text, "  label at {}: {label}", place(*span));
        }
        for note in &found.notes {
            _ = writeln!(text, "  note: {note}");
        }
    }
    text
}
