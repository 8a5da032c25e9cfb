// Two inout parameters are separate copies even when they are given one variable.
float mingle(inout float a, inout float b) { a += 1.0; return b; }
bool holds() {
    float x = 1.0;
    return mingle(x, x) == 1.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
