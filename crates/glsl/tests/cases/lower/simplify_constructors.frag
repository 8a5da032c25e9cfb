uniform vec4 v;
void main() { gl_FragColor = vec4(mat2(v)[0], bvec2(v)) + vec4(v.xyz, v); }
