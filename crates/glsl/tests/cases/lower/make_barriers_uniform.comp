// with: wgsl
layout(local_size_x = 4) in;
buffer Counts { uint counts[]; };

void main() {
    if (counts[0] == 0u) return;
    while (counts[1] < 8u) {
        barrier();
        if (gl_LocalInvocationIndex == 0u) counts[1]++;
        barrier();
    }
}
