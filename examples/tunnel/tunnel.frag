const float TAU = 6.2831853;
const int GATES = 24;

// How far a point is from the centre, as a hexagon measures it.
float hexagon(vec2 point) {
    point = abs(point);
    return max(point.x, dot(point, vec2(0.5, 0.8660254)));
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 ray = (2.0 * pixel - iResolution.xy) / iResolution.y;
    float travelled = 4.0 * iTime;
    vec3 light = vec3(0.02, 0.01, 0.05) + vec3(1.0, 0.5, 0.3) * kick * 0.05 / (0.02 + dot(ray, ray));

    for (int gate = 1; gate <= GATES; gate++) {
        float number = floor(travelled) + float(gate);
        float depth = 0.35 * (number - travelled);
        float angle = roll + 0.07 * number;
        vec2 point = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * ray * depth;
        float gap = abs(hexagon(point) - 1.0 - 0.5 * kick);

        // The edges are hard on purpose: `--samples` smooths them.
        float tube = step(gap, 0.012) + 0.004 / (gap + 0.01);
        float sparks = step(gap, 0.04) * step(0.92, fract(18.0 * atan(point.y, point.x) / TAU));
        vec3 tint = 0.55 + 0.45 * cos(0.35 * number + vec3(0.0, 2.0, 4.0));
        float haze = 1.0 - (number - travelled) / float(GATES);
        light += haze * haze * (tint * tube * (0.6 + 2.0 * kick) + 12.0 * hats * sparks);
    }
    colour = vec4(fade * (1.0 - exp(-1.5 * light)), 1.0);
}
