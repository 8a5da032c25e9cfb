// Samplers may sit in structs and arrays, and be passed along inside them.
struct Layer { float gain; sampler2D image; };
uniform Layer layers[2];
float opacity(Layer layer) { return texture(layer.image, vec2(0)).a + layer.gain; }
bool holds() {
    return opacity(layers[1]) == 1.0 && textureSize(iCh2.sampler, 0) == ivec2(1) && iCh2.loaded == 0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
