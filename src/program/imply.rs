//! Adds the buffers and passes that a dialect makes of the samplers in a shader.

use std::sync::Arc;

use crate::dialect::{Dialect, ImpliedBuffer, standard};
use crate::glsl::Survey;
use crate::handle::ResourceId;
use crate::scene::{
    Buffer, Code, MAX_PASSES, Pass, Precision, Resource, ResourceKind, Resources, Sampler, Sampling, Wrap,
};
use crate::source::Sources;

const MAX_SIDE: u32 = 1 << 20;

/// A comment after the declaration may give a size, as `// 512x256`, or a scale, as `// 0.5`.
fn buffer(rule: &ImpliedBuffer, comment: &str) -> Buffer {
    let comment = if rule.macro_name.is_some() { comment } else { "" };
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let (width, height) =
        comment.split_once('x').and_then(|(width, height)| side(width).zip(side(height))).unzip();
    let scale = comment.parse().ok().filter(|scale: &f32| *scale > 0.0 && scale.is_finite()).unwrap_or(1.0);
    Buffer { width, height, scale, ..Buffer::new(if rule.is_float { Precision::F32 } else { Precision::U8 }) }
}

fn sampler(name: &str, resource: ResourceId, rule: &ImpliedBuffer) -> Sampler {
    Sampler::new(name, resource, Sampling { wrap: Wrap::Clamp, filter: rule.filter })
}

/// For the resource of a sampler.
pub fn free_name(sampler: &str, pass: &Pass, resources: &Resources) -> String {
    let is_taken = resources.iter().any(|resource| resource.name == sampler);
    if is_taken { format!("{sampler} of {}", pass.label) } else { sampler.into() }
}

/// Returns the passes that take the place of one. The new ones are numbered from `next_number` on.
pub fn imply(
    mut pass: Pass,
    dialect: &Arc<Dialect>,
    survey: &Survey,
    next_number: &mut usize,
    resources: &mut Resources,
    sources: &mut Sources,
) -> Vec<(Pass, Arc<Dialect>)> {
    let mut filled = Vec::new();
    let mut last_frame = None;
    for rule in &dialect.runtime().buffers {
        let mut declared: Vec<_> = survey.uniforms.iter().filter(|uniform| uniform.is_sampler).collect();
        declared.sort_by_key(|uniform| (uniform.name.len(), &uniform.name));
        for uniform in declared.into_iter().take(MAX_PASSES) {
            let Some(suffix) = uniform.name.strip_prefix(&rule.sampler) else { continue };
            let macro_name = rule.macro_name.as_ref().map(|start| format!("{start}{suffix}"));
            let is_named = |name: &String| survey.tested_macros.contains(name);
            if pass.samplers.iter().any(|bound| bound.name == uniform.name)
                || !macro_name.as_ref().is_none_or(is_named)
            {
                continue;
            }
            let mut add = || {
                resources.push_and_get_key(Resource {
                    name: free_name(&uniform.name, &pass, resources),
                    span: Some(uniform.span),
                    kind: ResourceKind::Buffer(buffer(rule, uniform.comment(sources))),
                })
            };
            let resource =
                if macro_name.is_some() { add() } else { last_frame.get_or_insert_with(|| (add(), rule)).0 };
            filled.extend(macro_name.map(|name| (name, resource)));
            pass.samplers.push(sampler(&uniform.name, resource, rule));
        }
    }
    let mut fresh = |name: &str| {
        *next_number += 1;
        Pass {
            label: format!("pass {} ({name})", *next_number - 1),
            ..Pass::new(*next_number - 1, pass.span)
        }
    };
    let mut passes = Vec::new();
    for (name, resource) in filled {
        let Pass { number, label, clear, .. } = fresh(&name);
        let defines = pass.defines.iter().cloned().chain([(name, "1".into())]).collect();
        passes.push((
            Pass { number, label, clear, defines, target: Some(resource), blend: None, ..pass.clone() },
            dialect.clone(),
        ));
    }
    let copy = last_frame.map(|(resource, rule)| Pass {
        target: pass.target.replace(resource),
        blend: pass.blend.take(),
        clear: std::mem::take(&mut pass.clear),
        fragment: Some(Code::file(sources.add_host("copy", include_str!("../../shaders/copy.frag")))),
        samplers: vec![sampler("source", resource, rule)].into(),
        ..fresh("copy")
    });
    passes.push((pass, dialect.clone()));
    passes.extend(copy.map(|copy| (copy, standard().clone())));
    passes
}
