// with: direct3d
void main() { gl_FragColor = sign(gl_FragCoord); }
