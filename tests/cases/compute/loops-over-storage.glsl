/*
state = { storage = "4KiB" }

[[pass]]
compute = true
dispatch = 2
State = { resource = "state", clear = true }

[[pass]]
State = "state"
*/
// Loops whose ends depend on storage, and barriers in loops and in functions, are what FXC is strictest about.

#ifdef GRIM_COMPUTE
layout(local_size_x = 32) in;
coherent buffer State { uint total, sums[2], chain[64]; };
shared uint partial[32];

void fold(uint me, uint step) {
    if (me < step) partial[me] += partial[me + step];
    barrier();
}

void main() {
    uint me = gl_LocalInvocationIndex, whole = gl_GlobalInvocationID.x;
    partial[me] = whole;
    barrier();
    for (uint step = 16u; step > 0u; step >>= 1) fold(me, step);
    if (me == 0u) sums[gl_WorkGroupID.x] = partial[0];

    while (chain[whole] < whole) chain[whole] += 2u;

    uint seen = total;
    for (;;) {
        uint found = atomicCompSwap(total, seen, floatBitsToUint(uintBitsToFloat(seen) + 0.5));
        if (found == seen) break;
        seen = found;
    }
}
#else
readonly buffer State { float total; uint sums[2], chain[64]; };

void main() {
    bool isRight = total == 32.0 && sums[0] == 496u && sums[1] == 1520u && chain[7] == 8u && chain[62] == 62u;
    gl_FragColor = isRight ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
#endif
