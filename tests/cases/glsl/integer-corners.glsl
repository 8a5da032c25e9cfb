// Unsigned negation wraps, shifts count modulo 32, and dividing by a constant zero compiles.
bool holds() {
    uint one = 1u + uint(min(iFrame, 0));
    int never = iTime < -1.0 ? int(one) / 0 + int(one) % 0 : 0;
    return -one == 0xffffffffu && one << 33 == 2u && (ivec2(-8, 8) * int(one)) >> uvec2(1, 2) == ivec2(-4, 2)
        && never == 0 && int(one) - 2147483647 - 2 == -2147483648;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
