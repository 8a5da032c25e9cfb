#version 430
layout(local_size_x = 16, local_size_y = 16) in;
layout(r32ui) readonly uniform uimage2D crowd;
layout(rg16f) writeonly uniform image2D trail;

const float AGENTS = 1048576.0;

// Red is the scent, which is 1 if the agents are spread evenly. Green remembers it for longer.
void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec2 blurred = vec2(0);
    for (int corner = 0; corner < 4; corner++) {
        vec2 offset = 0.5 + 0.6 * vec2(corner & 1, corner >> 1) - 0.3;
        blurred += 0.25 * texture(before, (vec2(texel) + offset) / iResolution.xy).rg;
    }
    float density = float(imageLoad(crowd, texel).r) * iResolution.x * iResolution.y / AGENTS;
    imageStore(trail, texel, vec4(mix(vec2(density), blurred, vec2(fade, 0.985)), 0, 0));
}
