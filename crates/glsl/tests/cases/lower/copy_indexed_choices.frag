uniform int index;
uniform vec2 a, b;
void main() { gl_FragColor = vec4((index > 0 ? a : b)[index]); }
