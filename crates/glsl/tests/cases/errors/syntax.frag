float first(float x) {
    float y = x * 2.0
    return y + (float) 3;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    float lost = (pixel.x + ;
    int in = 089;
    colour = vec4(lost, first(pixel.y), “0”, missing);
    colour.a = undeclared;
}
