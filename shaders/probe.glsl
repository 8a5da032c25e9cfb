// What an instrumented stage calls. `src/glsl/probe` adds the calls, and reads the trace.

buffer trace { uint words[]; };
layout(rgba16f) uniform image2D canvas;
layout(r32ui) uniform uimage2D heat;

// The pixel, invocation or vertex that is looked at. With a negative x, all are.
uniform ivec2 spot;
uniform uint frame;

ivec2 here;
bool is_watched;

void begin(ivec2 place) {
    here = place;
    is_watched = spot.x < 0 || place == spot;
}

void store_bits(uint at, uvec4 bits, int count) {
    words[at] = bits.x;
    if (count > 1) words[at + 1u] = bits.y;
    if (count > 2) words[at + 2u] = bits.z;
    if (count > 3) words[at + 3u] = bits.w;
}

void store_floats(uint at, vec4 value) { store_bits(at, floatBitsToUint(value), 4); }

// Floats are judged by their bits, since compilers may assume that all are finite.
const uint INFINITE = 0x7f800000u;
uvec4 magnitudes(vec4 value) { return floatBitsToUint(value) & 0x7fffffffu; }
uint largest(uvec4 four) { return max(max(four.x, four.y), max(four.z, four.w)); }

// Watching lines.

uniform int painted_entry;
uniform vec2 painted_range;
uint visit;
vec4 painted;

void begin_visit() {
    if (is_watched) visit = atomicAdd(words[0], 1u);
}

// A vertex is run again for each corner that it makes, with the same result.
void begin_first_visit() {
    is_watched = is_watched && atomicExchange(words[0], 1u) == 0u;
}

// Past the limit, each value takes the place of the one before, so the last is kept.
uint begin_record(uint start, uint limit, uint record_words) {
    uint at = start + 1u + record_words * min(atomicAdd(words[start], 1u), limit);
    words[at] = visit;
    return at + 1u;
}

void paint(int entry, vec3 value) {
    vec3 scaled = clamp((value - painted_range.x) / (painted_range.y - painted_range.x), 0.0, 1.0);
    bvec3 is_finite = lessThan(magnitudes(value.xyzz).xyz, uvec3(INFINITE));
    if (entry == painted_entry) painted = vec4(mix(value, scaled, is_finite), 1);
}

void finish_painting() { imageStore(canvas, here, painted); }

// Looking at outputs.

uint worst_output;

void note_output(vec4 value) { worst_output = max(worst_output, largest(magnitudes(value))); }

// The trace keeps the greatest rank. Most invocations are spared the atomic operation.
void compete(uint rank) {
    if (rank > words[0]) atomicMax(words[0], rank);
}

void finish_alarm() {
    if (worst_output > INFINITE) compete(~frame);
}

// A NaN outranks an infinity, and then the pixel that comes first wins.
void finish_outputs(uint least_unfit) {
    if (worst_output >= least_unfit) {
        uvec2 place = 0x7fffu - min(uvec2(here), 0x7fffu);
        compete((worst_output > INFINITE ? 2u : 1u) << 30 | place.y << 15 | place.x);
    }
}

// Finding the operation that is to blame. A birth is a NaN or an infinity that comes from finite operands.

// So many births are left as they are. Later ones are healed.
uniform uint spared;
uint births;
uint last_site;
vec4 last_result;
mat4 last_operands;
mat4 last_second_matrix;

// `tainted` has the magnitudes of the operands that bear on each lane. Returns whether this is the last birth to be spared.
bool settle(uint site, inout vec4 result, uvec4 tainted) {
    uvec4 made = magnitudes(result);
    bvec4 is_born = bvec4(uvec4(greaterThanEqual(made, uvec4(INFINITE))) & uvec4(lessThan(tainted, uvec4(INFINITE))));
    if (!is_watched || !any(is_born)) return false;
    births++;
    if (births > spared) {
        vec4 large = uintBitsToFloat(floatBitsToUint(result) & 0x80000000u | floatBitsToUint(1e9));
        result = mix(result, mix(large, vec4(0.5), greaterThan(made, uvec4(INFINITE))), is_born);
    } else if (births == spared) {
        last_site = site;
        last_result = result;
    }
    return births == spared;
}

vec4 check_vectors(uint site, vec4 result, bool mixes_lanes, vec4 a, vec4 b, vec4 c) {
    uvec4 tainted = max(magnitudes(a), max(magnitudes(b), magnitudes(c)));
    if (settle(site, result, mixes_lanes ? uvec4(largest(tainted)) : tainted)) last_operands = mat4(a, b, c, vec4(0));
    return result;
}

uvec4 matrix_magnitudes(mat4 m) {
    return max(max(magnitudes(m[0]), magnitudes(m[1])), max(magnitudes(m[2]), magnitudes(m[3])));
}

vec4 check_matrices(uint site, vec4 result, mat4 a, mat4 b) {
    if (settle(site, result, uvec4(largest(max(matrix_magnitudes(a), matrix_magnitudes(b)))))) {
        last_operands = a;
        last_second_matrix = b;
    }
    return result;
}

void store_matrix(uint at, mat4 m) {
    store_floats(at, m[0]);
    store_floats(at + 4u, m[1]);
    store_floats(at + 8u, m[2]);
    store_floats(at + 12u, m[3]);
}

void finish_births() {
    if (is_watched && worst_output >= INFINITE && atomicExchange(words[0], 1u) == 0u) {
        store_bits(1u, uvec4(here, births, last_site), 4);
        store_floats(5u, last_result);
        store_matrix(9u, last_operands);
        store_matrix(25u, last_second_matrix);
    }
}

// Counting. A sum takes two words.

void add_count(uint at, uint count) {
    if (count > 0u && atomicAdd(words[at], count) > ~count) atomicAdd(words[at + 1u], 1u);
}

void add_heat(uint turns) { imageAtomicAdd(heat, here, turns); }
