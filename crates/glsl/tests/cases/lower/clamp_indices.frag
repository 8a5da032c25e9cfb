uniform int index;
void main() { gl_FragColor = vec4(gl_FragCoord[index]); }
