// Bools repeat, shorten and convert like numbers.
bool holds() {
    bool yes = iTime > -1.0;
    bvec3 mask = bvec3(yes, !yes, yes);
    return vec3(yes) == vec3(1) && vec2(mask) == vec2(1, 0) && float(mask) == 1.0 && mat2(yes) == mat2(1)
        && ivec4(mask, yes) == ivec4(1, 0, 1, 1) && bvec2(vec3(0, iTime + 2.0, 0)) == bvec2(false, true)
        && mix(mask, not(mask), mask) == bvec3(false);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
