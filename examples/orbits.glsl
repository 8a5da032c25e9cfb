/*
# A loop of two seconds for a stage screen, with nothing behind it. Its keys end where they start.

[spread]
uniform = 0.0
keys = [
    { time = 0, value = 0.55 },
    { time = 1, value = 0.85, ease = "smooth" },
    { time = 2, value = 0.55, ease = "smooth" },
]

[tint]
uniform = [1.0, 1.0, 1.0]
keys = [
    { time = 0, value = [1.0, 0.35, 0.2] },
    { time = 1, value = [0.2, 0.7, 1.0], ease = "smooth" },
    { time = 2, value = [1.0, 0.35, 0.2], ease = "smooth" },
]

[[pass]]
*/

const float TAU = 6.2831853, SECONDS = 2.0;

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 point = (2.0 * pixel - iResolution.xy) / iResolution.y;
    colour = vec4(0.0);
    for (float ring = 1.0; ring <= 5.0; ring++) {
        // A whole number of turns brings each ring back to its start.
        float turns = (ring - 3.0) * iTime / SECONDS;
        float beads = 4.0 * ring;
        float angle = atan(point.y, point.x) / TAU - turns;
        float nearest = TAU * (round(angle * beads) / beads + turns);
        vec2 centre = spread * ring / 5.0 * vec2(cos(nearest), sin(nearest));
        vec2 onBead = (point - centre) / 0.05;
        if (length(onBead) < 1.0) {
            float light = 1.0 - 0.35 * distance(onBead, vec2(-0.3, 0.4));
            colour = vec4(light * mix(vec3(1.0), tint, ring / 5.0), 1.0);
        }
    }
}
