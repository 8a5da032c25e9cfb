// The scene `plasma`, as glslViewer takes it.
uniform vec2 u_resolution;
uniform float u_time;

void main() {
    vec2 p = gl_FragCoord.xy / u_resolution.y * 6.0;
    float wave = sin(p.x + u_time) + sin(length(p - 4.0) * 2.0 - u_time);
    gl_FragColor = vec4(0.5 + 0.5 * cos(wave * 2.0 + vec3(0, 1, 2)), 1);
}
