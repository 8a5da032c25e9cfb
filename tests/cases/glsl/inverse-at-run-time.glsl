// inverse undoes a matrix of each size, at run time and in constants.
const mat4 M = mat4(2, 1, 0, 3, 0, 1, 4, 1, 5, 0, 1, 2, 1, 3, 0, 1);
bool is_near(vec4 a, vec4 b) { return distance(a, b) < 1e-4; }
bool holds() {
    mat4 m = M + min(iTime, 0.0);
    vec4 v = vec4(1, 2, 3, 4);
    return is_near(inverse(m) * (m * v), v) && is_near(inverse(M) * (m * v), v)
        && is_near(vec4(inverse(mat3(m)) * (mat3(m) * v.xyz), 4), v)
        && is_near(vec4(inverse(mat2(m)) * (mat2(m) * v.xy), 3, 4), v)
        && outerProduct(m[0].xy, v.xyz)[2] == vec2(6, 3) && matrixCompMult(m, m)[2].x == 25.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
