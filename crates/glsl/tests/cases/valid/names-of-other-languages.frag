struct kernel { float fn, let; };
float override(kernel device) { return device.fn + device.let; }
void main() {
    float var = 1., half = .5, cbuffer = 2., texture = 3.;
    gl_FragColor = vec4(override(kernel(var, half)), cbuffer, texture, 1);
}
