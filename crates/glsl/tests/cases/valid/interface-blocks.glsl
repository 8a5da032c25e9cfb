#version 410
layout(location = 2) in vec4 position;
in ivec2 cell;
in mat3 basis;
layout(std140) uniform Camera { mat4 view; bool is_mirrored; } camera;
out Surface { vec3 normal; flat int id; } surface;
void main() {
    surface.normal = basis[2];
    surface.id = cell.x + gl_VertexID + gl_InstanceID;
    gl_Position = camera.is_mirrored ? -position : camera.view * position;
}
// fragment
#version 410
in Surface { vec3 normal; flat int id; } surface;
out vec3 colour;
void main() { colour = surface.normal * float(surface.id + gl_PrimitiveID) * (gl_FrontFacing ? 1 : -1); }
