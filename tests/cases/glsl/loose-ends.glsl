// A list of macro parameters may end in a comma, and a file in a backslash.
#define PICK(a, b,) b
void mainImage(out vec4 colour, in vec2 pixel) {
    colour = PICK(vec4(1, 0, 0, 1), vec4(0, 1, 0, 1));
}
\