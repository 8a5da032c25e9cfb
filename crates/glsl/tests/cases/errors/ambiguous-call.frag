float pick(float a, int b) { return a; }
float pick(int a, float b) { return b; }
void main() { gl_FragColor = vec4(pick(1, 1)); }
