#include "seed.glsl"
float hash(vec2 p) { return fract(sin(dot(p, SEED)) * 1e4); }
