#define X8(s) s s s s s s s s
#define CASE(n) case n: X8(X8(x = sin(x);)) break;
#define CASES_4(n) CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 3)
#define CASES_16(n) CASES_4(n) CASES_4(n + 4) CASES_4(n + 8) CASES_4(n + 12)
uniform int mode;
void main() {
    float x = gl_FragCoord.x;
    switch (mode) { CASES_16(0) CASES_16(16) CASES_16(32) CASES_16(48) CASES_4(64) default: x = 0.; }
    gl_FragColor = vec4(x);
}
