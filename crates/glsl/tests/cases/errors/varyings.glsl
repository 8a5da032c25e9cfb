out vec3 tint;
out vec2 coordinate;
void main() { gl_Position = vec4(1); }
// fragment
in vec4 tint;
in vec2 coordinates;
out ivec4 colour;
void main() { colour = ivec4(tint + coordinates.xyxy); }
