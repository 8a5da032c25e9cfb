// A white disc with ripples, over whatever the host feeds.
void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 uv = pixel / iResolution.xy;
    float distance = length(pixel - 0.5 * iResolution.xy) / iResolution.y - radius;
    float disc = smoothstep(1.5 / iResolution.y, 0.0, distance);
    float ripples = (0.5 + 0.5 * cos(90.0 * distance - 6.0 * iTime)) * smoothstep(0.15, 0.0, distance);
    colour = vec4(mix(texture(backdrop, uv).rgb, vec3(1), max(disc, 0.6 * ripples)), 1);
}
