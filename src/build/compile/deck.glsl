// For presets with `deck = true`: deck.gl's projections, as those of a view that changes nothing.

vec2 project_position(vec2 position) { return position; }
vec3 project_position(vec3 position) { return position; }
vec4 project_position(vec4 position) { return position; }
vec3 project_position(vec3 high, vec3 low) { return high + low; }
vec4 project_position(vec4 high, vec3 low) { return high + vec4(low, 0); }

vec4 project_common_position_to_clipspace(vec4 position) { return position; }
vec2 project_pixel_size_to_clipspace(vec2 size) { return size; }

vec4 project_position_to_clipspace(vec3 high, vec3 low, vec3 shift) { return vec4(high + low + shift, 1); }
vec4 project_position_to_clipspace(vec3 high, vec3 low, vec3 shift, out vec4 shared_space) {
    return shared_space = vec4(high + low + shift, 1);
}
