// A tone at half of full level is decoded, and shows in the waveform.
void mainImage(out vec4 colour, vec2 pixel) {
    float peak = 0.0;
    for (int x = 0; x < 512; x++) peak = max(peak, texelFetch(sound, ivec2(x, 1), 0).r);
    colour = abs(peak - 0.75) < 0.03 ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
