layout(local_size_x = 1) in;
uniform image2D plain;
layout(rgba8ui) uniform uimage2D bytes;
layout(rgba32f) uniform image3D volume;
void main() {
    imageStore(plain, ivec2(0), vec4(imageLoad(bytes, ivec2(0))));
    imageStore(volume, ivec3(0), vec4(1));
}
