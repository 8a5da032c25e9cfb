// atan(y, x) has its value on both axes.
const float PI = 3.14159265;
bool holds() {
    float zero = min(iTime, 0.0), two = 2.0 + zero;
    vec4 angles = atan(vec4(zero, two, zero, -two), vec4(two, zero, -two, zero));
    angles.z = abs(angles.z);
    return all(lessThan(abs(angles - vec4(0, 0.5, 1, -0.5) * PI), vec4(1e-3)))
        && abs(atan(-two, zero) + 0.5 * PI) < 1e-3 && abs(abs(atan(zero, -two)) - PI) < 1e-3
        && abs(atan(-two, -two) + 0.75 * PI) < 1e-3 && abs(atan(zero, two)) < 1e-3;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
