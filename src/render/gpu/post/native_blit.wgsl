// The blits that no web page needs: a host's textures, a dissolve, the pass marker and the NaN overlay. This text follows
// `blit.wgsl`.

@group(0) @binding(2) var goal: texture_2d<f32>;

@fragment
fn flip(at: Corner) -> @location(0) vec4f {
    return flipped(at);
}

// A shader's colours are already gamma-encoded. The next two entry points cancel the conversion that an sRGB
// texture applies when it is written or read.
@fragment
fn flip_into_srgb(at: Corner) -> @location(0) vec4f {
    let c = saturate(flipped(at));
    return vec4f(select(pow((c.rgb + 0.055) / 1.055, vec3f(2.4)), c.rgb / 12.92, c.rgb <= vec3f(0.04045)), c.a);
}

@fragment
fn flip_from_srgb(at: Corner) -> @location(0) vec4f {
    let c = flipped(at);
    return vec4f(select(1.055 * pow(c.rgb, vec3f(1 / 2.4)) - 0.055, c.rgb * 12.92, c.rgb <= vec3f(0.0031308)), c.a);
}

// The layer number is the progress, in steps of 1/1024.
@fragment
fn dissolve(at: Corner) -> @location(0) vec4f {
    let texel = vec2i(at.position.xy);
    return mix(textureLoad(plane, texel, 0), textureLoad(goal, texel, 0), f32(at.layer) / 1024);
}

// The pass marker. This writes nothing, and is drawn only so that an occlusion query counts its samples.
@fragment
fn mark() {}

// Shows a texture with stripes over its NaNs and infinities. Each pixel stands for a square of texels, and
// shows the worst of them. The layer number is twice the side of that square, plus 1 if an alpha of 0 means
// "no value".
@fragment
fn nan_overlay(at: Corner) -> @location(0) vec4f {
    let side = at.layer / 2;
    let pixel = vec2u(at.position.xy);
    let last = textureDimensions(plane) - 1;
    var worst = vec4u(0);
    for (var n = 0u; n < side * side; n++) {
        let texel = textureLoad(plane, min(pixel * side + vec2u(n % side, n / side), last), 0);
        worst = max(worst, bitcast<vec4u>(texel) & vec4u(0x7fffffff));
    }
    let middle = textureLoad(plane, min(pixel * side + side / 2, last), 0);
    let stripe = f32((pixel.x + pixel.y) / 3 % 2);
    if any(worst > vec4u(0x7f800000)) {
        return vec4f(1, 0.6 * stripe, 1, 1);
    } else if any(worst == vec4u(0x7f800000)) {
        return vec4f(0.6 * stripe, 1, 1, 1);
    } else if at.layer % 2 == 1 && middle.a == 0 {
        return vec4f(vec3f(0.1 + 0.08 * stripe), 1);
    }
    return vec4f(middle.rgb, 1);
}
