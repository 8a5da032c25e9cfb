struct Pair { int id; int parts[2]; };
void main() { Pair a, b; gl_FragColor = vec4(a != b); }
