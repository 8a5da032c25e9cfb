void main() {
    mat3 m;
    m[1].zx = gl_FragCoord.xy;
    gl_FragColor.rgb = m[1];
}
