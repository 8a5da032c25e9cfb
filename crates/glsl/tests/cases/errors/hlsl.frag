static const float SCALE = 2.0;

float3 shade(vec2 uv : TEXCOORD0) {
    [unroll] for (int i = 0; i < 2; i++) uv = mul(float2x2(0, 1, -1, 0), uv);
    return lerp(iChannel0.Sample(state, uv).rgb, vec3(1), frac(uv.x));
}

void mainImage(out vec4 c, vec2 p) { c.rg = frac(p * SCALE); }
