//! The commands that look at a scene without drawing it.

use std::cell::LazyCell;
use std::io::Write;
use std::path::Path;

use grimoire_diagnostics::{Diagnostic, Message, Report, Severity};
use grimoire_glsl::interface::Stage;
use grimoire_glsl::{Language, meta, on_large_stack};
use grimoire_media::files::{Protection, create_folder, write_whole};
use serde_json::json;

use super::arguments::{Check, Emit, Inspect};
use super::console::{exit_for_wrong_usage, say, say_bytes, say_json, tell};
use super::graph::Graph;
use super::permissions::{list, needs_of_take, refusals, with_remembered};
use super::table::table;
use super::{Outcome, emitted, load};
use crate::app::advice::with_advice;
use crate::app::take::is_take;
use crate::build::{LoadOptions, Need, Scene, about_file, scene_of};

/// The result of checking one file.
#[derive(Clone)]
struct Findings {
    report: Report,
    needs: Vec<Need>,
}

fn findings_of_scene(path: &Path, options: &LoadOptions) -> Findings {
    let options = with_remembered(path, options.clone());
    let load = || {
        if is_take(path) {
            return Ok(Findings { report: Report::default(), needs: needs_of_take(path, options)? });
        }
        let scene = Scene::load(path, &options)?;
        scene.translate(Language::SpirV)?;
        Ok(Findings { report: scene.warnings().clone(), needs: scene.needs().into_iter().cloned().collect() })
    };
    load().unwrap_or_else(|report: crate::Error| Findings { report: *report, needs: Vec::new() })
}

/// Checks a file. A shader that belongs to a scene is checked within that scene.
fn findings_of_file(path: &Path, options: &LoadOptions) -> Findings {
    let alone = LazyCell::new(|| findings_of_scene(path, options));
    let Some(owner) = scene_of(path, options, || !alone.report.has_errors()) else { return alone.clone() };
    let Findings { report, needs } = findings_of_scene(&owner, options);
    Findings { report: about_file(report, &owner, path, options), needs }
}

pub fn check(arguments: Check) -> Outcome {
    let options = LoadOptions { is_only_looking: true, lists_needs: true, ..arguments.load.into() };
    let mut failures = 0;
    let mut found = Vec::new();
    for path in &arguments.scenes {
        let Findings { report, needs } = findings_of_file(path, &options);
        failures += usize::from(report.has_errors());
        if arguments.json {
            found.extend(with_advice(&report).diagnostics().map(|message| to_json(&message, path)));
            let warnings = report.with(refusals(&needs, path).into_iter().map(Diagnostic::into_warning));
            found.extend(warnings.diagnostics().map(|message| to_json(&message, path)));
            continue;
        }
        tell(&report);
        if !report.has_errors() {
            say(format_args!("{}: ok", path.display()));
        }
        list(&needs, path);
    }
    if arguments.json {
        say_json(&found);
    }
    match failures {
        0 => Ok(()),
        _ if arguments.json || arguments.scenes.len() == 1 => Err(Report::default().into()),
        _ => Err(Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            format!("{failures} of {} failed", arguments.scenes.len()),
        )
        .into()),
    }
}

/// A message with no location is attributed to the scene's file.
fn to_json(message: &Message, scene: &Path) -> serde_json::Value {
    let location = message.location.as_ref();
    json!({
        "severity": if message.severity == Severity::Error { "error" } else { "warning" },
        "code": message.code.name(),
        "file": location.map_or(scene.display().to_string(), |location| location.file.clone()),
        "line": location.map(|location| location.start[0]),
        "column": location.map(|location| location.start[1]),
        "end_line": location.map(|location| location.end[0]),
        "end_column": location.map(|location| location.end[1]),
        "message": message.text,
        "notes": message.notes,
    })
}

pub fn inspect(arguments: Inspect) -> Outcome {
    let Inspect { scene: path, emit, json, pass, stage, out, overwrite, load: options } = arguments;
    let scene = load(&path, &LoadOptions { is_only_looking: true, ..options.into() })?;
    let is_wanted = |number, own_stage| {
        pass.is_none_or(|wanted| wanted == number) && stage.is_none_or(|wanted| wanted == own_stage)
    };
    let stages: Vec<_> =
        scene.stages().filter(|(node, compiled)| is_wanted(node.number, compiled.interface.stage)).collect();
    if stages.is_empty() {
        return Err(Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            "the scene runs no such pass or stage",
        )
        .into());
    }
    let (language, extension) = match emit {
        Emit::Glsl => (Language::Glsl, "glsl"),
        Emit::Wgsl => (Language::Wgsl, "wgsl"),
        Emit::Spirv => (Language::SpirV, "spv"),
        Emit::Msl => (Language::Msl, "metal"),
        Emit::Hlsl => (Language::Hlsl, "hlsl"),
        _ if out.is_some() => exit_for_wrong_usage(Diagnostic::error(
            grimoire_diagnostics::code::TODO,
            "`--out` is for code, with one file for each stage",
        )),
        Emit::Interface => {
            let mut passes = scene.interface();
            for pass in passes.iter_mut() {
                pass.stages.retain(|program| is_wanted(pass.number, program.interface.stage))
            }
            passes.retain(|pass| !pass.stages.is_empty());
            return print(json, &passes, || passes.iter().map(table).collect::<Vec<_>>().join("\n\n"));
        }
        Emit::Meta => {
            let entries: Vec<_> = scene
                .metadata()
                .filter(|entry| stages.iter().any(|(_, stage)| stage.meta.contains(entry)))
                .cloned()
                .collect();
            let real_path = std::path::absolute(&path).unwrap_or(path);
            return print(json, &entries, || {
                meta::to_xml(&real_path.file_stem().unwrap_or_default().to_string_lossy(), &entries)
            });
        }
        Emit::Graph => return print(json, &Graph::new(&scene), || Graph::new(&scene).to_dot()),
    };
    if stages.len() > 1 && language == Language::SpirV && !json && out.is_none() {
        let error = Diagnostic::error(grimoire_diagnostics::code::TODO, "a SPIR-V file holds one stage");
        return Err(error
            .note("choose it with `--pass` and `--stage`, or write them all with `--out DIR`")
            .into());
    }
    let file_of = |folder: &Path, number: usize, stage: Stage| {
        folder.join(format!("pass-{number}.{}.{extension}", stage.name()))
    };
    if let Some(folder) = &out {
        create_folder(folder)?;
        let protection = Protection::new(scene.input_files(), overwrite);
        for (node, compiled) in &stages {
            protection.check_unnamed(
                &file_of(folder, node.number, compiled.interface.stage),
                emitted::is_unedited,
            )?;
        }
    }
    let mut listed = Vec::new();
    for &(node, compiled) in &stages {
        let bytes = on_large_stack(|| scene.translate_stage(node, compiled, language))?;
        let stage = compiled.interface.stage.name();
        if let Some(folder) = &out {
            let file = file_of(folder, node.number, compiled.interface.stage);
            write_whole(&file, |file| file.write_all(&emitted::signed(bytes, language)))?;
            listed.push(json!({ "pass": node.number, "stage": stage, "file": file.to_string_lossy() }));
        } else if json {
            let code = if language == Language::SpirV {
                json!(bytemuck::pod_collect_to_vec::<u8, u32>(&bytes))
            } else {
                json!(String::from_utf8_lossy(&bytes))
            };
            listed.push(json!({ "pass": node.number, "stage": stage, "code": code }));
        } else {
            if stages.len() > 1 {
                say(format_args!("// {}, {stage} stage", node.label.escape_debug()));
            }
            say_bytes(&bytes);
        }
    }
    if json {
        say_json(&listed)
    } else {
        for file in listed.iter().filter_map(|item| item["file"].as_str()) {
            say(format_args!("wrote {file}"));
        }
    }
    Ok(())
}

fn print(as_json: bool, data: &impl serde::Serialize, text: impl FnOnce() -> String) -> Outcome {
    if as_json {
        say_json(data)
    } else {
        say(text())
    }
    Ok(())
}
