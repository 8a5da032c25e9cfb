// A file with a space in its name is found and decoded.
void mainImage(out vec4 colour, vec2 pixel) {
    bool is_right = distance(texture(frames, vec2(0.5)).rgb, vec3(192, 64, 32) / 255.0) < 0.03;
    colour = is_right ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
