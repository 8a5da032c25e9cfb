// with: direct3d
uniform int index;
void main() { vec2 v; v[index] = 1.; gl_FragColor.xy = v; }
