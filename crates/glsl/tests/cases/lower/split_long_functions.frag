#define X8(s) s s s s s s s s
void main() {
    float x = gl_FragCoord.x;
    X8(X8(X8(X8(x = sin(x);)) if (x > .5) return;))
    gl_FragColor = vec4(x);
}
