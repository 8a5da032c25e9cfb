// An array in a struct is the same type as one outside.
struct Cell { bool live; };
struct Row { float weights[2]; Cell cells[2]; };
float sum(float values[2]) { return values[0] + values[1]; }
void fill(out float values[2]) { values = float[](3.0, 4.0); }
bool holds() {
    Row a = Row(float[](1.0, iTime), Cell[](Cell(true), Cell(false))), b;
    fill(b.weights);
    b.cells = a.cells;
    float chosen[2] = iTime < -1.0 ? a.weights : b.weights;
    return sum(b.weights) == 7.0 && chosen[1] == 4.0 && b.cells[0].live && b.cells == a.cells;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
