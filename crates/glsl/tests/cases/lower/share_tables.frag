#define EIGHT 1, 2, 3, 4, 5, 6, 7, 8
const int SMALL[] = int[](4, 5, 6), LARGE[] = int[](EIGHT, EIGHT, EIGHT, EIGHT);
uniform int index;
void main() { gl_FragColor = vec4(SMALL[index] + LARGE[index]); }
