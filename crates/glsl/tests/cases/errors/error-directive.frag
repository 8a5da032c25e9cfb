#ifndef QUALITY
#error define QUALITY first
#endif
void main() { gl_FragColor = vec4(1); }
