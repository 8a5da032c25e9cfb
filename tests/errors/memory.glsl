/*
agents = { storage = 8 }
counts = { buffer = "u32" }

[[pass]]
compute = true
dispatch = 1
Agent = "agents"
Table = "agents"
field = "counts"

[[pass]]
Table = "agents"
*/
#ifdef GRIM_COMPUTE
layout(local_size_x = 8) in;
buffer Agents { vec4 places[]; };
buffer Table { vec4 rows[4]; };
layout(rgba32f) uniform image2D field;
void main() { imageStore(field, ivec2(0), places[0] + rows[0]); }
#else
readonly buffer Table { float sum; };
void main() { sum = 1.0; barrier(); }
#endif
