// Tables of any size and element type read the same, `const` or not, and one that is written to stays a variable.
#define FOUR(n) n, n + 1, n + 2, n + 3
#define SIXTEEN(n) FOUR(n), FOUR(n + 4), FOUR(n + 8), FOUR(n + 12)
#define FORTY_NINE SIXTEEN(-9), SIXTEEN(7), SIXTEEN(23), 99
#define DOT(x) Dot(mat2(x), x > 3.0, vec3(x, 1.0 / 0.0, -x))
struct Dot { mat2 turn; bool is_far; vec3 at; };
const Dot DOTS[] = Dot[](DOT(1.0), DOT(2.0), DOT(3.0), DOT(4.0), DOT(5.0));
int unchanged[] = int[](FORTY_NINE), changed[] = int[](FORTY_NINE), passed[] = int[](FORTY_NINE);
void negate(inout int n) { n = -n; }
bool holds() {
    int zero = min(iFrame, 0), local[] = int[](FORTY_NINE), late[2];
    int before = late[zero];
    late = int[](5, 6);
    changed[3]++;
    negate(passed[zero]);
    Dot dot = DOTS[zero + 3];
    return unchanged[zero + 6] == -3 && local[zero + 48] == 99 && local[zero + 60] == 99 && local[1] == -8
        && changed[zero + 3] == -5 && passed[zero] == 9 && before == 0 && late[zero] == 5
        && dot.is_far && dot.turn == mat2(4) && dot.at.z == -4.0 && isinf(dot.at.y);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
