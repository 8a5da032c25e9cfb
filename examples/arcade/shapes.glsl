// Signed distances: negative inside a shape, positive outside.

float box(vec3 p, vec3 half_size) {
    vec3 beyond = abs(p) - half_size;
    return length(max(beyond, 0.0)) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
}

// An opening with straight sides and a round top, which springs at y = 0.
float doorway(vec2 p, float radius) {
    return length(vec2(p.x, max(p.y, 0.0))) - radius;
}

float repeated(float x, float period) {
    return x - period * round(x / period);
}
