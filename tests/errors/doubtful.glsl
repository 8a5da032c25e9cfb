#define COUNT 5
#define HALF(n) float(n/2)
// <meta id="gain_min">2</meta> <meta id="gain_max">1</meta>
uniform float gain = 1.0;

void mainImage(out vec4 colour, vec2 p) {
    float cube_root = pow(p.x, 1/3);
    vec2 half_way = vec2(1/2) + 3/4 * p;
    float meant = float(COUNT/2) + 4/2 + p.x * 1/2 + HALF(3) + gain;
    int whole = 7/2;
}
