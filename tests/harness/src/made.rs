//! Scenes of any size. Each is written into a folder.

use std::fmt::Write;
use std::path::Path;

pub const MAIN: &str = "void main() { gl_FragColor = texelFetch(before, ivec2(0), 0) + iTime; }";

fn function(number: usize) -> String {
    let inner = if number.is_multiple_of(50) { "p.x".into() } else { format!("f{}(p.yzx)", number - 1) };
    format!(
        "float f{number}(vec3 p) {{ for (int i = 0; i < 4; i++) p = abs(p) / dot(p, p) - 0.5; return {inner} + length(p); }}\n"
    )
}

fn calls(count: usize) -> String {
    let statements: String = (0..count / 50)
        .map(|chain| format!("gl_FragColor += f{}(gl_FragCoord.xyz);", 50 * chain + 49))
        .collect();
    format!("void main() {{ {statements} }}")
}

pub fn write_functions(folder: &Path, functions: usize) {
    std::fs::write(
        folder.join("a.frag"),
        (0..functions).map(function).collect::<String>() + &calls(functions),
    )
    .unwrap();
    std::fs::write(folder.join("grim.toml"), "[[pass]]\nfragment = 'a.frag'").unwrap();
}

/// They are all in one function.
pub fn write_statements(folder: &Path, statements: usize) {
    write_functions(folder, 0);
    let statement = |number: usize| match number % 4 {
        0 => format!("float a{number} = sin(v.x * {number}.5);\n"),
        1 => format!("v += vec3(a{}, v.zx) * 0.5;\n", number - 1),
        2 => format!("if (v.y > {number}.0) v = v.zxy;\n"),
        _ => format!("v.z = max(v.z, dot(v, vec3({number}, 1, 2)));\n"),
    };
    let body: String = (0..statements).map(statement).collect();
    let main = format!("void main() {{ vec3 v = gl_FragCoord.xyz; {body} gl_FragColor = v.xyzz; }}");
    std::fs::write(folder.join("a.frag"), main).unwrap();
}

pub fn write_includes(folder: &Path, files: usize) {
    write_functions(folder, 0);
    let mut main = String::new();
    for number in 0..files {
        std::fs::write(
            folder.join(format!("{number}.glsl")),
            format!("#include \"{}.glsl\"\n{}", number / 2, function(number)),
        )
        .unwrap();
        writeln!(main, "#include \"{number}.glsl\"").unwrap();
    }
    std::fs::write(folder.join("a.frag"), main + &calls(files)).unwrap();
}

/// Each reads the one before, so none can be left out. They share one program, which leaves the plan to be timed.
pub fn write_passes(folder: &Path, passes: usize) {
    let mut toml = String::from("[b0]\n");
    for number in 1..passes {
        writeln!(
            toml,
            "[b{number}]\n[[pass]]\nfragment = 'a.frag'\nbuffer = 'b{number}'\nbefore = 'b{}'",
            number - 1
        )
        .unwrap();
    }
    std::fs::write(
        folder.join("grim.toml"),
        format!("{toml}[[pass]]\nfragment = 'a.frag'\nbefore = 'b{}'", passes - 1),
    )
    .unwrap();
    std::fs::write(folder.join("a.frag"), MAIN).unwrap();
}

/// Each macro is two of the one before.
pub fn write_macro_bomb(folder: &Path, macros: usize) {
    write_functions(folder, 0);
    let defines: String =
        (0..macros).map(|number| format!("#define M{} M{number} M{number}\n", number + 1)).collect();
    std::fs::write(folder.join("a.frag"), format!("{defines}M{macros}")).unwrap();
}
