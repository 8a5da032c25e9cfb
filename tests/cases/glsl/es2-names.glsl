#version 100
// ES 1.00 has its own names for sampling and for the output, and fewer keywords and built-in functions.
precision mediump float;
uniform sampler2D image;
mat2 transpose(mat2 m) { return mat2(7.0); }
void main() {
    float uint = 1.0, smooth = 2.0, layout = 3.0;
    bool is_right = texture2D(image, vec2(0)).a + uint + smooth + layout == transpose(mat2(1.0))[0][0];
    gl_FragColor = is_right && __VERSION__ == 100 ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
