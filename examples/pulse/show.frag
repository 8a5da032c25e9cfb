void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 p = (pixel - 0.5 * iResolution.xy) / iResolution.y;

    // The upper row is the waveform, with silence at one half.
    float wave = texture(music, vec2(0.5 + 4.0 * p.x, 0.75)).r - 0.5;
    float scope = smoothstep(0.005, 0.0, abs(p.y - 0.2 * wave)) * smoothstep(0.12, 0.08, length(p));

    vec3 light = texture(rings, pixel / iResolution.xy).rgb + 2.0 * scope;
    colour = vec4(vec3(0.02, 0.01, 0.05) + 1.0 - exp(-light), 1.0);
}
