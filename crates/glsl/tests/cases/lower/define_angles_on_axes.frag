// with: metal
void main() { gl_FragColor = vec4(atan(gl_FragCoord.y, gl_FragCoord.x)); }
