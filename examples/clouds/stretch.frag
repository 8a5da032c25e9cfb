out vec4 colour;

void main() {
    colour = texture(picture, gl_FragCoord.xy / iResolution.xy);
}
