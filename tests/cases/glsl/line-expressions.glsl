// #line takes expressions, and __LINE__ in a macro's argument is that argument's own line.
#define SWAPPED(a, b) ivec2(b, a)
#define START 40
bool holds() {
    ivec2 lines = SWAPPED(__LINE__,
        __LINE__);
#line (START + 1) * 2 3 + 4
    return lines == ivec2(6, 5) && __LINE__ == 82 && __FILE__ == 7;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
