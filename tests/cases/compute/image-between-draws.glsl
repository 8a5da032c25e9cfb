/*
[canvas]
buffer = "f16"

[[pass]]
buffer = "canvas"

[[pass]]
compute = true
dispatch = "canvas"
loop = 3
options = { counter = "turn" }
image = "canvas"
before = "canvas"

[[pass]]
buffer = "canvas"
blend = { src = "one", dst = "one" }

[[pass]]
canvas = "canvas"
*/
// Draws and stores see each other's texels. A sampler has them as they were before the turn.

#ifdef GRIM_COMPUTE
layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba16f) uniform image2D image;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    imageStore(image, texel, imageLoad(image, texel) + float(turn));
    imageStore(image, texel, imageLoad(image, texel) + texture(before, vec2(0.5)));
}
#else
out vec4 colour;

void main() {
#ifdef GRIM_PASS_3
    colour = distance(textureLod(canvas, vec2(0.5), 3.0), vec4(13)) < 0.1 ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
#else
    colour = vec4(1);
#endif
}
#endif
