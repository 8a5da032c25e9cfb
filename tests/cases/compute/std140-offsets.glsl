/*
[memory]
storage = 160

[[pass]]
compute = true
dispatch = [1]
Typed = "memory"

[[pass]]
Words = "memory"
*/
// Elements and columns are 16 bytes apart.

#ifdef GRIM_COMPUTE
layout(local_size_x = 1) in;
layout(std140) buffer Typed { int count; mat2 turn; int list[]; };

void main() {
    turn[1] = vec2(2);
    list[1] = list.length();
}
#else
out vec4 colour;

buffer Words { int word[40]; };

void main() {
    bool holds = word[8] == floatBitsToInt(2.0) && word[16] == 7;
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
#endif
