layout(location = 1) out vec4 colour;
void main() { colour = vec4(1); }
