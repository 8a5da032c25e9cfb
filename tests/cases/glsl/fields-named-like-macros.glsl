// Fields may have names that are macros or words in Metal's or Direct3D's language.
struct Limits { float FLT_MAX, M_PI_F, NAN, INFINITY, METAL_FUNC, NULL, register, Texture2D, half2x2, technique10; };
bool holds() {
    Limits limits;
    limits.FLT_MAX = limits.METAL_FUNC = limits.register = limits.half2x2 = 1.0 + min(iTime, 0.0);
    return limits.FLT_MAX + limits.METAL_FUNC + limits.register + limits.half2x2 + limits.NAN == 4.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
