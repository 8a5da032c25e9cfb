//! What an editor needs: unsaved text, names in broken code, and diagnostics as data.

use grimoire::{LoadOptions, NameKind, Scene, Severity};

use crate::support::{GREEN, Project, draw, painting, pixels};

/// Each is a signature, its line, and the lines that use it.
fn outline(text: &str) -> Vec<String> {
    let project = Project::new().with("a.glsl", text);
    let describe = |name: grimoire::Name| {
        let uses: Vec<_> = name.uses.iter().map(|place| place.start[0]).collect();
        format!("{} at {}: {uses:?}", name.signature, name.declared.start[0])
    };
    Scene::names(project.path("a.glsl"), &LoadOptions::default()).into_iter().map(describe).collect()
}

#[test]
fn names_have_their_own_uses_through_overloads_constants_and_scopes() {
    let text = "struct Ray { float t; };\nconst float k = 2.;\nfloat f(float) { return k; }\n\
        float f(out Ray) { return 1.; }\nvoid main() { Ray k;\nf(k);\nf(1.); }";
    let right = [
        "struct Ray at 1: [4, 5]",
        "float k at 2: [3]",
        "float f(float) at 3: [7]",
        "float f(out Ray) at 4: [6]",
        "void main() at 5: []",
        "Ray k at 5: [6]",
    ];
    assert_eq!(outline(text), right);
}

#[test]
fn names_before_and_after_any_fault_are_found() {
    for fault in [
        "void g() { a = ; }",
        "void g() { if (a > 0.) {",
        "void g() { } }",
        "void g() { nothing(a.",
        "return;",
        "#include \"missing.glsl\"",
        "#ifndef UNCLOSED",
        "#pragam",
    ] {
        let closing = if fault.ends_with('.') { "; }" } else { "" };
        let found = outline(&format!(
            "float a;\n{fault}{closing}\nfloat b() {{\nreturn a; }}\nvoid main() {{ b(); }}"
        ));
        assert!(found[0].starts_with("float a at 1") && found[0].ends_with("4]"), "{fault}: {found:?}");
        assert!(found.contains(&"float b() at 3: [5]".into()), "{fault}: {found:?}");
    }
    assert_eq!(
        outline("void main() { float half_typed = 1.;\nhalf_typed++; sin(")[1],
        "float half_typed at 1: [2]"
    );
}

#[test]
fn unsaved_text_takes_the_place_of_a_file_or_of_none() {
    let project = Project::new().with("a.glsl", "broken");
    let unsaved = vec![
        (project.path("./a.glsl"), format!("#include \"new.glsl\"\n{}", painting("tint"))),
        (project.path("new.glsl"), "const vec3 tint = vec3(0, 1, 0);".into()),
    ];
    let options = LoadOptions { unsaved, ..LoadOptions::default() };
    let scene = Scene::load(project.path("a.glsl"), &options).unwrap();
    assert_eq!(pixels(&draw(&scene, [1, 1], 1).unwrap()), [GREEN]);
    let names = Scene::names(project.path("a.glsl"), &options);
    let tint = names.iter().find(|name| name.name == "tint").unwrap();
    assert_eq!(tint.kind, NameKind::Variable);
    assert!(tint.declared.file.ends_with("new.glsl") && tint.uses[0].file.ends_with("a.glsl"), "{tint:?}");
    assert_eq!(project.read("a.glsl"), b"broken");
}

#[test]
fn a_report_gives_its_diagnostics_as_data() {
    let project = Project::new().with("a.glsl", "void main() {\n  /* é */ gl_FragColor = vec4(iTme);\n}");
    let messages: Vec<_> = project.load("a.glsl").err().unwrap().diagnostics().collect();
    let [message] = &messages[..] else { panic!("{messages:?}") };
    let location = message.location.as_ref().unwrap();
    assert_eq!(message.severity, Severity::Error);
    assert_eq!(message.text, "`iTme` is not declared");
    assert_eq!(message.notes, ["did you mean `iTime`?"]);
    assert_eq!([location.start, location.end], [[2, 31], [2, 35]]);
}
