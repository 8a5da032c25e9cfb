// Makes the texts of scenes for tests.

export const NOISE = `
vec4 noise(vec2 p) {
    uvec4 n = uvec4(ivec2(p).xyxy + 99) * uvec4(1597334673u, 3812015801u, 2798796415u, 1979697957u);
    n = (n ^ n.yxwz ^ (n.wzyx >> 13)) * 2246822519u;
    return vec4(n >> 24) / 255.0;
}`;

/** A scene in one file, whose `mainImage` has this body. `c` is the colour, `p` the pixel, and `uv` goes from 0 to 1. */
export const scene = (toml, body, declarations = "") => `/*\n${toml}\n*/${NOISE}\n${declarations}
void mainImage(out vec4 c, in vec2 p) { vec2 uv = p / iResolution.xy; ${body}
}`;
