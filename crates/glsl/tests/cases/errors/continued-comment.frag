// A drawing may end in a backslash, as long as a comment follows: /\
// and so may a macro that is turned off.
// #define TWICE(x) \
       (2.0 * (x))
void main() {
    gl_FragColor = vec4(0); // C:\shaders\
    gl_FragColor.g = 1.0;
#if 0
    // Nor does it matter here: \
    gl_FragColor.b = 1.0;
#endif
}
