#include "noise/hash.glsl"
