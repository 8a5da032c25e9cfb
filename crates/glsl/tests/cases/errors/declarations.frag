const float unset;
void nothing;
float open[];
void main() {
    uniform float local;
    sampler2D picture;
    gl_FragColor = vec4(open[int(gl_FragCoord.x)]);
}
