// Globals are initialised in order, calls included.
int calls;
int next() { return ++calls; }
int first = next(), second = next() * 10;
bool holds() {
    return first == 1 && second == 20;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
