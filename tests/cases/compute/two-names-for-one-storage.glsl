/*
[memory]
storage = 16

[[pass]]
compute = true
dispatch = [1]
Source = "memory"
Sink = "memory"

[[pass]]
Source = "memory"
*/
// What is written through one block is read through the other. Shared variables start at zero.

restrict readonly buffer Source { int source[]; };

#ifdef GRIM_COMPUTE
layout(local_size_x = 2, local_size_y = 3) in;
writeonly buffer Sink { int sink[]; };
shared struct { vec3 sum; mat2 turn; } tile[100];

void main() {
    if (gl_LocalInvocationID == uvec3(1, 2, 0)) tile[99].turn[1].x += float(gl_LocalInvocationIndex);
    groupMemoryBarrier();
    barrier();
    if (gl_LocalInvocationIndex > 0u) return;
    sink[0] = int(tile[99].turn[1][0] + tile[50].sum.y);
    sink[1] = source[0] + 1;
}
#else
out vec4 colour;

void main() {
    bool holds = source[1] == 6;
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
#endif
