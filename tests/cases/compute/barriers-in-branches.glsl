/*
[results]
storage = 256

[[pass]]
compute = true
dispatch = 1
Results = "results"

[[pass]]
Results = "results"
*/
// Barriers under conditions that are the same for a whole workgroup, though no compiler can prove it.

buffer Results { uint result[]; };

#ifdef GRIM_COMPUTE
layout(local_size_x = 16) in;
shared uint cells[16];
shared uint rounds;
uint width = 16u;

uint sum_of(uint own, inout uint calls) {
    uint me = gl_LocalInvocationIndex;
    calls++;
    cells[me] = own;
    if (width == 0u) return 0u;
    for (uint reach = width / 2u; ; reach /= 2u) {
        barrier();
        if (reach == 0u) break;
        if (me >= reach) continue;
        cells[me] += cells[me + reach];
    }
    uint sum = cells[0];
    barrier();
    return sum;
}

void main() {
    uint me = gl_LocalInvocationIndex, calls = 0u, total = 0u;
    if (me == 0u) rounds = 3u;
    barrier();
    if (rounds == 0u) return;
    for (uint round = 0u; round < rounds; round++) {
        switch (round) {
        case 0u:
            total += sum_of(me, calls);
        case 1u:
            total += sum_of(1u, calls);
            break;
        default:
            if (rounds > 5u) total += sum_of(1000u, calls);
            else total += sum_of(2u, calls);
        }
        for (uint n = 0u; n < 9u; n++) {
            if (round == 2u && n == 4u) {
                result[me] = 100u * total + 10u * calls;
                return;
            }
        }
    }
    result[me] = 1u;
}
#else
void main() {
    bool is_right = true;
    for (uint n = 0u; n < 16u; n++) is_right = is_right && result[n] == 18440u;
    gl_FragColor = is_right ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
#endif
