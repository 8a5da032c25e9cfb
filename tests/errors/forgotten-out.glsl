void mainImage(vec4 colour, vec2 pixel) { colour = vec4(1); }
