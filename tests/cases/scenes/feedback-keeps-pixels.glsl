// What a feedback pass discards is kept from the latest draw, or from the one before with `alternate`.
/*
[latest]
[older]

[[pass]]
buffer = "latest"
before = "latest"
clear = false

[[pass]]
buffer = "older"
before = "older"
clear = false
options = { alternate = true }

[[pass]]
latest = "latest"
older = "older"
*/
void mainImage(out vec4 colour, in vec2 pixel) {
#ifdef GRIM_PASS_2
    bool holds = texelFetch(latest, ivec2(0), 0).x == 3 && texelFetch(older, ivec2(0), 0).x == 2;
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
#else
    if (iFrame == 3) discard;
    colour = texelFetch(before, ivec2(0), 0) + 1;
#endif
}
