uniform sampler2D layers[2];
uniform int layer;
void main() { gl_FragColor = textureLod(layers[layer], vec2(0), 0.); }
