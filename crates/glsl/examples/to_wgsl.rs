//! Compiles a shader in Shadertoy's style to a naga module, and prints the module's WGSL and its interface.
//!
//! Pass the path of a fragment shader to compile that file instead of the built-in text.

use std::path::PathBuf;
use std::process::ExitCode;

use grimoire_glsl::interface::{Interface, ResourceKind};
use grimoire_glsl::{CompileOptions, Language, ShaderSource, compile_fragment};

const SHADER: &str = "
#define TAU 6.2831853

void mainImage(out vec4 colour, vec2 pixel) {
    vec2 uv = pixel / iResolution.xy;
    colour = texture(iChannel0, uv + 0.01 * sin(TAU * uv.yx + iTime));
}";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).map(PathBuf::from);
    let source = path.as_deref().map_or(SHADER.into(), ShaderSource::File);
    let options = CompileOptions {
        prelude: Some("uniform vec3 iResolution; uniform float iTime; uniform sampler2D iChannel0;".into()),
        default_fragment_main: Some("void main() { mainImage(gl_FragColor, gl_FragCoord.xy); }".into()),
        ..CompileOptions::default()
    };
    let program = compile_fragment(source, &options)?;
    if !program.warnings.is_empty() {
        eprintln!("{}", program.warnings);
    }

    let fragment = &program.fragment;
    println!("{}", String::from_utf8(fragment.write(Language::Wgsl)?)?);
    println!("// The naga module has {} functions.", fragment.module.functions.len());
    print_bindings(&fragment.interface);
    Ok(())
}

fn print_bindings(interface: &Interface) {
    for resource in &interface.resources {
        let kind = match &resource.kind {
            ResourceKind::ConstantBuffer { layout } => {
                format!("uniform buffer of {} bytes", layout.size_bytes)
            }
            ResourceKind::Texture(_) => "texture".into(),
            ResourceKind::Sampler => "sampler".into(),
            ResourceKind::Storage(_) | ResourceKind::Image(_) => "storage buffer".into(),
        };
        println!("// Binding {}: {kind} for `{}`", resource.provenance.binding, resource.provenance.name);
    }
    for uniform in interface.constants() {
        println!(
            "// Uniform `{}`: {} bytes at offset {}",
            uniform.name,
            uniform.ty.size(),
            uniform.offset_bytes
        );
    }
}
