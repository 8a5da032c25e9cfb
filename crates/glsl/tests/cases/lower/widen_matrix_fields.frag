struct Frame { mat2 rotation; };
void main() {
    Frame frame = Frame(mat2(gl_FragCoord.x));
    gl_FragColor.xy = frame.rotation * gl_FragCoord.xy;
}
