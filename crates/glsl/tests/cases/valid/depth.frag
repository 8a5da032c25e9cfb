// with: depth
void main() { gl_FragDepth = gl_FragCoord.z * 0.5; }
