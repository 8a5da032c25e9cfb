/*
[memory]
storage = 64

[[pass]]
compute = true
dispatch = [2]
Results = { resource = "memory", clear = true }

[[pass]]
Results = "memory"
*/
// Each gives the value before it, and signed ones compare with their sign.

layout(std430) coherent buffer Results { uint count, tickets, largest, owner, mask, swapped; int lowest, highest, winners; uvec2 parity; };

#ifdef GRIM_COMPUTE
layout(local_size_x = 16) in;
shared int turns;

void main() {
    uint me = gl_GlobalInvocationID.x;
    atomicOr(tickets, 1u << atomicAdd(count, 1u));
    atomicMin(lowest, 5 - int(me));
    atomicMax(highest, int(me) - 20);
    atomicMax(largest, 0x7ffffff0u + me);
    atomicXor(parity.y, me + 1u);
    if (atomicCompSwap(owner, 0u, me + 1u) == 0u) atomicAdd(winners, 1);
    atomicAdd(turns, -1);
    barrier();
    if (me == 0u) {
        atomicExchange(mask, 0xffu);
        swapped = atomicAnd(mask, 0x3cu) + uint(-turns);
    }
}
#else
out vec4 colour;

void main() {
    bool holds = count == 32u && tickets == ~0u && lowest == -26 && highest == 11 && largest == 0x8000000fu
        && parity == uvec2(0, 32) && winners == 1 && mask == 0x3cu && swapped == 255u + 16u;
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
#endif
