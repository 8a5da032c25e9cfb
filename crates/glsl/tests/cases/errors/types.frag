struct Hit { float distance; vec3 normal; };
float shade(Hit hit, out float gloss) { return hit.normal; }

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec3 colour = vec3(fragCoord);
    vec4 fog = vec4(0.5);
    Hit hit = Hit(1.0);
    colour = mix(colour, fog, 0.5);
    colour.x = iTime % 2.0 + fragCoord.z + hit.distanse;
    colour += fog;
    if (colour < fog.rgb || iTime) iTime = 0.0;
    fragColor = vec4(lerp(colour, colur, 0.5), shade(hit, 1.0) + shade(hit) + later());
}

float later() { return 1.0; }
