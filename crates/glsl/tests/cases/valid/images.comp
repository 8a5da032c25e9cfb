layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba8) readonly uniform image2D source;
layout(rgba16f) writeonly uniform image2D target;
layout(r32ui) uniform uimage2D histogram;
uniform usampler2D labels;
void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID);
    vec4 colour = imageLoad(source, texel);
    imageStore(target, texel, colour * float(texelFetch(labels, texel, 0).r));
    imageAtomicAdd(histogram, ivec2(colour.r * 255., 0), 1u);
}
