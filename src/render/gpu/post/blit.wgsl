// Passes that fill one texture from another: mipmaps, readable depth, a resized buffer, the window and the average of
// samples. Web pages use these too.

@group(0) @binding(0) var plane: texture_2d<f32>;
@group(0) @binding(0) var cube: texture_cube<f32>;
@group(0) @binding(0) var volume: texture_3d<f32>;
@group(0) @binding(0) var multisampled: texture_multisampled_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;
@group(0) @binding(2) var batch: texture_2d_array<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) layer: u32,
}

// A triangle that covers the target. The draw's first vertex index is three times the layer number.
@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> Corner {
    let uv = vec2f(f32((vertex % 3) & 1) * 2, f32((vertex % 3) & 2));
    return Corner(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv, vertex / 3);
}

@fragment
fn halve_plane(at: Corner) -> @location(0) vec4f {
    return textureSampleLevel(plane, bilinear, at.uv, 0);
}

// OpenGL cannot view one cube face as a 2D texture, so a face is sampled by direction.
@fragment
fn halve_cube(at: Corner) -> @location(0) vec4f {
    let p = at.uv * 2 - 1;
    let side = 1 - 2 * f32(at.layer & 1);
    let rays = array(vec3f(side, -p.y, -side * p.x), vec3f(p.x, side, side * p.y), vec3f(side * p.x, -p.y, side));
    return textureSampleLevel(cube, bilinear, rays[at.layer / 2], 0);
}

@fragment
fn halve_volume(at: Corner) -> @location(0) vec4f {
    let slices = f32(max(textureDimensions(volume).z / 2, 1));
    return textureSampleLevel(volume, bilinear, vec3f(at.uv, (f32(at.layer) + 0.5) / slices), 0);
}

// A bilinear filter with no sampler, since not every device can filter 32-bit floats.
@fragment
fn stretch(at: Corner) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(plane));
    let place = clamp(at.uv * size - 0.5, vec2f(0), size - 1);
    let low = vec2i(place);
    let high = vec2i(ceil(place));
    let share = fract(place);
    let below = mix(textureLoad(plane, low, 0), textureLoad(plane, vec2i(high.x, low.y), 0), share.x);
    let above = mix(textureLoad(plane, vec2i(low.x, high.y), 0), textureLoad(plane, high, 0), share.x);
    return mix(below, above, share.y);
}

@fragment
fn copy_depth(at: Corner) -> @location(0) vec4f {
    return textureLoad(plane, vec2i(at.position.xy), 0);
}

// An average of depths would be a surface that is not there, so the nearest sample stands for the pixel.
@fragment
fn copy_nearest_depth(at: Corner) -> @location(0) vec4f {
    var nearest = 1.0;
    for (var index = 0; index < 4; index++) {
        nearest = min(nearest, textureLoad(multisampled, vec2i(at.position.xy), index).r);
    }
    return vec4f(nearest, 0, 0, 1);
}

// Targets hold their bottom row first.
@fragment
fn present(at: Corner) -> @location(0) vec4f {
    return vec4f(textureSampleLevel(plane, bilinear, vec2f(at.uv.x, 1 - at.uv.y), 0).rgb, 1);
}

fn flipped(at: Corner) -> vec4f {
    return textureLoad(plane, vec2u(u32(at.position.x), textureDimensions(plane).y - 1 - u32(at.position.y)), 0);
}

// Clamps a colour, and makes NaN black as in a saved picture. NaN is detected by its bits, since compilers
// may assume that there is no NaN.
fn as_shown(c: vec4f) -> vec4f {
    return select(saturate(c), vec4f(0), (bitcast<vec4u>(c) & vec4u(0x7fffffff)) > vec4u(0x7f800000));
}

@fragment
fn copy_screen(at: Corner) -> @location(0) vec4f {
    return as_shown(textureLoad(plane, vec2i(at.position.xy), 0));
}

// Added to every weight, so that a fully transparent pixel keeps its colour.
const LEAST_WEIGHT = 1e-7;

// `accumulator.rs` packs these fields into the layer number.
struct SumParameters { clamps: bool, weighs_by_alpha: bool, waiting: u32, count: u32 }

fn sum_parameters(at: Corner) -> SumParameters {
    return SumParameters((at.layer & 1) != 0, (at.layer & 2) != 0, (at.layer >> 2) & 15, at.layer >> 6);
}

// `plane` holds the sum of the samples before those in `batch`, if there were any.
@fragment
fn add(at: Corner) -> @location(0) vec4f {
    return sum_of_all(vec2i(at.position.xy), sum_parameters(at));
}

fn sum_of_all(texel: vec2i, parameters: SumParameters) -> vec4f {
    var sum = select(textureLoad(plane, texel, 0), vec4f(0), parameters.count == parameters.waiting);
    for (var layer = 0u; layer < parameters.waiting; layer++) {
        let drawn = textureLoad(batch, texel, layer, 0);
        let shown = as_shown(drawn);
        let c = select(drawn, shown, parameters.clamps);
        sum += select(c, vec4f(c.rgb * (shown.a + LEAST_WEIGHT), shown.a), parameters.weighs_by_alpha);
    }
    return sum;
}

@fragment
fn average(at: Corner) -> @location(0) vec4f {
    let parameters = sum_parameters(at);
    let averaged = sum_of_all(vec2i(at.position.xy), parameters) / f32(parameters.count);
    return vec4f(averaged.rgb / select(1, averaged.a + LEAST_WEIGHT, parameters.weighs_by_alpha), averaged.a);
}
