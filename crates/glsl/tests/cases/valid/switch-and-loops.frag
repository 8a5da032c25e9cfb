uniform int mode;
int choose() {
    int sum = 0;
    switch (mode) {
        case 0:
        case 1: sum++; break;
        case 2: return sum;
        default: do { if (++sum == 3) continue; } while (sum < mode);
    }
    return sum;
}
void main() { if (choose() == 1) discard; gl_FragColor = vec4(1); }
