#iChannel0 "file://nowhere.glsl"
#iChannel0::WrapMode "Repaet"
#iChannel12 "self"
#iUniform float speed = 1.0 in { 0.0 }
void mainImage(out vec4 colour, in vec2 pixel) { colour = texture(iChannel0, pixel); }
