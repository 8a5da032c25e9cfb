//! What the README and the public functions promise, beyond what a single file can show.

use grimoire_glsl::instrument::{Instrument, Line, ProbeBuffer, ProbeUniform};
use grimoire_glsl::interface::{ResourceKind, Stage};
use grimoire_glsl::low_level::{CommentKind, IncludePaths, Unit, analyse, comments, link};
use grimoire_glsl::{
    CompileOptions, Language, Report, ShaderSource, code, compile_compute, compile_fragment, compile_render,
};

use crate::case::plain_setup;
use crate::in_crate;

macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[(&str, fn())] = &[$((stringify!($name), $name)),*];
    };
}

tests! {
    vertices_are_drawn_as_they_are,
    stages_never_share_a_binding,
    defines_reach_the_prelude_and_the_source,
    errors_of_both_stages_name_their_sources,
    a_missing_file_is_an_error,
    an_unwrapped_error_shows_only_its_message,
    a_missing_include_is_about_the_folder_that_has_it,
    deep_nesting_needs_no_large_stack_from_the_caller,
    probe_bindings_are_told_from_the_users,
    comments_are_found_as_the_lexer_finds_them,
}

fn vertices_are_drawn_as_they_are() {
    let vertex = "layout(location = 0) in ivec2 cell; in vec3 position; flat out int id;
        void main() { id = cell.x + gl_VertexID; gl_Position = vec4(position, 1); }";
    let fragment = "flat in int id; void main() { gl_FragColor = vec4(id); }";
    let interface = compile_render(vertex, fragment, &CompileOptions::default()).unwrap().vertex.interface;
    let attributes = interface.inputs.iter().filter_map(|input| Some((&*input.label.name, input.location?)));
    assert_eq!(attributes.collect::<Vec<_>>(), [("cell", 0), ("position", 1)]);
    assert!(interface.resources.is_empty(), "linking added a uniform");
}

fn stages_never_share_a_binding() {
    let options = CompileOptions {
        prelude: Some("uniform vec2 uv; uniform sampler2D picture;".into()),
        ..CompileOptions::default()
    };
    let [vertex, fragment] = ["gl_Position", "gl_FragColor"]
        .map(|output| format!("void main() {{ {output} = texture(picture, uv); }}"));
    let program = compile_render(&vertex, &fragment, &options).unwrap();
    let resources = program.fragment.interface.resources.iter().chain(&program.vertex.interface.resources);
    assert_eq!(resources.map(|resource| resource.provenance.binding).collect::<Vec<_>>(), [0, 1, 2, 3, 4, 5]);
}

fn defines_reach_the_prelude_and_the_source() {
    let options = CompileOptions {
        defines: vec![("SIDE".into(), "4".into())],
        prelude: Some("const int AREA = SIDE * SIDE;".into()),
        ..CompileOptions::default()
    };
    let source = "layout(local_size_x = AREA, local_size_y = SIDE) in; void main() {}";
    assert_eq!(
        compile_compute(source, &options).unwrap().compute.interface.workgroup.unwrap().size,
        [16, 4, 1]
    );
}

fn errors_of_both_stages_name_their_sources() {
    let [vertex, fragment] =
        ["sky.vert", "sky.frag"].map(|name| ShaderSource::Text { name, text: "void main() { x; }" });
    let text = compile_render(vertex, fragment, &CompileOptions::default()).unwrap_err().to_string();
    assert!(text.contains("sky.vert:1:15") && text.contains("sky.frag:1:15"), "{text}");
}

fn a_missing_file_is_an_error() {
    let report =
        compile_fragment(in_crate("tests/missing.frag").as_path(), &CompileOptions::default()).unwrap_err();
    assert_eq!(report.diagnostics.iter().next().unwrap().code, code::UNREADABLE_FILE);
}

fn a_missing_include_is_about_the_folder_that_has_it() {
    let path = in_crate("tests/include/asks-for-a-case.frag");
    let report = compile_fragment(path.as_path(), &CompileOptions::default()).unwrap_err();
    let error = report.diagnostics.iter().next().unwrap();
    assert_eq!((error.code, error.subject()), (code::INCLUDE_NOT_FOUND, in_crate("tests").to_str()));
    let options = CompileOptions { include_folders: vec![in_crate("tests")], ..CompileOptions::default() };
    compile_fragment(path.as_path(), &options).unwrap();
}

fn deep_nesting_needs_no_large_stack_from_the_caller() {
    let source = format!("void main() {{ {} gl_FragColor++; }}", "if (gl_FragCoord.x > 0.)".repeat(100));
    let source = format!("{source} float sum(float x) {{ return x{}; }}", " + x".repeat(8000));
    let compile = move || {
        compile_fragment(&source, &CompileOptions::default())
            .unwrap()
            .fragment
            .write(Language::SpirV)
            .unwrap()
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(compile).unwrap().join().unwrap();
}

fn probe_bindings_are_told_from_the_users() {
    let text = "layout(local_size_x = 1) in; buffer trace { uint n; }; uniform uint frame; void main() { n = frame; }";
    let Report { mut sources, mut diagnostics } = Report::default();
    let file = sources.add("shader".into(), text);
    let watch = Instrument::Watch { lines: vec![Line { file, number: 1 }], limit: 1, paints: true };
    for (instrument, image) in [(watch, ProbeBuffer::Canvas), (Instrument::Counts, ProbeBuffer::Heat)] {
        let unit = Unit {
            instrument: Some(instrument),
            ..Unit::new(Stage::Compute, CompileOptions::default().version, vec![file])
        };
        let shader = analyse(&unit, &IncludePaths::default(), &mut sources, &mut diagnostics).unwrap();
        let linked = link(vec![shader], &plain_setup(), &sources, &mut diagnostics).unwrap();
        let stage = &linked.stages[0];

        assert_eq!(stage.interface.memory().count(), 3);
        assert_eq!(stage.probe_buffers().count(), 2);
        for (buffer, resource) in stage.probe_buffers() {
            let is_image = matches!(resource.kind, ResourceKind::Image(_));
            assert_eq!(buffer, if is_image { image } else { ProbeBuffer::Trace });
        }
        let names = stage.interface.constants().map(|uniform| uniform.name.as_str());
        assert_eq!(names.filter(|name| ProbeUniform::named(name).is_none()).collect::<Vec<_>>(), ["frame"]);
    }
}

fn comments_are_found_as_the_lexer_finds_them() {
    let text = "a / b /* é // */ c // x \\\n y /* \r\n#include \"d//e\" /**/ /*/ open";
    let found: Vec<_> = comments(text).collect();
    let whole: Vec<_> = found.iter().map(|comment| &text[comment.bytes.clone()]).collect();
    assert_eq!(whole, ["/* é // */", "// x \\\n y /* ", "/**/", "/*/ open"]);
    let inside: Vec<_> = found.iter().map(|comment| &text[comment.inside.clone()]).collect();
    assert_eq!(inside, [" é // ", " x \\\n y /* ", "", "/ open"]);
    assert_eq!(found.iter().position(|comment| comment.kind == CommentKind::Line), Some(1));
    assert_eq!(found.iter().position(|comment| comment.is_unclosed()), Some(3));
}

fn an_unwrapped_error_shows_only_its_message() {
    let report = compile_fragment("void main() { oops; }", &CompileOptions::default()).unwrap_err();
    assert_eq!(format!("{report:?}"), report.to_string());
}
