// A shader may use names that the host or the translation has for its own ends.
float iVertexCount = 3.0, temporary = 1.0, opaque = 2.0, input_1 = 4.0;
struct A { float sampler; };
float zero(float T) { return T; }
bool holds() {
    A fragment = A(iVertexCount);
    return zero(fragment.sampler + temporary + opaque + input_1) == 10.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
