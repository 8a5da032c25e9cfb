// One output for each attachment. The alpha of the colour says how glossy the surface is.
in vec3 facing;
in vec4 tint;
layout(location = 0) out vec4 colour;
layout(location = 1) out vec4 normal;

void main() {
    colour = tint;
    normal = vec4(normalize(facing), 0);
}
