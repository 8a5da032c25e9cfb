uniform float x, y;
void main() { gl_FragColor = vec4(x != x, x != y, x == y, 1); }
