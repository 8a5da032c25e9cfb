out mat2 colour;
void main() { colour = mat2(1); }
