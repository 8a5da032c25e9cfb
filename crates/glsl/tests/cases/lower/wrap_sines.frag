// with: wgsl
out vec4 c;

void main() {
    c = vec4(sin(gl_FragCoord.xy), cos(gl_FragCoord.x), 3.402823466e38);
}
