/*
[[pass]]
[[pass]]
*/
#ifdef GRIM_PASS_0
void mainImage(out vec4 colour, in vec2 pixel) { gl_FragColor = vec4(1); }
#else
layout(location = 1) out vec4 colour;
void main() { colour = vec4(1); }
#endif
