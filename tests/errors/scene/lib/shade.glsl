#include "noise.glsl"
