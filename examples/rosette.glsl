// A print: the engraved rosette of a banknote. Its lines are finer than a screen's pixels, so it wants `--samples`.

const float TAU = 6.2831853;
const vec3 PAPER = vec3(0.96, 0.93, 0.85);

// Whether a point lies on one of many waves that weave between two circles.
float weave(vec2 point, float inner, float outer, float lobes, float strands) {
    float angle = atan(point.y, point.x);
    float radius = length(point) * (1.0 + 0.04 * cos(12.0 * angle));
    float ink = 0.0;
    for (float strand = 0.0; strand < strands; strand++) {
        float phase = lobes * angle + TAU * strand / strands;
        float wave = mix(inner, outer, 0.5 + 0.5 * sin(phase));
        float slope = 0.5 * (outer - inner) * lobes * cos(phase) / radius;
        ink = max(ink, step(abs(radius - wave), 0.0016 * sqrt(1.0 + slope * slope)));
    }
    return ink;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 point = (2.0 * pixel - iResolution.xy) / min(iResolution.x, iResolution.y);
    vec3 sheet = PAPER * mix(vec3(1.0, 0.9, 0.8), vec3(0.85, 0.95, 1.0), smoothstep(0.0, 1.6, length(point)));
    sheet *= mix(vec3(1.0), vec3(0.05, 0.3, 0.35), weave(point, 0.58, 0.9, 12.0, 10.0));
    sheet *= mix(vec3(1.0), vec3(0.7, 0.15, 0.15), weave(point, 0.3, 0.64, 6.0, 12.0));
    sheet *= mix(vec3(1.0), vec3(0.1, 0.15, 0.4), weave(point, 0.05, 0.34, 4.0, 9.0));
    colour = vec4(sheet, 1.0);
}
