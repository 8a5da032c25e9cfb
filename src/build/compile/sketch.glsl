// The shape that a sketch's vertex shader is run on: a grid of cells, which lies flat or is wrapped around a sphere.

uniform ivec2 grimoire_cells;
uniform vec4 grimoire_rectangle;
uniform vec2 grimoire_canvas;

bool grimoire_is_sphere() { return grimoire_cells.x > 1; }

// The vertex's place in the grid, from 0 to 1.
vec2 grimoire_grid() {
    const ivec2 CORNERS[6] = ivec2[](ivec2(0, 0), ivec2(1, 0), ivec2(1, 1), ivec2(0, 0), ivec2(1, 1), ivec2(0, 1));
    int cell = gl_VertexID / 6;
    ivec2 point = ivec2(cell % grimoire_cells.x, cell / grimoire_cells.x) + CORNERS[gl_VertexID % 6];
    return vec2(point) / vec2(grimoire_cells);
}

// As in a sketch, y points down and z towards the viewer. The sphere's seam faces the viewer, as in p5.js.
vec3 grimoire_normal() {
    vec2 angles = (grimoire_grid() - vec2(0, 0.5)) * radians(vec2(360, 180));
    vec3 outwards = vec3(sin(angles.x) * cos(angles.y), sin(angles.y), cos(angles.x) * cos(angles.y));
    return grimoire_is_sphere() ? outwards : vec3(0, 0, 1);
}

float grimoire_radius() { return min(grimoire_canvas.x, grimoire_canvas.y) / 3.0; }

vec4 grimoire_white() { return vec4(1); }

mat4 grimoire_placement(vec3 scale, vec3 offset) {
    return mat4(scale.x, 0, 0, 0, 0, scale.y, 0, 0, 0, 0, scale.z, 0, offset, 1);
}

// A perspective in which the canvas just fills the view at the distance `away`.
mat4 grimoire_perspective(float away) {
    vec2 scale = vec2(2, -2) * away / grimoire_canvas;
    float near = 0.1 * away, far = 10.0 * away;
    return mat4(scale.x, 0, 0, 0, 0, scale.y, 0, 0, 0, 0, (near + far) / (near - far), -1, 0, 0, 2.0 * near * far / (near - far), 0);
}
