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
// A case that shares its body may come before one that falls through.
int fall(int n) {
    int sum = 0;
    switch (n) {
        case 0: case 1: sum += 1; break;
        case 2: default: case 3: sum += 10;
        case 4: sum += 100;
        case 5: case 6: sum += 1000;
    }
    return sum;
}
bool holds() {
    uint zero = uint(min(iFrame, 0));
    int from = int(zero);
    if (ivec4(fall(from), fall(from + 2), fall(from + 4), fall(from + 5)) != ivec4(1, 1110, 1100, 1000)) return false;
    return pick(zero) == 1 && pick(zero + 2u) == 5 && pick(zero + 3u) == -1 && pick(zero + 4u) == 7 && pick(9u) == -1;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
