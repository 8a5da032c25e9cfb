// A texel beyond the edge reads as zero, and an offset moves the texel.
bool holds() {
    return texelFetch(iChannel0, ivec2(-1, 0), 0) == vec4(0) && texelFetch(iChannel0, ivec2(0), 0).a == 1.0
        && texelFetchOffset(iChannel0, ivec2(1), 0, ivec2(-1)).a == 1.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
