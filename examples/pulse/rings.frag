// The lower row of an audio texture is the spectrum, from 0 to 11 kHz.
float loudness(float octaves) { return texture(music, vec2(exp2(octaves - 7.0), 0.25)).r; }

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 p = (pixel - 0.5 * iResolution.xy) / iResolution.y;
    float around = abs(atan(p.x, -p.y)) / 3.14159;
    float level = pow(loudness(7.0 * around), 3.0);

    float gap = abs(length(p) - 0.13 - 0.1 * level - 0.03 * loudness(0.0));
    vec3 hue = 0.55 + 0.45 * cos(4.5 * around + 0.8 * music_Time + vec3(0, 2, 4));
    vec3 ring = hue * (0.15 + 2.0 * level) * smoothstep(0.006, 0.0, gap);

    vec3 past = texture(before, 0.5 + (pixel / iResolution.xy - 0.5) * 0.972).rgb;
    colour = vec4(ring + 0.94 * past, 1.0);
}
