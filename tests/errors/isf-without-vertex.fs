/*{ "ISFVSN": "2" }*/
varying vec2 left;
void main() { gl_FragColor = vec4(left, RENDERSIZE); }
