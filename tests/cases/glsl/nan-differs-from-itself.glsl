// The usual test for NaN works, and infinity takes part in min and in comparisons.
bool holds() {
    float zero = min(iTime, 0.0), nan = uintBitsToFloat(0x7fc00000u + uint(zero)), far = 1.0 / 0.0;
    vec2 pair = vec2(zero, nan);
    return nan != nan && !(nan == nan) && zero == zero && pair != pair && !(pair == pair)
        && notEqual(pair, pair) == bvec2(false, true) && equal(pair, pair) == bvec2(true, false)
        && min(far, 3.0 + zero) == 3.0 && zero < far && isinf(far + zero);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
