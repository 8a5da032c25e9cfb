// Constants may be infinite, and isinf and isnan tell what they are.
const vec2 FAR = vec2(1.0 / 0.0, 1e39);
float lowest = -FAR.x;
bool holds() {
    float zero = min(iTime, 0.0), nan = uintBitsToFloat(0x7fc00000u + uint(zero));
    return all(isinf(FAR + zero)) && lowest < -1e38 && isnan(nan) && !isinf(nan) && !any(isnan(FAR + zero));
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
