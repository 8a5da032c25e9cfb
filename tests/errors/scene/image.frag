#include "lib/shade.glsl"
void main() { gl_FragColor = texture(before, vec2(noise(1.0))); }
