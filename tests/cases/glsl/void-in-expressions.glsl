// Void calls can stand in commas, in ?: and in the step of a loop.
int total = 0;
void add(int n) { total += n; }
bool holds() {
    add(1), add(2);
    iTime < -1.0 ? add(100) : add(10);
    for (int i = 0; i < 3; add(1000), i++) if (i == 1) continue;
    return total == 3013;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
