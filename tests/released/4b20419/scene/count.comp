layout(local_size_x = 1) in;
layout(r32ui) uniform uimage2D grid;
buffer Count { uint count; };
void main() { imageAtomicAdd(grid, ivec2(0), ++count); }
