// A written `clear` applies on every turn of a loop, and the default one only on the first.
/*
[stated]
[unstated]

[[pass]]
buffer = "stated"
loop = 3
clear = { color = [5, 0, 0, 0] }
blend = { src = "one", dst = "one" }

[[pass]]
buffer = "unstated"
loop = 3
blend = { src-rgb = "one", dst-rgb = "one", src-a = "zero", dst-a = "one" }

[[pass]]
stated = "stated"
unstated = "unstated"
*/
void mainImage(out vec4 colour, in vec2 pixel) {
    colour = vec4(1);
#ifdef GRIM_PASS_2
    bool holds = texelFetch(stated, ivec2(0), 0) == vec4(6, 1, 1, 1) && texelFetch(unstated, ivec2(0), 0) == vec4(3, 3, 3, 1);
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
#endif
}
