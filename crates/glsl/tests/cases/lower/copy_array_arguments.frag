struct Curve { float knots[2]; };
float first(float knots[2]) { return knots[0]; }
void main() { Curve curve; gl_FragColor = vec4(first(curve.knots)); }
