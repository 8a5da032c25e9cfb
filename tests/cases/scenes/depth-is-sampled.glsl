// The attachment after the colours is depth, gl_FragDepth sets it, and it can be filtered.
/*
[layer]
buffer = ["u8", "f16"]
depth = "f32"

[[pass]]
buffer = "layer"
depth = "always"

[[pass]]
distance_to = { resource = "layer", attachment = 2 }
unwritten = { resource = "layer", attachment = 1 }
*/
out vec4 colour;
void main() {
#ifdef GRIM_PASS_0
    gl_FragDepth = gl_FragCoord.x < 32 ? 0.25 : 0.75;
    colour = vec4(1);
#else
    bool holds = texelFetch(distance_to, ivec2(0), 0) == vec4(0.25, 0, 0, 1)
        && abs(textureLod(distance_to, vec2(0.5), 10).x - 0.5) < 1e-3 && texture(unwritten, vec2(0)) == vec4(0, 0, 0, 1);
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
#endif
}
