out vec4 colour;
void main() {}
