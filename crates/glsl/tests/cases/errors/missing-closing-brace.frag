float shape(vec2 p) {
  float sloppy = 1.0;
float lines = 2.0;
  for (int i = 0; i < 3; i++) {
    if (p.x > 0.0 &&
        p.y > 0.0) {
      p *= 0.5;
    p += sloppy;
  }
  return p.x + lines;
}

void mainImage(out vec4 c, vec2 p) {
  c = vec4(shape(p));
}
