// Functions that the compiler calls in place of what naga or a back end lacks.
//
// The functions are generic: A, B, C and D are the types of the arguments, and R is the type of the result. The first
// overload whose concrete parameter types match is used. No function here may call another.

// Hiding a value in a call keeps naga from constant-folding, and rejecting, the expression around it.
A opaque(A x) { return x; }
float from_bits(uint bits) { return uintBitsToFloat(bits); }
R zero() { R value; return value; }
mat2 columns_of(vec4 v) { return mat2(v.xy, v.zw); }

bool arrays_equal(A a, A b) {
    for (int i = 0; i < a.length(); i++) if (a[i] != b[i]) return false;
    return true;
}

// Unlike the native smoothstep, this version is defined for falling edges, which shaders use all the time. Equal edges make
// a step; lavapipe would fold their division by zero to nonsense.
C smooth_step(float low, float high, C x) {
    C t = clamp((x - low) / (high == low ? 1e-37 : high - low), 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

A smooth_step(A low, A high, A x) {
    A t = clamp((x - low) / mix(high - low, A(1e-37), equal(high, low)), 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

// Tests on the bits survive the fast-math modes of Metal and Direct3D.
bool is_nan(float x) { return (floatBitsToUint(x) << 1) > 0xff000000u; }
R is_nan(A x) { return greaterThan(floatBitsToUint(x) << 1, floatBitsToUint(A(0)) + 0xff000000u); }
bool is_inf(float x) { return (floatBitsToUint(x) << 1) == 0xff000000u; }
R is_inf(A x) { return equal(floatBitsToUint(x) << 1, floatBitsToUint(A(0)) + 0xff000000u); }

// Flags NaN in alpha, for an export that does not use alpha. An 8-bit target would turn the NaN itself into black.
vec4 with_nan_in_alpha(vec4 colour) {
    uvec3 bits = floatBitsToUint(colour.rgb) << 1;
    return vec4(colour.rgb, max(bits.r, max(bits.g, bits.b)) > 0xff000000u);
}

// Most drivers compute tanh from `exp`, and so divide two infinities for large arguments. At 10, tanh is already 1 as a
// float.
A bounded_tanh(A x) { return tanh(clamp(x, A(-10), A(10))); }
// Far below zero, the usual formula for asinh cancels to the logarithm of zero.
A symmetric_asinh(A x) { return sign(x) * asinh(abs(x)); }

A split_whole(A x, out A whole) {
    whole = trunc(x);
    return x - whole;
}

A split_exponent(A x, out B exponent) {
    B biased = floatBitsToInt(x) >> 23 & 0xff;
    B is_normal = min(biased, 1);
    exponent = (biased - 126) * is_normal;
    return intBitsToFloat((floatBitsToInt(x) & 0x807fffff | 0x3f000000) * is_normal);
}

float scalar_reflect(float i, float n) { return i - 2.0 * n * i * n; }
float scalar_faceforward(float n, float i, float reference) { return reference * i < 0.0 ? n : -n; }

float scalar_refract(float i, float n, float ratio) {
    float k = 1.0 - ratio * ratio * (1.0 - n * i * n * i);
    return k < 0.0 ? 0.0 : ratio * i - (ratio * n * i + sqrt(k)) * n;
}

R outer_product(A column, B row) {
    R m;
    for (int i = 0; i < m.length(); i++) m[i] = column * row[i];
    return m;
}

A componentwise_product(A a, A b) {
    for (int i = 0; i < a.length(); i++) a[i] *= b[i];
    return a;
}

mat2 invert(mat2 m) { return mat2(m[1].y, -m[0].y, -m[1].x, m[0].x) / determinant(m); }

mat3 invert(mat3 m) {
    vec3 first = cross(m[1], m[2]);
    return transpose(mat3(first, cross(m[2], m[0]), cross(m[0], m[1]))) / dot(m[0], first);
}

mat4 invert(mat4 m) {
    vec3 a = m[0].xyz, b = m[1].xyz, c = m[2].xyz, d = m[3].xyz;
    vec3 s = cross(a, b), t = cross(c, d), u = a * m[1].w - b * m[0].w, v = c * m[3].w - d * m[2].w;
    mat4 rows = mat4(cross(b, v) + t * m[1].w, -dot(b, t), cross(v, a) - t * m[0].w, dot(a, t),
                     cross(d, u) + s * m[3].w, -dot(d, s), cross(u, c) - s * m[2].w, dot(c, s));
    return transpose(rows) / (dot(s, v) + dot(t, u));
}

A add_with_carry(A a, A b, out A carry) {
    carry = (a & b | (a | b) & ~(a + b)) >> 31;
    return a + b;
}

A subtract_with_borrow(A a, A b, out A borrow) {
    borrow = (~a & b | ~(a ^ b) & a - b) >> 31;
    return a - b;
}

// Long multiplication in 16-bit halves. Shifts keep the sign of ints, so the code is right for both ints and uints.
void multiply_wide(A a, A b, out A high, out A low) {
    A mask = A(0xffff);
    A first = (a >> 16) * (b & mask) + ((a & mask) * (b & mask) >> 16 & mask);
    A second = (a & mask) * (b >> 16) + (first & mask);
    high = (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16);
    low = a * b;
}

// WebGL reads zero outside a texture; wgpu gives that or the nearest texel, depending on the adapter.
vec4 fetch_or_zero(A image, B texel, int level) {
    // lavapipe takes the level of a size query from one pixel of each four.
    B size = textureSize(image, 0) >> level;
    bool inside = size != B(0) && clamp(texel, B(0), max(size, 1) - 1) == texel;
    return mix(vec4(0), texelFetch(image, texel, level), bvec4(inside));
}

vec4 fetch_first_or_zero(A image, B texel) {
    B nearest = clamp(texel, B(0), textureSize(image, 0) - 1);
    return mix(vec4(0), texelFetch(image, nearest, 0), bvec4(nearest == texel));
}

// Sampling at texel centres reads single texels, and still wraps as the sampler says.
vec4 gather(sampler2D image, vec2 uv, ivec2 offset, int component) {
    vec2 size = vec2(textureSize(image, 0));
    vec4 corners = ((floor(uv * size - 0.5) + vec2(offset)).xyxy + vec4(0.5, 0.5, 1.5, 1.5)) / size.xyxy;
    return vec4(textureLod(image, corners.xw, 0.0)[component], textureLod(image, corners.zw, 0.0)[component],
                textureLod(image, corners.zy, 0.0)[component], textureLod(image, corners.xy, 0.0)[component]);
}

vec2 query_level(A image, B uv) {
    B texel = uv * B(textureSize(image, 0));
    float level = log2(max(length(dFdx(texel)), length(dFdy(texel))));
    return vec2(clamp(level, 0.0, float(textureQueryLevels(image) - 1)), level);
}

// A sampler1D reads the first row of a 2D texture.
float first_row(sampler2D image) { return 0.5 / float(textureSize(image, 0).y); }
vec2 onto_row(float x, float row) { return vec2(x, row); }
vec3 onto_row(vec2 projected, float row) { return vec3(projected.x, row * projected.y, projected.y); }
vec4 onto_row(vec4 projected, float row) { return vec4(projected.x, row * projected.w, projected.zw); }

// An image's rows start at multiples of 256 bytes, as texture copies need. A texel outside the image gets an address past
// any buffer.
uint texel_address(ivec2 texel, ivec2 size, int words_each) {
    int row = size.x * words_each + 63 & ~63;
    return all(lessThan(uvec2(texel), uvec2(size))) ? uint(texel.y * row + texel.x * words_each) : 0x80000000u;
}

ivec2 nearest_clamped(vec2 uv, ivec2 size) { return clamp(ivec2(floor(uv * vec2(size))), ivec2(0), size - 1); }
ivec2 nearest_repeated(vec2 uv, ivec2 size) { return min(ivec2(fract(uv) * vec2(size)), size - 1); }
vec4 from_halves(uvec2 bits) { return vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y)); }
uvec2 to_halves(vec4 texel) { return uvec2(packHalf2x16(texel.xy), packHalf2x16(texel.zw)); }

// In these functions, `words` is a word array in storage or shared memory. The words are unsigned, so signed atomic min and
// max use a compare-and-swap loop.
uint keep_lowest(uint at, uint value) {
    uint seen = words[at];
    while (int(value) < int(seen)) {
        uint before = atomicCompSwap(words[at], seen, value);
        if (before == seen) break;
        seen = before;
    }
    return seen;
}

uint keep_highest(uint at, uint value) {
    uint seen = words[at];
    while (int(value) > int(seen)) {
        uint before = atomicCompSwap(words[at], seen, value);
        if (before == seen) break;
        seen = before;
    }
    return seen;
}

// Flips y, so that targets hold their rows in OpenGL's order, and maps depth to the range from 0 to 1.
vec4 clip_position(vec4 p) { return vec4(p.x, -p.y, 0.5 * (p.z + p.w), p.w); }

// Maps between the whole picture and the tile of it that a view draws.
vec4 view_position(vec4 p, vec4 mapping) { return vec4(p.xy * mapping.xy + mapping.zw * p.w, p.zw); }
vec4 view_coordinate(vec4 p, vec2 origin) { return vec4(p.xy + origin, p.zw); }

// Moves a texture coordinate back by an offset in texels. A projective coordinate ends with its divisor.
vec2 without_offset(vec2 p, B image, vec2 offset) { return p - offset / vec2(textureSize(image, 0)); }
vec3 without_offset(vec3 p, B image, vec2 offset) { return vec3(p.xy - p.z * offset / vec2(textureSize(image, 0)), p.z); }
vec4 without_offset(vec4 p, B image, vec2 offset) { return vec4(p.xy - p.w * offset / vec2(textureSize(image, 0)), p.zw); }

// These functions map the nth drawn vertex to the user's vertex. Each primitive starts with the vertex that OpenGL takes
// flat varyings from, and keeps its winding.
int order_points(int n, int count) { return n / 4; }
int order_lines(int n, int count) { return n ^ 1; }
int order_line_strip(int n, int count) { return (n / 2 + 1 - n % 2) % count; }
int order_closed_strip(int n, int count) { return n % count; }
int order_triangles(int n, int count) { return n - n % 3 + (n + 2) % 3; }
int order_triangle_fan(int n, int count) { return n % 3 == 1 ? 0 : n / 3 + 2 - n % 3 / 2; }
int order_triangle_strip(int n, int count) { return n / 3 + (n % 3 == 0 ? 2 : n % 3 - 1 ^ n / 3 & 1); }

// A point is a quad of four corners, anticlockwise. The bit masks select the corners at the right and at the bottom.
vec4 quad_corner(int n, vec4 centre, float size, vec2 target_size, vec4 mapping) {
    vec2 offset = (vec2(ivec2(0x6, 0x3) >> (n & 3) & 1) - 0.5) * vec2(2, -2) * max(size, 1.0) / target_size;
    vec2 corner = centre.xy + offset * centre.w;
    return vec4(corner * mapping.xy + mapping.zw * centre.w, centre.zw);
}

// `gl_PointCoord` is passed as a plane: its value is xy, plus z for each pixel from the target's corner. A quad sets z to 0
// and relies on interpolation.
vec3 quad_coordinate(int n, vec4 centre, float size, vec2 target_size, vec4 mapping) {
    return vec3(ivec2(0x6, 0x3) >> (n & 3) & 1, 0);
}

vec2 coordinate_in_point(vec3 plane, vec4 pixel) { return plane.xy + plane.z * vec2(pixel.x, -pixel.y); }

int turn_corners(int drawn, int corners, int turn) { return drawn - drawn % corners + (drawn + turn) % corners; }

// Calls of the remaining functions are added after side effects are hoisted, so these functions must stay within the lowered
// subset.

// Gives a native point the `side` and position with which it covers exactly the pixels that a quad would. Rasterisers round
// corners to 1/256 of a pixel. The point's edges stay a quarter of a pixel from any pixel centre, so its own rounding cannot
// show.
vec4 point_centre(vec4 centre, float size, vec2 target_size, vec4 mapping, float margin, inout float side) {
    vec2 half_part = 0.5 * round(target_size / mapping.xy);
    vec2 reach = vec2(max(size, 1.0)) / target_size * centre.w;
    vec4 corners = vec4(centre.xy - reach, centre.xy + reach) * mapping.xyxy + mapping.zwzw * centre.w;
    vec4 pixels = corners * (1.0 / centre.w) * half_part.xyxy + half_part.xyxy;
    vec4 edges = ceil(round(pixels * 256.0) * 0.00390625 - vec4(0.5));
    vec2 extent = edges.zw - edges.xy;
    side = clamp(0.5 * (extent.x + extent.y), 1.0, 63.0);
    vec2 middle = 0.5 * (edges.xy + edges.zw);
    return vec4((middle - half_part) / (half_part + vec2(margin)) * centre.w, centre.zw);
}

vec3 point_coordinate(vec4 centre, float size, vec2 target_size, vec4 mapping) {
    vec2 half_part = 0.5 * round(target_size / mapping.xy);
    vec2 middle = (centre.xy / centre.w * mapping.xy + mapping.zw) * half_part + half_part;
    float step_size = 1.0 / max(size, 1.0);
    return vec3(0.5 - middle.x * step_size, 0.5 + middle.y * step_size, step_size);
}

// What a texture does to a colour, for passes that are merged so that the colour is never stored.
vec4 clamped_colour(vec4 colour) {
    bvec4 is_nan = greaterThan(floatBitsToUint(colour) & uvec4(0x7fffffffu), uvec4(0x7f800000u));
    return mix(clamp(colour, vec4(0), vec4(1)), vec4(0), is_nan);
}

vec4 rounded_to_bytes(vec4 colour) { return roundEven(colour * 255.0); }

// The float nearest to each byte over 255, which a GPU's division would miss. `copy` has the same bytes, but the driver
// must not know that, or it would join the two products.
vec4 nearest_to_bytes(vec4 bytes, vec4 copy) { return bytes * (1.0 / 256.0) + copy * (1.0 / 65280.0); }

vec4 scaled_bytes(vec4 bytes) { return bytes * (1.0 / 255.0); }

// A render target rounds towards zero, as Direct3D requires, whereas packHalf2x16 may round to the nearest.
vec4 rounded_to_halves(vec4 colour) {
    vec4 normal = uintBitsToFloat(floatBitsToUint(clamp(colour, vec4(-65504), vec4(65504))) & uvec4(0xffffe000u));
    vec4 subnormal = trunc(colour * 16777216.0) * (1.0 / 16777216.0);
    vec4 finite = mix(normal, subnormal, lessThan(abs(colour), vec4(1.0 / 16384.0)));
    return mix(finite, colour, greaterThanEqual(floatBitsToUint(colour) & uvec4(0x7fffffffu), uvec4(0x7f800000u)));
}

// The value itself, if `zero` is 0.
vec4 unfused(vec4 value, uint zero) { return uintBitsToFloat(floatBitsToUint(value) | uvec4(zero)); }

void clear_share(uint first, uint invocations) {
    for (uint at = first; at < uint(words.length()); at = at + invocations) words[at] = 0u;
}

float angle_of(float y, float x) {
    float on_axis = y == 0.0 ? 2.0 - 2.0 * step(0.0, x) : sign(y);
    return min(abs(x), abs(y)) == 0.0 ? 1.57079633 * on_axis : atan(y, x);
}

A angle_of(A y, A x) {
    A on_axis = mix(sign(y), 2.0 - 2.0 * step(A(0), x), equal(y, A(0)));
    return mix(atan(y, x), 1.57079633 * on_axis, equal(min(abs(x), abs(y)), A(0)));
}

A sine(A x) { return sin(x); }
A cosine(A x) { return cos(x); }

A power_2(A x) { return x * x; }
A power_3(A x) { return x * x * x; }
A power_4(A x) { A square = x * x; return square * square; }
A power_5(A x) { A square = x * x; return square * square * x; }
A power_6(A x) { A cube = x * x * x; return cube * cube; }
A power_7(A x) { A cube = x * x * x; return cube * cube * x; }
A power_8(A x) { A square = x * x; A fourth = square * square; return fourth * fourth; }
