// The clip fills the screen and keeps its shape. `p` is in screen heights from the middle.
vec3 frame(vec2 p) {
    float zoom = max(1.0, iResolution.z / clip_Resolution.z);
    return texture(clip, 0.5 + p / vec2(clip_Resolution.z, 1.0) / zoom).rgb;
}

vec4 inks(vec3 light) {
    float brightest = max(max(light.r, light.g), max(light.b, 1e-3));
    return vec4(1.0 - light / brightest, 1.0 - sqrt(brightest));
}

// Each ink has a grid at its own angle, so that the dots do not pile up.
float coverage(vec2 p, int ink) {
    float angle = radians(vec4(15, 75, 0, 45)[ink]);
    mat2 toGrid = dots * mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
    vec2 cell = toGrid * p, centre = floor(cell) + 0.5;
    float radius = 0.62 * sqrt(inks(frame(inverse(toGrid) * centre))[ink]);
    return clamp((radius - distance(cell, centre)) * iResolution.y / dots, 0.0, 1.0);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 p = (pixel - 0.5 * iResolution.xy) / iResolution.y;
    vec3 printed = vec3(0.98, 0.95, 0.88) * (1.0 - 0.9 * coverage(p, 3));
    for (int ink = 0; ink < 3; ink++) printed[ink] *= 1.0 - 0.9 * coverage(p, ink);

    float line = iMouse.x > 0.0 ? iMouse.x : 0.35 * iResolution.x;
    colour = vec4(pixel.x < line ? frame(p) : printed, 1.0);
}
