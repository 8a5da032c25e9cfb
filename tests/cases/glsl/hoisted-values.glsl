// What depends only on uniforms is worked out once, by a preshader, and must equal what the pixels work out.

vec3 hash(float seed) { return fract(sin(seed * vec3(12.9898, 78.233, 37.719)) * 43.5453); }

mat2 turn(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

vec4 walk(float time, vec2 start) {
    vec4 sum = vec4(start, 0, 0);
    for (int i = 0; i < 12; i++) {
        sum.xy = turn(time) * sum.xy;
        sum.zw += hash(floor(time + 3.0)).x > 0.5 ? hash(ceil(time)).xy : vec2(ivec2(exp(time + vec2(1, 2))));
    }
    return sum;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    // The same time, in a form that seems to depend on the pixel.
    float own_time = pixel.x > 0.0 ? iTime : 0.0;
    vec2 start = pixel / iResolution.xy;
    bool is_same = distance(walk(iTime, start), walk(own_time, start)) < 1e-3;
    colour = is_same ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
