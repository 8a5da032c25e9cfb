// clamp with its limits crossed gives the upper one, and smoothstep with equal edges still compiles.
bool holds() {
    float x = 0.5 + min(iTime, 0.0);
    return clamp(x, 2.0, 1.0) == 1.0 && clamp(int(x), 3, -3) == -3 && smoothstep(0.25, 0.25, x) == 1.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
