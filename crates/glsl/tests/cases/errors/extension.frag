#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_ARB_separate_shader_objects : enable
#extension GL_EXT_ray_query : disable
out vec4 colour;
void main() { colour = subgroupAdd(vec4(1)); }
