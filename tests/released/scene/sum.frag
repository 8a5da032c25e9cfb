void mainImage(out vec4 colour, in vec2 pixel) {
    colour = texelFetch(before, ivec2(pixel), 0) + gain * RED;
}
