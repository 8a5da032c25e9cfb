// The blits that only a page needs. This text follows that of the native renderer's blits.

@group(0) @binding(0) var video: texture_external;

// A canvas that is not opaque takes premultiplied colours.
@fragment
fn show_with_alpha(at: Corner) -> @location(0) vec4f {
    let c = flipped(at);
    return vec4f(c.rgb * c.a, c.a);
}

// The layer number is twice the row at which the frame's alpha starts, plus 1 if the rows are to be flipped.
@fragment
fn unpack_video(at: Corner) -> @location(0) vec4f {
    var texel = vec2u(at.position.xy);
    if at.layer % 2 == 1 {
        texel.y = textureDimensions(video).y - 1 - texel.y;
    }
    let alpha_row = at.layer / 2;
    let alpha = select(1, textureLoad(video, texel + vec2u(0, alpha_row)).g, alpha_row > 0);
    return vec4f(textureLoad(video, texel).rgb, alpha);
}

// A box filter of 8 by 8 taps, in the first mip level that they cover. Colours are weighted by their alpha.
@fragment
fn shrink(at: Corner) -> @location(0) vec4f {
    let pixel = vec2f(dpdx(at.uv.x), dpdy(at.uv.y));
    let level = max(ceil(log2(pixel.x * f32(textureDimensions(plane).x) / 8)), 0);
    var sum = vec4f(0);
    for (var tap = 0; tap < 64; tap++) {
        let offset = (vec2f(f32(tap % 8), f32(tap / 8)) - 3.5) / 8;
        let c = textureSampleLevel(plane, bilinear, at.uv + offset * pixel, level);
        sum += vec4f(c.rgb * (c.a + LEAST_WEIGHT), c.a) / 64;
    }
    return vec4f(sum.rgb / (sum.a + LEAST_WEIGHT), sum.a);
}
