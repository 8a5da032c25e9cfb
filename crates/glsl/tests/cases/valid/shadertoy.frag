#define R iResolution.xy
float sphere(vec3 p) { return length(p) - 1.; }
void mainImage(out vec4 O, vec2 U) {
    vec3 d = normalize(vec3(U + U - R, R.y)), p = vec3(0, 0, -3);
    for (float i; i++ < 64. && sphere(p) > 1e-3;) p += d * sphere(p);
    p.xz *= mat2(cos(iTime + vec4(0, 33, 11, 0)));
    O += texture(iChannel0, p.xy);
}
