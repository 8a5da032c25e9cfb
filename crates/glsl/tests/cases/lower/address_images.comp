layout(local_size_x = 1) in;
layout(rgba8) uniform image2D picture;
void main() { imageStore(picture, ivec2(1), imageLoad(picture, imageSize(picture) - 1)); }
