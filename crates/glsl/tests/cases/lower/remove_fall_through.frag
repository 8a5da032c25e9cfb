// with: wgsl
uniform int n;
out vec4 c;

void main() {
    switch (n) {
    case 0:
        c.x = 1.0;
    default:
        if (n > 5) break;
        c.y = 1.0;
    case 1:
        c.z = 1.0;
    }
}
