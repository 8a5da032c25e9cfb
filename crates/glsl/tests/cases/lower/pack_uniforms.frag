uniform vec3 tint;
uniform bool is_on;
uniform mat2 rotation;
uniform float weights[3];
void main() { gl_FragColor = is_on ? vec4(tint, weights[2]) : vec4(rotation[1], 0, 1); }
