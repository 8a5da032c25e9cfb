/*
[corners]
storage = 48

[[pass]]
compute = true
dispatch = [3]
Corners = "corners"

[[pass]]
Corners = "corners"
*/
// The vertex stage takes its places from storage.

layout(std430) buffer Corners { vec4 corner[]; };

#if defined(GRIM_COMPUTE)
layout(local_size_x = 1) in;

void main() {
    uint me = gl_WorkGroupID.x;
    corner[me] = vec4(vec2(me & 1u, me >> 1) * float(gl_NumWorkGroups.x + gl_WorkGroupSize.x) - 1.0, 0, 1);
}
#elif defined(GRIM_VERTEX)
void main() { gl_Position = corner[gl_VertexID]; }
#else
out vec4 colour;
void main() { colour = vec4(0, 1, 0, 1); }
#endif
