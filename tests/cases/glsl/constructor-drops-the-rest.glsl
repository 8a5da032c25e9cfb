// The last argument of a constructor may have components to spare.
bool holds() {
    vec4 v = vec4(1, 2, 3, 4) + min(iTime, 0.0);
    mat2 m = mat2(9, v);
    return m == mat2(9, 1, 2, 3) && vec3(0, v) == vec3(0, 1, 2) && ivec3(m) == ivec3(9, 1, 2) && float(m) == 9.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
