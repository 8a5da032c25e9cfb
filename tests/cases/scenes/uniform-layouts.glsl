// Uniforms of every shape arrive whole, and blocks link between the stages by their name.
/*
[count]
uniform = [3, 4]

[[pass]]
defines = { LAST = 2, GAIN = 0.5, UNSET = false, AXIS = "vec2(0, 1)" }
*/
#ifdef GRIM_VERTEX
uniform float shared_by_stages = 8.0;
out Surface { vec2 uv[2]; flat ivec2 id; } surface;
void main() {
    surface.uv = vec2[](AXIS, vec2(shared_by_stages));
    surface.id = ivec2(gl_InstanceID, 6);
    gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1);
}
#else
struct Lamp { vec3 tint; bool is_on; mat3x2 turn; };
uniform Lamp lamps[2] = Lamp[](Lamp(vec3(1), false, mat3x2(1)), Lamp(vec3(4, 5, 6), true, mat3x2(1, 2, 3, 4, 5, 6)));
uniform float steps[3] = float[](0.25, -0.5, 0.75);
uniform vec3 before = vec3(1, 2, 3);
uniform uint after = 4000000000u;
uniform bvec2 flags = bvec2(false, true);
uniform ivec2 count;
uniform float shared_by_stages;
in Surface { vec2 uv[2]; flat ivec2 id; };
out vec3 colour;
void main() {
    int one = 1 + int(min(iFrame, 0));
    Lamp lamp = lamps[one];
    bool holds = lamp.is_on && !lamps[0].is_on && lamp.tint.y == 5 && lamps[one].turn[LAST][one] == 6
        && steps[one] == -GAIN && steps == float[](0.25, -0.5, 0.75) && before.z == 3 && after == 4000000000u
        && flags[one] && count == ivec2(3, 4) && distance(uv[1], vec2(shared_by_stages)) < 1e-4 && id == ivec2(0, 6);
#ifdef UNSET
    holds = false;
#endif
    colour = holds ? vec3(0, 1, 0) : vec3(1, 0, 0);
}
#endif
