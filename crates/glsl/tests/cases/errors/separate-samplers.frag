uniform texture2D picture;
uniform sampler smoothly;
void main() {
    gl_FragColor = texture(sampler2D(smoothly, picture), vec2(0));
    gl_FragColor = texture(sampler3D(picture, smoothly), vec3(0));
    gl_FragColor = texture(smoothly, vec2(0));
}
