// The sign of a float has the bits of a float, and divides like one.
bool holds() {
    float one = 1.0 + min(iTime, 0.0);
    return floatBitsToUint(sign(3.0 * one)) == 0x3f800000u && sign(one) / (sign(one) + sign(2.0 * one)) == 0.5;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
