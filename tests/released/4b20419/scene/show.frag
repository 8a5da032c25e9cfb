uniform usampler2D grid;
out vec4 colour;
void main() {
    float levels[] = float[](
        float(texelFetch(grid, ivec2(0), 0).r) / 5.0, fade, gain, beat,
        texture(inner, vec2(0.5)).r, texture(stills, vec2(0.5)).r);
    colour = vec4(vec3(levels[int(gl_FragCoord.x)]), 1);
}
