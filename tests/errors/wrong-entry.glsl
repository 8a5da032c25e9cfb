void mainImage(out vec3 colour, in vec2 pixel) { colour = vec3(pixel, 0); }
