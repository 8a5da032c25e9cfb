uniform sampler2D day, night;
vec4 centre(sampler2D picture) { return texture(picture, vec2(.5)); }
void main() { gl_FragColor = centre(day) + centre(night); }
