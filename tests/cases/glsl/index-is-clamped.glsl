// An index beyond either end reads the nearest element.
bool holds() {
    int zero = min(iFrame, 0);
    float values[3] = float[](1.0, 2.0, 3.0);
    return values[zero - 1] == 1.0 && values[zero + 9] == 3.0 && vec2(4, 5)[zero - 7] == 4.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
