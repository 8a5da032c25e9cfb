// A loop's condition may declare its variable, and a declaration may leave out its first name.
bool holds() {
    int, n = 0;
    float;
    while (bool more = n < 3) n += int(more);
    return n == 3;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
