void main() {
    float weights[2] = float[](.25, .75);
    gl_FragColor = vec4(weights[1]);
}
