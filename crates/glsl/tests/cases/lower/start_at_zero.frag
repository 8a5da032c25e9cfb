float add_one(out float x) { if (x++ > 0.) return x; }
void main() {
    for (int i = 0; i < 2; i++) { float x; gl_FragColor += add_one(x); }
}
