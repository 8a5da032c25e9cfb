// Each built-in function gives the same result on constants as it does at run time.
#define SAME(call) if (distance(vec3(call(A, B)), vec3(call(a, b))) > 2e-3) return false;
#define TRIGONOMETRY(x, y) sin(x) + cos(y) * tan(x) + asin(x) - acos(y) + atan(x, y) * atan(y) + radians(degrees(x))
#define HYPERBOLIC(x, y) sinh(x) + cosh(y) * tanh(x) + asinh(y) - acosh(y + 1.0) + atanh(x)
#define POWERS(x, y) pow(y, x) + exp(x) - log(y) + exp2(x) * log2(y) + sqrt(y) - inversesqrt(y)
#define ROUNDING(x, y) floor(x * 4.0) + 2.0 * ceil(x * 4.0) + trunc(x * 7.0) - roundEven(x * 5.0) + fract(x) + mod(x, y)
#define RANGES(x, y) abs(x) * sign(x) + min(x, y) - max(x, 0.2) + clamp(x, 0.0, 0.5) + step(x, y) + smoothstep(x, y, y * x)
#define GEOMETRY(x, y) cross(x, y) * dot(x, y) + normalize(x) * length(y) - distance(x, y) + faceforward(x, y, x)
#define BOUNCES(x, y) reflect(x, y) + refract(normalize(x), normalize(y), 0.8) + mix(x, y, 0.3)
#define MATRICES(x, y) transpose(mat2x3(x, y)) * y * mat3x2(x, y) + determinant(mat3(x, y, x.zxy))
#define PACKING(x, y) vec3(unpackSnorm2x16(packSnorm2x16(x.xy)) + unpackUnorm2x16(packUnorm2x16(y.xy)), packUnorm4x8(x.xyzx) % 7u)
const vec3 A = vec3(0.3, -0.6, 0.1), B = vec3(0.7, 0.25, 0.9);
bool holds() {
    vec3 a = A + min(iTime, 0.0), b = B + min(iTime, 0.0);
    SAME(TRIGONOMETRY) SAME(HYPERBOLIC) SAME(POWERS) SAME(ROUNDING) SAME(RANGES)
    SAME(GEOMETRY) SAME(BOUNCES) SAME(MATRICES) SAME(PACKING)
    return true;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
