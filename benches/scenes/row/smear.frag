out vec4 colour;

void main() {
    vec2 texel = 1.0 / iResolution.xy, uv = gl_FragCoord.xy * texel;
    colour = 0.5 * (texture(source, uv + texel) + texture(source, uv - texel));
}
