// The result of ?: can be indexed, whatever its type.

struct Row { int cells[2]; vec2 pair; };

bool holds() {
    bool yes = iTime >= 0.0;
    int one = int(yes), count = 0;
    vec3 a = vec3(1, 2, 3), b = vec3(4, 5, 6);
    mat2 m = mat2(1, 2, 3, 4), n;
    float[2] low = float[](1., 2.), high = float[](3., 4.);
    Row s = Row(int[](7, 8), vec2(9, 10)), t;
    return (yes ? a : b)[one] == 2.0 && (!yes ? a : b).zyx[one + 1] == 4.0 && (count++, yes ? a : b)[one] == 2.0
        && (yes ? m : n)[1][0] == 3.0 && (yes ? m : n)[one].y == 4.0 && (!yes ? low : high)[0] == 3.0
        && (yes ? s : t).cells[1] == 8 && (yes ? s.cells : t.cells)[one] == 8 && (yes ? s : t).pair[one] == 10.0
        && count == 1;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
