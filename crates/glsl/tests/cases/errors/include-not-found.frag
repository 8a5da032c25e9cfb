// with: includes
#include "noise/simplex.glsl"
