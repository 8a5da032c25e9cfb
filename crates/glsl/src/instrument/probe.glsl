// The runtime that an instrumented stage calls. The Rust files beside this file add the calls and read the trace.

buffer trace { uint words[]; };
layout(rgba16f) uniform image2D canvas;
layout(r32ui) uniform uimage2D heat;

// The probe location: the pixel, invocation or vertex to record. A negative x selects them all.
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

// Floats are tested by their bits, since compilers may assume that all floats are finite.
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

// A vertex may run once for each primitive corner that it is, always with the same result, so only the first run is
// recorded.
void begin_first_visit() {
    is_watched = is_watched && atomicExchange(words[0], 1u) == 0u;
}

// Past the limit, each value overwrites the previous one, so the last value is kept.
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

// Checking outputs.

uint worst_output;

void note_output(vec4 value) { worst_output = max(worst_output, largest(magnitudes(value))); }

void finish_alarm() {
    if (worst_output > INFINITE) words[0] = frame + 1u;
}

// A NaN outranks an infinity. Among equals, the first pixel in row order wins.
void finish_outputs(uint least_unfit) {
    if (worst_output >= least_unfit) {
        uvec2 place = 0x7fffu - min(uvec2(here), 0x7fffu);
        atomicMax(words[0], (worst_output > INFINITE ? 2u : 1u) << 30 | place.y << 15 | place.x);
    }
}

// Finding NaN origins, here named `births`: NaNs and infinities that come from finite operands.

// This many origins are left as they are. The results of later origins are made finite.
uniform uint spared;
uint births;
// For the last spared origin: twice its operation's number, plus 1 for a NaN; and the columns of its operands.
uint last_site;
vec4 column_0, column_1, column_2, column_3, column_4, column_5, column_6, column_7;
bool is_last_spared;

// Runs after each operation. Keep it free of branches, calls and extra variables, since each costs a driver seconds on a
// large shader. `tainted` has the magnitudes of the operands that affect each component.
vec4 settle(uint site, vec4 result, uvec4 tainted) {
    uvec4 made = mix(uvec4(0), floatBitsToUint(result) & 0x7fffffffu, lessThan(tainted, uvec4(INFINITE)));
    uint worst = uint(is_watched) * max(max(made.x, made.y), max(made.z, made.w));
    births += uint(worst >= INFINITE);
    is_last_spared = worst >= INFINITE && births == spared;
    last_site = mix(last_site, 2u * site + uint(worst > INFINITE), is_last_spared);
    // A NaN becomes 0.5, and an infinity becomes 1e9 with the same sign.
    return mix(
        result,
        mix(uintBitsToFloat(floatBitsToUint(result) & 0x80000000u | floatBitsToUint(1e9)), vec4(0.5), greaterThan(made, uvec4(INFINITE))),
        greaterThanEqual(made, uvec4(mix(~0u, INFINITE, births > spared)))
    );
}

void store_columns(uint at, vec4 a, vec4 b, vec4 c, vec4 d) {
    store_floats(at, a);
    store_floats(at + 4u, b);
    store_floats(at + 8u, c);
    store_floats(at + 12u, d);
}

void finish_births() {
    if (is_watched && worst_output >= INFINITE && atomicExchange(words[0], 1u) == 0u) {
        store_bits(1u, uvec4(here, births, last_site), 4);
        store_columns(5u, column_0, column_1, column_2, column_3);
        store_columns(21u, column_4, column_5, column_6, column_7);
    }
}

// Counting. Each sum is 64 bits wide, and takes two words.

void add_count(uint at, uint count) {
    if (count > 0u && atomicAdd(words[at], count) > ~count) atomicAdd(words[at + 1u], 1u);
}

void add_heat(uint iterations) { imageAtomicAdd(heat, here, iterations); }
