float size, size;
float gl_Scale;
float scale(float x) { return x; }
void main() { gl_FragColor = vec4(size(1.), scale, vec3, sise); }
