// A sum of a thousand terms is not nesting.
#define TEN(x) x + x + x + x + x + x + x + x + x + x
bool holds() {
    float one = 1.0 + min(iTime, 0.0);
    return TEN(TEN(TEN(one))) == 1000.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
