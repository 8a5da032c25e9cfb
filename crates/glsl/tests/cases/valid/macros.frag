#define JOIN(a, b) a ## b
#define TWICE(x) ((x) + \
    (x))
#if defined(GL_ES) || __VERSION__ != 330
#error the default version is 330
#elif TWICE(2) == 4
#define COLOUR JOIN(vec, 4)(__LINE__)
#endif
void main() { gl_FragColor = TWICE(COLOUR); }
