uniform int n;
void main() {
    int count = 0;
    gl_FragColor = vec4(n > 0 && n < 9, n > 0 || count++ > 0, count, 1);
}
