// The missing brace is not blamed, since the parser stops at the limit.
#define X8(s) s s s s s s s s
void main() {
    gl_FragColor = vec4(X8(X8(X8(- -))) 1);
