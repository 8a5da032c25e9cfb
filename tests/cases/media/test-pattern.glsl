/*
[pattern]
pipeline = "videotestsrc pattern=blue ! video/x-raw,format=RGBA,width=32,height=32 ! appsink name=appsink"

[[pass]]
frames = "pattern"
*/
// A pipeline's frames arrive, with their size.
void mainImage(out vec4 colour, vec2 pixel) {
    bool is_right = textureSize(frames, 0) == ivec2(32) && texture(frames, vec2(0.5)).rgb == vec3(0, 0, 1);
    colour = is_right ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
