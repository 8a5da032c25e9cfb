//! `grimoire inspect`: prints a scene's interface, metadata, pass graph or translated code, with no GPU.
//!
//! Start at [`inspect`]. `table` formats the interface, `graph` the pass graph, and `checksum` marks the files of `--out`.

mod checksum;
mod graph;
mod table;

use std::io::Write;
use std::path::Path;

use grimoire_diagnostics::Diagnostic;
use grimoire_glsl::interface::Stage;
use grimoire_glsl::{Language, meta, on_large_stack};
use grimoire_media::files::{Protection, create_folder, write_whole};
use serde_json::json;

use super::arguments::{Emit, InspectArguments};
use super::console::{exit_for_wrong_usage, say, say_bytes, say_json};
use super::load;
use crate::Result;
use crate::app::code;
use crate::build::BuildOptions;
use crate::build::plan::qualified;
use graph::PassGraph;
use table::table;

pub fn inspect(arguments: InspectArguments) -> Result<()> {
    let InspectArguments { scene: path, emit, json, pass, stage, out, overwrite, no_optimize, load: options } =
        arguments;
    let whole = load(&path, &BuildOptions { is_inspection_only: true, ..options.into() })?;
    let no_such_pass = || Diagnostic::error(code::UNKNOWN_PASS, "the scene runs no such pass or stage");
    let prefix = qualified(pass.as_ref().map_or("", |pass| &pass.deck), "");
    let (_, scene) =
        whole.with_decks().into_iter().find(|(own, _)| *own == prefix).ok_or_else(no_such_pass)?;
    let pass = pass.map(|pass| pass.number);
    let is_wanted = |number, own_stage| {
        pass.is_none_or(|wanted| wanted == number) && stage.is_none_or(|wanted| wanted == own_stage)
    };
    let stages: Vec<_> =
        scene.stages().filter(|(node, compiled)| is_wanted(node.number, compiled.interface.stage)).collect();
    if stages.is_empty() {
        return Err(no_such_pass().into());
    }
    let (language, extension) = match emit {
        Emit::Glsl => (Language::Glsl, "glsl"),
        Emit::Wgsl => (Language::Wgsl, "wgsl"),
        Emit::Spirv => (Language::SpirV, "spv"),
        Emit::Msl => (Language::Msl, "metal"),
        Emit::Hlsl => (Language::Hlsl, "hlsl"),
        _ if out.is_some() => exit_for_wrong_usage(Diagnostic::error(
            code::WRONG_USAGE,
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
        Emit::Graph => {
            let graph = PassGraph::new(&whole, !no_optimize);
            return print(json, &graph, || graph.to_dot());
        }
    };
    if stages.len() > 1 && language == Language::SpirV && !json && out.is_none() {
        let error = Diagnostic::error(code::WRONG_USAGE, "a SPIR-V file holds one stage");
        return Err(error
            .note("choose it with `--pass` and `--stage`, or write them all with `--out DIR`")
            .into());
    }
    let file_of = |folder: &Path, number: usize, stage: Stage| {
        folder.join(format!("pass-{number}.{}.{extension}", stage.name()))
    };
    if let Some(folder) = &out {
        create_folder(folder)?;
        let protection = Protection::new(whole.input_files(), overwrite);
        for (node, compiled) in &stages {
            protection.check_unnamed(
                &file_of(folder, node.number, compiled.interface.stage),
                checksum::is_unedited,
            )?;
        }
    }
    let mut listed = Vec::new();
    for &(node, compiled) in &stages {
        let bytes = on_large_stack(|| whole.translate_stage(node, compiled, language, !no_optimize))?;
        let stage = compiled.interface.stage.name();
        if let Some(folder) = &out {
            let file = file_of(folder, node.number, compiled.interface.stage);
            write_whole(&file, |file| file.write_all(&checksum::signed(bytes, language)))?;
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

fn print(as_json: bool, data: &impl serde::Serialize, text: impl FnOnce() -> String) -> Result<()> {
    if as_json {
        say_json(data)
    } else {
        say(text())
    }
    Ok(())
}
