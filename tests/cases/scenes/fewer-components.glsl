// Missing components read as 0, and a missing alpha as 1, whether drawn into or not.
/*
[one]
components = 1
[two]
components = 2
[three]
components = 3
[idle]
components = 3

[[pass]]
buffer = "one"
[[pass]]
buffer = "two"
[[pass]]
buffer = "three"
clear = [0, 0, 0, 0]
[[pass]]
one = "one"
two = "two"
three = "three"
idle = "idle"
*/
void mainImage(out vec4 colour, in vec2 pixel) {
    colour = vec4(2, 3, 4, 5);
#ifdef GRIM_PASS_3
    bool holds = texelFetch(one, ivec2(0), 0) == vec4(2, 0, 0, 1) && texelFetch(two, ivec2(0), 0) == vec4(2, 3, 0, 1)
        && texelFetch(three, ivec2(0), 0) == vec4(2, 3, 4, 1) && texelFetch(idle, ivec2(0), 0) == vec4(0, 0, 0, 1);
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
#endif
}
