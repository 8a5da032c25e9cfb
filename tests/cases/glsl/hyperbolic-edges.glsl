// Far from zero, tanh is 1 or -1, and asinh is still odd. NaN would fail every comparison here.
bool holds() {
    float zero = min(iTime, 0.0);
    vec4 far = vec4(45.0, -90.0, 1e4, -1e30) + zero;
    return all(lessThan(abs(tanh(far) - vec4(1, -1, 1, -1)), vec4(1e-6))) && !any(isnan(tanh(far)))
        && abs(tanh(0.5 + zero) - 0.4621172) < 1e-4 && abs(tanh(1e3 + zero) - 1.0) < 1e-6
        && abs(asinh(-1e5 + zero) + 12.206073) < 1e-3 && asinh(vec2(zero)) == vec2(0);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
