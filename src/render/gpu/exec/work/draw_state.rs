//! Translates a draw's fixed-function state into wgpu's terms.

use grimoire_glsl::interface::Interface;
use grimoire_glsl::low_level::DrawPrimitive;
use wgpu::{ColorWrites, CompareFunction, TextureFormat};

use crate::scene::{Blend, BlendFactor, Comparison, DepthTest};

/// `components` is how many of the target's channels can be written.
pub fn colour_state(
    location: u32,
    format: TextureFormat,
    components: u8,
    fragment: &Interface,
    blend: Option<Blend>,
) -> wgpu::ColorTargetState {
    let is_written = fragment.outputs.iter().any(|output| output.location == Some(location));
    let write_mask = match components {
        _ if !is_written => ColorWrites::empty(),
        _ if components == format.components() => ColorWrites::ALL,
        1 => ColorWrites::RED,
        2 => ColorWrites::RED | ColorWrites::GREEN,
        _ => ColorWrites::COLOR,
    };
    wgpu::ColorTargetState { format, blend: blend.map(blend_state), write_mask }
}

pub fn depth_state(format: TextureFormat, test: Option<DepthTest>) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(test.is_some_and(|test| test.writes)),
        depth_compare: Some(test.map_or(CompareFunction::Always, |test| compare_function(test.comparison))),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

pub fn topology(primitive: DrawPrimitive) -> wgpu::PrimitiveTopology {
    match primitive {
        DrawPrimitive::Lines => wgpu::PrimitiveTopology::LineList,
        DrawPrimitive::LineStrip => wgpu::PrimitiveTopology::LineStrip,
        DrawPrimitive::Triangles | DrawPrimitive::Quads => wgpu::PrimitiveTopology::TriangleList,
        DrawPrimitive::TriangleStrip => wgpu::PrimitiveTopology::TriangleStrip,
    }
}

pub fn primitive_state(topology: wgpu::PrimitiveTopology) -> wgpu::PrimitiveState {
    // The vertex stage negates y, which turns anticlockwise into clockwise.
    wgpu::PrimitiveState { topology, front_face: wgpu::FrontFace::Cw, ..Default::default() }
}

/// The vertex attributes of a stage, tightly packed in the order of its inputs.
pub fn attributes(vertex: &Interface) -> Vec<wgpu::VertexAttribute> {
    use wgpu::VertexFormat::{Float32, Float32x2, Float32x3, Float32x4};
    let mut attributes = Vec::new();
    let mut offset = 0;
    for input in &vertex.inputs {
        let Some(shader_location) = input.location else { continue };
        let format = [Float32, Float32x2, Float32x3, Float32x4][usize::from(input.value.width) - 1];
        attributes.push(wgpu::VertexAttribute { format, offset, shader_location });
        offset += format.size();
    }
    attributes
}

fn blend_state(blend: Blend) -> wgpu::BlendState {
    let factor = |factor| match factor {
        BlendFactor::Zero => wgpu::BlendFactor::Zero,
        BlendFactor::One => wgpu::BlendFactor::One,
        BlendFactor::SourceColour => wgpu::BlendFactor::Src,
        BlendFactor::OneMinusSourceColour => wgpu::BlendFactor::OneMinusSrc,
        BlendFactor::TargetColour => wgpu::BlendFactor::Dst,
        BlendFactor::OneMinusTargetColour => wgpu::BlendFactor::OneMinusDst,
        BlendFactor::SourceAlpha => wgpu::BlendFactor::SrcAlpha,
        BlendFactor::OneMinusSourceAlpha => wgpu::BlendFactor::OneMinusSrcAlpha,
        BlendFactor::TargetAlpha => wgpu::BlendFactor::DstAlpha,
        BlendFactor::OneMinusTargetAlpha => wgpu::BlendFactor::OneMinusDstAlpha,
    };
    let component = |[source, target]: [BlendFactor; 2]| wgpu::BlendComponent {
        src_factor: factor(source),
        dst_factor: factor(target),
        operation: wgpu::BlendOperation::Add,
    };
    wgpu::BlendState { color: component(blend.colour), alpha: component(blend.alpha) }
}

fn compare_function(comparison: Comparison) -> CompareFunction {
    match comparison {
        Comparison::Never => CompareFunction::Never,
        Comparison::Less => CompareFunction::Less,
        Comparison::Equal => CompareFunction::Equal,
        Comparison::LessEqual => CompareFunction::LessEqual,
        Comparison::Greater => CompareFunction::Greater,
        Comparison::NotEqual => CompareFunction::NotEqual,
        Comparison::GreaterEqual => CompareFunction::GreaterEqual,
        Comparison::Always => CompareFunction::Always,
    }
}
