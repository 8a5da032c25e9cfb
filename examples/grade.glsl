// A filter: teal shadows, warm lights, a vignette and grain. It is a plain Shadertoy shader, and `--input` feeds it.

const vec3 LUMA = vec3(0.2126, 0.7152, 0.0722);

float grain(uvec3 seed) {
    uint bits = seed.x * 1664525u ^ seed.y * 22695477u ^ seed.z * 2891336453u;
    bits = (bits ^ bits >> 15u) * 2246822519u;
    return float((bits ^ bits >> 13u) & 0xffffu) / 65535.0 - 0.5;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 uv = pixel / iResolution.xy;
    vec4 source = texture(iChannel0, uv);
    vec3 graded = mix(source.rgb, smoothstep(0.0, 1.0, source.rgb), 0.6);
    graded += mix(vec3(0.0, 0.07, 0.1), vec3(0.08, 0.02, -0.08), dot(graded, LUMA));
    graded *= 1.0 - 0.9 * dot(uv - 0.5, uv - 0.5);
    graded += 0.03 * grain(uvec3(pixel, iFrame));
    colour = vec4(graded, source.a);
}
