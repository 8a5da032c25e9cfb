uniform float iTme, speed;
uniform sampler2D photo;
void main() { gl_FragColor = texture(photo, vec2(iTme, speed)); }
