// ## joins tokens, __LINE__ counts lines, and a macro's arguments may span a conditional.
#define JOIN(a, b) a##b
#define SUM(a, b) ((a) + (b))
#define LATER SUM
const int JOIN(lu, cky) = JOIN(1, 3) JOIN(, ) + JOIN(, 0);
bool holds() {
    int line = __LINE__;
#line 100
    return lucky == 13 && line == 7 && __LINE__ == 100 && __VERSION__ == 300 && LATER(1,
#ifdef GL_ES
        2
#else
        5
#endif
    ) == 3;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
