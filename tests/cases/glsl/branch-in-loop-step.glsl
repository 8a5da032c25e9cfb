// A step with a ?: that assigns still runs after continue, and not before the first turn.
bool holds() {
    int odd = 0, even = 0, turns = 0;
    for (int i = 0; i < 4; i++ % 2 == 0 ? even++ : odd++) {
        if (i == 0) continue;
        turns++;
    }
    return odd == 2 && even == 2 && turns == 3;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
