// Waves in two buffers: one takes a step from the other, which then keeps a copy.
uniform sampler2D u_buffer0;
uniform sampler2D u_buffer1;
uniform vec2 u_resolution;
uniform float u_time;

void main() {
    vec2 uv = gl_FragCoord.xy / u_resolution;
#if defined(BUFFER_0)
    vec3 reach = vec3(4.0 / u_resolution, 0);
    float around = texture2D(u_buffer1, uv + reach.xz).r + texture2D(u_buffer1, uv - reach.xz).r
                 + texture2D(u_buffer1, uv + reach.zy).r + texture2D(u_buffer1, uv - reach.zy).r;
    vec2 before = texture2D(u_buffer1, uv).rg;
    float drop = 1.0 - smoothstep(0.0, 0.02, distance(uv, 0.5 + 0.3 * sin(u_time * vec2(7, 5))));
    gl_FragColor = vec4(0.99 * (0.5 * around - before.g) + 0.1 * drop, before.r, 0, 1);
#elif defined(BUFFER_1)
    gl_FragColor = texture2D(u_buffer0, uv);
#else
    gl_FragColor = vec4(vec3(0.1, 0.2, 0.4) + 0.3 * uv.y + texture2D(u_buffer1, uv).r, 1);
#endif
}
