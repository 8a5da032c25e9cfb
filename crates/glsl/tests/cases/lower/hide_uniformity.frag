// with: hidden-uniformity
uniform float level;
void main() { gl_FragColor = vec4(level); }
