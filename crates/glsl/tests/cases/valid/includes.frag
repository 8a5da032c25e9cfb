// with: includes
#include "noise/hash.glsl"
#include <noise/hash.glsl>
void main() { gl_FragColor = vec4(hash(gl_FragCoord.xy)); }
