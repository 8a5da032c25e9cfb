//! Formats a pass's interface as the table that `grimoire inspect` prints.

use grimoire_glsl::interface::{
    Access, ConstantType, Dispatch, Facts, InstructionCount, Observed, Pass, Place, Program, Provenance,
    Resource, ResourceKind, ShaderFormat, Threshold, ValueType, Varying, Workgroup,
};
use serde::Serialize;

/// A value as the JSON output spells it, so that the table and the JSON agree.
fn word(value: impl Serialize) -> String {
    serde_json::to_string(&value)
        .unwrap_or_default()
        .replace(['"', '{', '}'], "")
        .replace(':', " ")
        .replace(',', ", ")
}

fn glsl_name(ty: &ConstantType) -> String {
    match ty {
        ConstantType::Value(ValueType { scalar, width: 1 }) => word(scalar),
        ConstantType::Value(ValueType { scalar, width }) => {
            format!("{}vec{width}", word(scalar)[..1].replace('f', ""))
        }
        ConstantType::Matrix { columns, rows, .. } if columns == rows => format!("mat{columns}"),
        ConstantType::Matrix { columns, rows, .. } => format!("mat{columns}x{rows}"),
        ConstantType::Array { element, length, .. } => format!("{}[{length}]", glsl_name(element)),
    }
}

fn place(declared: &Option<Place>) -> String {
    declared.as_ref().map_or(String::new(), |place| format!("{}:{}", place.file, place.line))
}

fn varying(direction: &str, varying: &Varying) -> [String; 5] {
    let details = [
        varying.system.map(word).or(varying.location.map(|location| format!("location {location}"))),
        varying.interpolation.map(|how| format!("{} at the {}", word(how.mode), word(how.sampling))),
        (!varying.used).then(|| "unused".into()),
    ];
    let index = if varying.label.index > 0 { format!("[{}]", varying.label.index) } else { String::new() };
    let details = details.into_iter().flatten().collect::<Vec<_>>().join(", ");
    [
        direction.into(),
        varying.label.name.clone() + &index,
        glsl_name(&ConstantType::Value(varying.value)),
        details,
        place(&varying.declared),
    ]
}

fn rows(pass: &Pass, program: &Program) -> Vec<[String; 5]> {
    let interface = &program.interface;
    let mut rows: Vec<_> = interface.inputs.iter().map(|input| varying("in", input)).collect();
    rows.extend(interface.outputs.iter().map(|output| varying("out", output)));
    for resource in &interface.resources {
        let name = &resource.provenance.name;
        let binding = resource.provenance.binding;
        match &resource.kind {
            ResourceKind::ConstantBuffer { layout } => {
                rows.push([
                    "buffer".into(),
                    name.clone(),
                    String::new(),
                    format!("binding {binding}, {} bytes", layout.size_bytes),
                    String::new(),
                ]);
                rows.extend(layout.constants.iter().map(|constant| {
                    let stride = match constant.ty {
                        ConstantType::Array { stride_bytes, .. } => format!(", stride {stride_bytes}"),
                        ConstantType::Matrix { line_stride_bytes, .. } => {
                            format!(", columns {line_stride_bytes} apart")
                        }
                        ConstantType::Value(_) => String::new(),
                    };
                    let details =
                        format!("offset {}, size {}{stride}", constant.offset_bytes, constant.ty.size());
                    [
                        String::new(),
                        constant.name.clone(),
                        glsl_name(&constant.ty),
                        details,
                        place(&constant.declared),
                    ]
                }));
            }
            ResourceKind::Texture(texture) => {
                let state = pass.state.samplers.iter().find(|sampler| sampler.name == *name);
                let bound = state.and_then(|state| {
                    Some(format!(
                        "`{}`, {}, {}",
                        state.resource.as_ref()?,
                        word(state.sampling.filter),
                        word(state.sampling.wrap)
                    ))
                });
                let details =
                    format!("bindings {binding} and {}, {}", binding + 1, bound.unwrap_or("unbound".into()));
                rows.push([
                    "sampler".into(),
                    name.clone(),
                    word(texture.dimension),
                    details,
                    place(&resource.provenance.declared),
                ]);
            }
            ResourceKind::Sampler => {}
            ResourceKind::Storage(block) => {
                rows.push(memory("storage", String::new(), pass, resource));
                let last = block.members.len() - 1;
                for (position, member) in block.members.iter().enumerate() {
                    let stride = if position == last { block.stride_bytes } else { None };
                    let stride = stride.map_or(String::new(), |bytes| format!(", stride {bytes}"));
                    let details = format!("offset {}{stride}", member.offset_bytes);
                    rows.push([
                        String::new(),
                        member.name.clone(),
                        member.ty.clone(),
                        details,
                        String::new(),
                    ]);
                }
            }
            ResourceKind::Image(image) => {
                rows.push(memory(
                    "image",
                    image.format.clone().unwrap_or(word(image.scalar)),
                    pass,
                    resource,
                ));
            }
        }
    }
    rows
}

fn memory(kind: &str, ty: String, pass: &Pass, resource: &Resource) -> [String; 5] {
    let Provenance { name, binding, declared } = &resource.provenance;
    let bound =
        pass.memory.iter().find(|state| state.name == *name).and_then(|state| state.resource.as_ref());
    let bound = bound.map_or("unbound".into(), |name| format!("`{name}`"));
    let access = match resource.kind.access().unwrap_or_default() {
        Access { reads: true, writes: true } => "read and written",
        Access { writes: true, .. } => "written",
        Access { reads: true, .. } => "read",
        Access { .. } => "measured",
    };
    [kind.into(), name.clone(), ty, format!("binding {binding}, {bound}, {access}"), place(declared)]
}

fn observed<T>(fact: &Observed<T>, describe: impl Fn(&T) -> String) -> String {
    match fact {
        Observed::Shown(fact) => describe(fact),
        Observed::NotShown(reason) => format!("not shown, since {reason}"),
    }
}

fn facts(Facts { matrices, discards, outputs }: &Facts) -> Vec<String> {
    let mut lines: Vec<_> = matrices
        .iter()
        .map(|used| {
            format!(
                "`{}` is applied: {}",
                used.constant,
                observed(&used.lines, |lines| format!("by {}", word(lines)))
            )
        })
        .collect();
    lines.extend(discards.iter().map(|discard| {
        let tests = observed(&discard.comparisons, |comparisons| {
            let tests = comparisons.iter().map(|test| match &test.threshold {
                Threshold::Literal(number) => format!("{} {} {number}", test.value, test.operator),
                Threshold::Constant(name) => format!("{} {} {name}", test.value, test.operator),
            });
            tests.collect::<Vec<_>>().join(", ")
        });
        format!("the discard at {} tests: {tests}", place(&discard.place))
    }));
    for output in outputs {
        let lanes = observed(&output.discard_lanes, |lanes| {
            lanes.iter().map(|&lane| char::from(b"rgba"[usize::from(lane)])).collect()
        });
        lines.extend(
            (!lanes.is_empty())
                .then(|| format!("lanes of target {} that a discard tests: {lanes}", output.target)),
        );
        lines.extend(
            output
                .blend_weighs_by_alpha
                .then(|| format!("the blend weighs by the alpha of target {}", output.target)),
        );
    }
    lines
}

pub fn table(pass: &Pass) -> String {
    let target = pass.target.as_ref().map_or("the screen".into(), |name| format!("`{name}`"));
    let work = match &pass.dispatch {
        Some(Dispatch::Workgroups([x, y, z])) => format!("{x}x{y}x{z} workgroups"),
        Some(Dispatch::Covering(name)) => format!("workgroups that cover `{name}`"),
        None => format!("{} into {target}", word(pass.state.topology)),
    };
    let mut lines = vec![format!("{}: {work}, in the dialect {}", pass.name, pass.dialect)];
    lines.extend(pass.state.blend.map(|blend| format!("  blend: {}", word(blend))));
    lines.extend(pass.state.depth.map(|depth| format!("  depth: {}", word(depth))));
    for program in &pass.stages {
        let format = match program.format {
            ShaderFormat::Glsl(version) => format!("GLSL {version}"),
            ShaderFormat::GlslEs(version) => format!("GLSL ES {version}"),
        };
        let size = program
            .instruction_count
            .map_or(String::new(), |InstructionCount::Spirv(count)| format!(", {count} SPIR-V instructions"));
        lines.push(format!("  {} stage, {format}{size}", program.interface.stage.name()));
        if let Some(Workgroup { size: [x, y, z], shared_bytes }) = program.interface.workgroup {
            lines.push(format!("    a workgroup is {x}x{y}x{z}, and shares {shared_bytes} bytes"));
        }
        let rows = rows(pass, program);
        let widths = [0, 1, 2, 3, 4]
            .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
        let padded = |row: &[String; 5]| {
            row.iter()
                .zip(widths)
                .map(|(cell, width)| format!("{cell}{}  ", " ".repeat(width - cell.chars().count())))
                .collect::<String>()
        };
        lines.extend(
            rows.iter()
                .map(padded)
                .chain(facts(&program.interface.facts))
                .map(|line| format!("    {}", line.trim_end())),
        );
    }
    lines.join("\n")
}
