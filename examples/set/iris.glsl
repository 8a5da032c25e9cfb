// A transition: the next scene opens from the centre.

uniform float softness; // = 0.25

vec4 transition(vec2 uv) {
    float away = length((uv - 0.5) * vec2(ratio, 1)) / length(0.5 * vec2(ratio, 1));
    float rim = progress * (1.0 + softness);
    return mix(getToColor(uv), getFromColor(uv), smoothstep(rim - softness, rim, away));
}
