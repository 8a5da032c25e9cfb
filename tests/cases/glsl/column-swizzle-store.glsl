// A column of a matrix can be written through a swizzle.
bool holds() {
    int one = 1 + min(iFrame, 0);
    mat3 m = mat3(0);
    m[one].zx = vec2(1, 2);
    m[2].y++;
    m[1].xz = m[1].zx;
    return m == mat3(0, 0, 0, 1, 0, 2, 0, 1, 0);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
