layout(local_size_x = 64) in;
struct Particle { vec3 position; bool is_alive; };
readonly buffer Particles { Particle particles[]; };
buffer Totals { uint alive; int lowest; };
shared uint count;
void main() {
    Particle own = particles[gl_GlobalInvocationID.x];
    if (own.is_alive) atomicAdd(count, 1u);
    atomicMin(lowest, int(own.position.y));
    barrier();
    if (gl_LocalInvocationIndex == 0u) atomicAdd(alive, count);
}
