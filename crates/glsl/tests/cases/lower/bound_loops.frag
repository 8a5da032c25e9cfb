void main() {
    for (int i = 0; i < 4; i++) gl_FragColor.r++;
    while (gl_FragColor.g < gl_FragCoord.x) gl_FragColor.g *= 2.;
}
