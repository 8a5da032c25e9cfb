// `noise` is a sampler3D because the scene binds a volume to it. noise_Resolution holds its three sizes.
out vec4 colour;

const vec3 SUN = normalize(vec3(0.55, 0.16, 1));

float smooth_noise(vec3 p) {
    return textureLod(noise, (floor(p) + smoothstep(0.0, 1.0, fract(p)) + 0.5) / noise_Resolution, 0.0).x;
}

float density(vec3 p, int octaves) {
    float sum = 0.0, weight = 0.5;
    for (vec3 q = 0.8 * p; octaves-- > 0; q = 2.3 * q.zxy + 0.05 * iTime, weight *= 0.5) sum += weight * (smooth_noise(q) - 0.5);
    return clamp(9.0 * (sum + cover - 0.5 - 0.24 * p.y), 0.0, 1.0);
}

vec3 sky(vec3 ray) {
    float towards = max(dot(ray, SUN), 0.0);
    return mix(vec3(0.9, 0.45, 0.3), vec3(0.05, 0.13, 0.4), smoothstep(-0.1, 0.38, ray.y))
        + vec3(1, 0.5, 0.15) * (0.7 * pow(towards, 14.0) + 6.0 * pow(towards, 1500.0));
}

void main() {
    vec3 ray = normalize(vec3((2.0 * gl_FragCoord.xy - iResolution.xy) / iResolution.y - vec2(0, 0.25), 1.8));
    vec3 from = vec3(3, 1.5, 0.35 * iTime), gathered = vec3(0), haze = sky(vec3(ray.x, 0.02, ray.z));
    float clearness = 1.0, far = 0.8 + 0.06 * fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698)));
    for (; far < 30.0 && clearness > 0.02 && ray.y < 0.05; far *= 1.025) {
        vec3 p = from + far * ray;
        float thickness = p.y < 1.5 ? density(p, 5) : 0.0;
        if (thickness == 0.0) continue;
        float shade = density(p + 0.15 * SUN, 4) + density(p + 0.5 * SUN, 2);
        vec3 light = vec3(2.6, 1.25, 0.55) * exp(-2.2 * shade) + vec3(0.08, 0.1, 0.24) * exp(0.9 * p.y);
        float stopped = clearness * (1.0 - exp(-0.16 * far * thickness));
        gathered += stopped * mix(haze, light, exp(-0.004 * far * far));
        clearness -= stopped;
    }
    colour = vec4(pow(1.0 - exp(-1.5 * (gathered + clearness * sky(ray))), vec3(0.4545)), 1);
}
