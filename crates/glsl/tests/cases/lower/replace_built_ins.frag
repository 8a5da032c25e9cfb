uniform float x;
void main() {
    float whole;
    gl_FragColor = vec4(modf(x, whole), smoothstep(1., 0., x), length(x), clamp(x, whole, 1.));
}
