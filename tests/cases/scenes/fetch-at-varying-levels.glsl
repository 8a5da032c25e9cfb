// Neighbouring pixels may fetch from different levels, each within its own level's size.
/*
[grid]
width = 8
height = 8

[[pass]]
buffer = "grid"

[[pass]]
grid = "grid"
*/
void mainImage(out vec4 colour, in vec2 pixel) {
    colour = vec4(1);
#ifdef GRIM_PASS_1
    int level = int(pixel.x + 1) % 2 * 2, side = 8 >> level;
    bool holds = texelFetch(grid, ivec2(side - 1), level).x == 1 && texelFetch(grid, ivec2(side), level).x == 0;
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
#endif
}
