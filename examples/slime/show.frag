out vec4 colour;

void main() {
    vec2 scent = texture(trail, gl_FragCoord.xy / iResolution.xy).rg;
    vec3 light = scent.r * scent.r * vec3(0.05, 0.022, 0.004) + scent.g * vec3(0.004, 0.035, 0.06);
    colour = vec4(sqrt(1.0 - exp(-light)), 1);
}
