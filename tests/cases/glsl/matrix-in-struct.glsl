// A struct can hold a mat2, alone or in an array, and every part of it can be read and written.
struct Pose { float lead; mat2 turn; mat3x2 steps[2]; };
const Pose REST = Pose(1.0, mat2(1, 2, 3, 4), mat3x2[](mat3x2(1), mat3x2(2)));
void twice(inout mat2 m) { m *= 2.0; }
float corner(mat3x2 list[2]) { return list[1][1].y; }
bool holds() {
    int one = 1 + min(iFrame, 0);
    Pose a = REST, b = Pose(0.0, a.turn, a.steps);
    twice(b.turn);
    b.turn[one] = vec2(7, 9);
    b.turn[0].y = 5.0;
    b.steps[one][one].yx = vec2(6, 8);
    a.steps = b.steps;
    return b.turn == mat2(2, 5, 7, 9) && REST.turn * vec2(one, 0) == vec2(1, 2) && corner(a.steps) == 6.0
        && a != REST && REST.steps[one][0].x == 2.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
