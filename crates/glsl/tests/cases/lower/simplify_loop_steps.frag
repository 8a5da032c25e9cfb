uniform int n;
void main() {
    int i = 0;
    do { if (i == 2) continue; gl_FragColor++; } while (++i < n);
}
