// Makes one frame's image the next one's back image, and starts it anew.

layout(local_size_x = 16, local_size_y = 8) in;
uniform uimage2D front, back;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    imageStore(back, texel, imageLoad(front, texel));
    imageStore(front, texel, uvec4(0));
}
