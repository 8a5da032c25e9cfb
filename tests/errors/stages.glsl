/*
[[pass]]
*/
#ifdef GRIM_VERTEX
in vec3 position;
out vec3 tint;
out vec2 coordinate;
void main() { gl_Position = vec4(position, 1); }
#else
in vec4 tint;
in vec2 coordinates;
out ivec4 colour;
void main() { colour = ivec4(tint + coordinates.xyxy); }
#endif
