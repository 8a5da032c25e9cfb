void halve(inout float x) { x *= .5; }
void main() {
    int i = 0;
    gl_FragColor[i++] += 1.;
    halve(gl_FragColor[i++]);
}
