#define ADD(a, b) (a + b)
void main() { gl_FragColor = vec4(ADD(1)); }
