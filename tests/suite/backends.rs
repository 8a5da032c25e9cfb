//! The cases on a second backend, and under Vulkan's validation layers.

use std::path::{Path, PathBuf};

use crate::support::{GREEN, Project, Run, entries};

fn faults(
    kinds: &[&str],
    options: &str,
    environment: &[(&str, &str)],
    is_excused: impl Fn(&Path, &str) -> bool,
) -> Vec<String> {
    let project = Project::new();
    let fault = |path: PathBuf| {
        let mut command = project.command(&format!("render --size 64x36 --frames 4 -o a.png {options}"));
        command.arg(path.canonicalize().unwrap()).envs(environment.iter().copied());
        let run = Run::of(command);
        let is_green = run.status == 0 && project.png("a.png").pixels().all(|pixel| pixel.0[..3] == GREEN);
        let is_clean = !(run.stdout.clone() + &run.stderr).contains("Validation");
        (!(is_clean && (is_green || is_excused(&path, &run.stderr))))
            .then(|| format!("{}: {}{}", path.display(), run.stdout, run.stderr))
    };
    kinds.iter().flat_map(|kind| entries(format!("tests/cases/{kind}"))).filter_map(fault).collect()
}

#[test]
fn the_cases_are_green_on_opengl_or_warn_of_what_it_lacks() {
    let faults = faults(&["glsl", "scenes", "shadertoy"], "--backend gl", &[], |_, said| {
        said.contains("warning: this adapter cannot")
    });
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_scene_cases_are_clean_under_the_validation_layers() {
    let layers = [("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")];
    let mut command = Project::new().command("adapters");
    command.current_dir(".").envs(layers).env("VK_LOADER_DEBUG", "layer");
    assert!(Run::of(command).stderr.contains("VkLayer_khronos_validation"), "the layers are not installed");
    let faults = faults(&["scenes", "shadertoy"], "--backend vulkan --msaa 4", &layers, |_, _| false);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
