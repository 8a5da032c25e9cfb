void mainImage(out vec4 colour, in vec2 pixel) {
    colour = pixel.x < 2.5 ? vec4(1.5, 0.5, pixel.y / 4.0, 0.25) : vec4(0, 0, 1, 0);
}
