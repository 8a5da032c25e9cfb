layout(location = 0, index = 1) out vec4 weight;
layout(location = 0, component = 1) out float green;
uniform sampler2DRect picture;
void main() { green = float(gl_SampleID) + noise1(0.5); }
