// The words of compute shaders are plain names here.

struct buffer { float shared; };
float barrier(float readonly) { return readonly + 1.0; }

void mainImage(out vec4 colour, vec2 pixel) {
    buffer restrict = buffer(1.0), coherent[2];
    buffer volatile[2];
    float image2D = barrier(restrict.shared), imageSize = 2.0;
    colour = image2D == imageSize + volatile[1].shared ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
