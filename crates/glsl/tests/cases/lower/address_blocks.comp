layout(local_size_x = 4) in;
buffer Data { float scale; vec2 values[]; };
shared int total;
void main() { values[gl_LocalInvocationIndex].y = scale * float(atomicAdd(total, values.length())); }
