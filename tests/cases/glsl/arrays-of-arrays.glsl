#version 430
// The first length of a nested array is the outermost, and braces can fill it.
const int GRID[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };
struct Pair { vec2 at; int n; };
bool holds() {
    int one = 1 + min(iFrame, 0);
    int copy[][3] = GRID;
    Pair pair = { { 1, 2 }, 3, };
    copy[one][2] += 10;
    return copy.length() == 2 && copy[0].length() == 3 && copy[1][2] == 16 && GRID[one][one] == 5 && pair.at.y == 2.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
