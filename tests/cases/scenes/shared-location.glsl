// Varyings may share a location, and then match by component.
/*
[[pass]]
*/
#ifdef GRIM_VERTEX
layout(location = 0, component = 0) flat out int first;
layout(location = 0, component = 1) flat out int second;
void main() {
    first = 1 + gl_BaseVertex;
    second = 2 + gl_DrawID;
    gl_Position = vec4((gl_VertexID & 1) * 4 - 1, (gl_VertexID & 2) * 2 - 1, 0, 1);
}
#else
layout(location = 0, component = 1) flat in int two;
layout(location = 0) flat in int one;
void main() { gl_FragColor = one == 1 && two == 2 ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }
#endif
