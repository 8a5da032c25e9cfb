// Arguments are evaluated from the left, and an out argument's place is fixed before the call.
int counter = 0;
int next() { return ++counter; }
ivec3 three(int a, int b, int c) { return ivec3(a, b, c); }
void put(out int x, int y) { x = y; counter = 0; }
bool holds() {
    ivec3 seen = three(counter, next(), counter);
    int slots[3];
    put(slots[counter++], 7);
    return seen == ivec3(0, 1, 1) && slots[1] == 7 && slots[0] == 0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
