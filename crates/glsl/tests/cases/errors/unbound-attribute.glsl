// with: host
in vec4 position;
void main() { gl_Position = position; }
// fragment
void main() { gl_FragColor = vec4(1); }
