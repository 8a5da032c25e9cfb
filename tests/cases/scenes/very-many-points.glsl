/*
# More points than one call draws keep their numbers, in every instance. Only the last of each is in view.

[[pass]]
draw = { mode = "points", count = 1048580, instances = 2 }
blend = { src = "one", dst = "one" }
*/

#ifdef GRIM_VERTEX
void main() {
    gl_Position = vec4(gl_VertexID == iVertexCount - 1 ? 0.0 : 99.0, 0, 0, 1);
    gl_PointSize = 64.0;
}
#else
void main() { gl_FragColor = vec4(0, 0.6, 0, 0); }
#endif
