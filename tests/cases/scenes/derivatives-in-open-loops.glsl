/*
[stripes]
width = 16
height = 16

[[pass]]
buffer = "stripes"
defines.STRIPES = 1

[[pass]]
image = "stripes"
*/
// A loop whose turns depend on the pixel takes derivatives, and picks mipmaps by them.
// Each block of four pixels takes the same turns, so they are defined.
void mainImage(out vec4 colour, in vec2 pixel) {
#ifdef STRIPES
    colour = vec4(int(pixel.x) % 2);
#else
    int turns = 1 + int(pixel.x) / 2 % 3;
    float slope = 0.0, grey = 0.0;
    for (int i = 0; i < turns; i++) {
        slope += dFdx(3.0 * pixel.x + slope);
        grey += texture(image, pixel / 4.0 + 0.5 / 16.0 - 0.125).r;
    }
    bool is_right = slope == 3.0 * float(turns) && abs(grey - 0.5 * float(turns)) < 0.02;
    colour = is_right ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
#endif
}
