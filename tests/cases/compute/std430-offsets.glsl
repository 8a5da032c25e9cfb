/*
[memory]
storage = 256

[[pass]]
compute = true
dispatch = 1
Typed = "memory"

[[pass]]
Words = "memory"
*/
// A second view of the same storage shows where each member lies.

#ifdef GRIM_COMPUTE
layout(local_size_x = 1) in;
struct Item { vec3 place; float mass; vec2 speed; bool isAlive; };
layout(std430) buffer Typed { float first; vec3 second; mat2 turn; float list[3]; mat3 frame; Item items[]; } typed;

void main() {
    typed.first = 1.0;
    typed.second.zx = vec2(2, 3);
    typed.turn = mat2(4, 5, 6, 7);
    typed.list[2] = 8.0;
    typed.frame[1][2] = 9.0;
    typed.items[1] = Item(vec3(10), 11.0, vec2(12, 13), true);
    Item copy = typed.items[1];
    copy.mass += float(typed.items.length());
    typed.items[2] = copy;
}
#else
out vec4 colour;

layout(std430) readonly buffer Words { float word[]; };

void main() {
    bool holds = word[0] == 1.0 && word[6] == 2.0 && word[4] == 3.0 && word[5] == 0.0 && word[10] == 6.0
        && word[14] == 8.0 && word[22] == 9.0 && word[39] == 11.0 && word[41] == 13.0
        && floatBitsToUint(word[42]) == 1u && word[47] == 15.0;
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
#endif
