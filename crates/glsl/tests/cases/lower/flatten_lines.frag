uniform sampler1D ramp;
void main() { gl_FragColor = texture(ramp, gl_FragCoord.x); }
