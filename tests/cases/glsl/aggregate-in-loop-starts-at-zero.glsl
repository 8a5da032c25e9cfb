// Arrays and structs are zero again on every turn, and as out parameters.
struct Tally { int counts[2]; };
void bump(out Tally tally) { tally.counts[1]++; }
bool holds() {
    int sum = 0;
    Tally kept = Tally(int[](5, 5));
    for (int i = 0; i < 3; i++) {
        int fresh[2];
        bump(kept);
        sum += ++fresh[i & 1] + kept.counts[1];
    }
    return sum == 6;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
