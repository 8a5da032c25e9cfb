// The built-ins of the geometry and tessellation stages, which are checked but never compiled.

#define patch

struct gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[8]; float gl_CullDistance[8]; };
gl_PerVertex gl_in[32], gl_out[32];
int gl_PrimitiveIDIn, gl_PrimitiveID, gl_InvocationID, gl_PatchVerticesIn, gl_Layer, gl_ViewportIndex;
float gl_TessLevelOuter[4], gl_TessLevelInner[2], gl_ClipDistance[8], gl_CullDistance[8];
vec3 gl_TessCoord;
const int gl_MaxPatchVertices = 32, gl_MaxTessGenLevel = 64, gl_MaxGeometryOutputVertices = 256;

void EmitVertex();
void EndPrimitive();
void EmitStreamVertex(int stream);
void EndStreamPrimitive(int stream);
