/*
bytes = { buffer = "u8", width = 7, height = 5 }
red = { buffer = "u8", components = 1, width = 7, height = 5 }
halves = { buffer = "f16", components = 3, width = 7, height = 5 }
pairs = { buffer = "f32", components = 2, width = 7, height = 5 }
signed = { buffer = "u32", components = 2, width = 7, height = 5 }

[[pass]]
compute = true
dispatch = "bytes"
outputs = ["bytes", "red", "halves", "pairs"]
signed = "signed"

[[pass]]
textures = ["bytes", "red", "halves", "pairs"]
images = ["bytes", "red", "halves", "pairs"]
signed = "signed"
*/
// Every format is stored, loaded and sampled, at a width that no row alignment divides.

vec4 pattern(ivec2 texel) { return vec4(vec2(texel) / 8.0, 0.25, 0.5); }

#ifdef GRIM_COMPUTE
layout(local_size_x = 4, local_size_y = 4) in;
writeonly uniform image2D outputs[4];
layout(rg32i) uniform iimage2D signed;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID);
    for (int i = 0; i < 4; i++) imageStore(outputs[i], texel, pattern(texel));
    imageStore(signed, texel, ivec4(-texel * imageSize(signed), 5, 5) + int(iResolution.x) - 7);
}
#else
out vec4 colour;

readonly uniform image2D images[4];
uniform isampler2D signed;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy) % ivec2(7, 5);
    vec4 all = pattern(texel);
    vec4 wanted[] = vec4[](all, vec4(all.r, 0, 0, 1), vec4(all.rgb, 1), vec4(all.rg, 0, 1));
    bool holds = texelFetch(signed, texel, 0) == ivec4(-texel * ivec2(7, 5), 0, 1);
    holds = holds && texture(signed, vec2(1.2, 0.5)).xy == ivec2(-7, -10) && imageLoad(images[0], ivec2(7, 0)) == vec4(0);
    for (int i = 0; i < 4; i++) {
        holds = holds && distance(texelFetch(textures[i], texel, 0), wanted[i]) < 0.005;
        holds = holds && distance(imageLoad(images[i], texel), wanted[i]) < 0.005;
    }
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
#endif
