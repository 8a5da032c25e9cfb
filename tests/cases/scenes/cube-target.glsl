// A cube buffer is drawn face by face, can read itself, and has mipmaps.
/*
[sky]
cube = true
width = 8

[[pass]]
buffer = "sky"
before = "sky"

[[pass]]
sky = "sky"
*/
#ifdef GRIM_PASS_0
void mainCubemap(out vec4 colour, in vec2 pixel, in vec3 origin, in vec3 ray) {
    colour = vec4(iCubeFace, textureLod(before, ray, 0).y + 1, iResolution.x, ray.y);
}
#else
void mainImage(out vec4 colour, in vec2 pixel) {
    bool holds = distance(textureLod(sky, vec3(0, 0, -1), 2), vec4(5, iFrame + 1, 8, 0)) < 1e-3
        && textureLod(sky, vec3(0.1, -1, 0.2), 1).x == 3 && textureLod(sky, vec3(1, 0.5, 0), 1).w > 0.3;
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
#endif
