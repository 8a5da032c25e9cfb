// Cases may return, share a body, declare variables for each other, or be empty at the end.
int pick(uint n) {
    switch (n) {
        case 0u: case 1u: return 1;
        case 2u: { int x = 5; if (n > 1u) return x; else return 0; }
        case 3u: int shared_by_cases; break;
        case 4u: shared_by_cases = 7; return shared_by_cases;
        default:
    }
    switch (n) {}
    return -1;
}
bool holds() {
    uint zero = uint(min(iFrame, 0));
    return pick(zero) == 1 && pick(zero + 2u) == 5 && pick(zero + 3u) == -1 && pick(zero + 4u) == 7 && pick(9u) == -1;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
