#define GLOW(colour, amount) (colour.rgb * amount + vec2(1))
#define SIZE 2
#define SIZE 3

void mainImage(out vec4 colour, in vec2 pixel) {
    colour.rgb = GLOW(colour, 2.0);
    colour.rgb = GLOW(colour, pixle.x);
}
