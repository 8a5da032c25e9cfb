// Gathers, offsets and projections read the texels that OpenGL would, and a vertex stage reads the first level.
/*
[grid]
width = 4
height = 4

[keys]
keyboard = true

[[pass]]
buffer = "grid"

[[pass]]
grid = "grid"
keys = "keys"
*/
#ifdef GRIM_VERTEX_PASS_1
flat out float seen;
void main() {
    seen = texture(grid, vec2(0.375, 0.625)).x;
    gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1);
}
#elif defined GRIM_FRAGMENT_PASS_1
flat in float seen;
void mainImage(out vec4 colour, in vec2 pixel) {
    bool holds = seen == 21 && textureGather(grid, vec2(0.5, 0.25)) == vec4(11, 12, 2, 1)
        && textureGatherOffset(grid, vec2(0.5, 0.25), ivec2(2, 0), 0) == vec4(13, 10, 0, 3)
        && textureOffset(grid, vec2(0.125), ivec2(1, 2)).x == 21 && textureProj(grid, vec4(0.75, 0.25, 9, 2)).x == 1
        && textureQueryLevels(grid) == 3 && textureSize(grid, 1) == ivec2(2) && textureQueryLod(grid, pixel / 2).y == 1
        && textureSize(keys, 0) == ivec2(256, 3) && texelFetch(keys, ivec2(65, 2), 0) == vec4(0, 0, 0, 1);
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
#else
void mainImage(out vec4 colour, in vec2 pixel) { colour = vec4(floor(pixel.x) + 10 * floor(pixel.y)); }
#endif
