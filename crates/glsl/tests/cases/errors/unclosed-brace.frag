float first(float x) {
    if (x > 0.0) {
        return x;
    return 0.0;
}

void mainImage(out vec4 colour, in vec2 pixel) { colour = vec4(first(pixel.x)); }
