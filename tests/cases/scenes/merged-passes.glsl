/*
bytes.buffer = "u8"
halves = { buffer = "f16", components = 3 }
stored_bytes.buffer = "u8"
stored_halves = { buffer = "f16", components = 3 }

[[pass]]
buffer = "stored_bytes"

[[pass]]
buffer = "stored_halves"

[[pass]]
buffer = "bytes"

[[pass]]
buffer = "halves"

[[pass]]
bytes = "bytes"
halves = "halves"
stored_bytes = "stored_bytes"
stored_halves = "stored_halves"
*/
// Two buffers are merged into the screen's pass. Two others hold the same colours mirrored, so they must really be stored.

out vec4 colour;

vec4 noise(ivec2 pixel) {
    uvec4 bits = (uvec4(pixel.xyxy) + uint(iFrame + 1.0)) * uvec4(2654435761u, 2246822519u, 3266489917u, 668265263u);
    bits = (bits ^ bits.yzwx >> 13) * 2654435761u;
    // No value is near the middle between two bytes, where a device may round either way.
    return (vec4(bits >> 23) - 100.0 + vec4(0.3, -0.3, 0.1, -0.1)) / 255.0;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), mirrored = ivec2(iResolution.xy) - 1 - pixel;
#if defined(GRIM_PASS_0) || defined(GRIM_PASS_1)
    colour = noise(mirrored);
#elif defined(GRIM_PASS_2) || defined(GRIM_PASS_3)
    colour = noise(pixel);
#else
    vec4 in_bytes = texelFetch(bytes, pixel, 0) - texelFetch(stored_bytes, mirrored, 0);
    vec4 in_halves = texture(halves, gl_FragCoord.xy / iResolution.xy) - texelFetch(stored_halves, mirrored, 0);
    // Vulkan lets a device round to either neighbour among the 16-bit floats.
    bool is_same = length(in_bytes) < 1e-6 && all(lessThan(abs(in_halves), vec4(1.0 / 1000.0)));
    colour = is_same ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
#endif
}
