// pow with a whole exponent, in one lane or in several.
bool holds() {
    float x = 1.5 + min(iTime, 0.0);
    vec4 low = vec4(pow(x, 1.0), pow(x, 2.0), pow(x, 3.0), pow(x, 4.0));
    vec4 high = vec4(pow(x, 5.0), pow(x, 6.0), pow(x, 7.0), pow(x, 8.0));
    return distance(low, vec4(1.5, 2.25, 3.375, 5.0625)) < 1e-3 && distance(high, low * 5.0625) < 1e-2
        && distance(pow(vec2(x), vec2(2, 3)), low.yz) < 1e-3 && distance(pow(vec2(x, 2), vec2(3)), vec2(3.375, 8)) < 1e-3;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
