/*
[cells]
storage = 40

[[pass]]
compute = true
dispatch = "cells"
Cells = "cells"

[[pass]]
Cells = "cells"
*/
// Invocations beyond the last element change nothing, and read zero.

buffer Cells { vec2 cell[]; };

#ifdef GRIM_COMPUTE
layout(local_size_x = 64) in;

void twice(inout vec2 value) { value *= 2.0; }

void main() {
    int me = int(gl_GlobalInvocationID.x);
    cell[me] = vec2(me, 1);
    twice(cell[me]);
    cell[-1 - me].x = 99.0;
}
#else
out vec4 colour;

void main() {
    int index = int(gl_FragCoord.x);
    bool holds = cell.length() == 5 && cell[index] == (index < 5 ? vec2(2 * index, 2) : vec2(0));
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
#endif
