// Every pass names this file under `common`, which puts it ahead of both of its stages.

const float NEAR = 0.5, FAR = 60.0, ZOOM = 2.6;

mat2 turn(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

vec3 view_direction(vec3 v) {
    v.xz *= turn(0.15 * iTime);
    v.yz *= turn(-0.36);
    return v;
}

vec3 view_position(vec3 p) { return view_direction(p - vec3(0, 0.55, 0)) - vec3(0, 0, 5); }

// Clip space is OpenGL's: z runs from -w to w.
vec4 project(vec3 view) {
    return vec4(ZOOM * view.xy / vec2(iResolution.z, 1), (view.z * (FAR + NEAR) + 2.0 * FAR * NEAR) / (NEAR - FAR), -view.z);
}

vec3 unproject(vec2 uv, float depth) {
    return vec3((2.0 * uv - 1.0) * vec2(iResolution.z, 1) / ZOOM, -1) * NEAR * FAR / mix(FAR, NEAR, depth);
}
