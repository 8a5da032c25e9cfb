/*
one = { width = 1, height = 1 }
two = { width = 2, height = 1 }
three = { width = 3, height = 1 }

[[pass]]
layers = ["one", "two", { resource = "three", filter = "nearest" }]
line = "three"
*/
// An index may vary, and is evaluated once. A sampler1D is a first row.

uniform sampler1D line;
out vec4 colour;

int widthOf(sampler2D layer, out int height) {
    height = textureSize(layer, 0).y;
    return textureSize(layer, 0).x;
}

void main() {
    int index = 0, height, sum = 0;
    while (index < layers.length()) sum = 10 * sum + widthOf(layers[index++], height);
    bool holds = sum == 123 && height == 1 && textureSize(layers[index + 4], 0).x == 3;
    holds = holds && textureSize(line, 0) == 3 && textureProjOffset(line, vec2(1, 2), 1) == texelFetch(line, 2, 0);
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
