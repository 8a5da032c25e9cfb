void mainImage(out vec4 c, vec2 p) {
    bool is_left = p.x < 9.0;
    if (p.x = 1.0) c.r = 1.0;
    if (is_left && p.y = 2.0) c.g = 1.0;
    while (!(c.b = 1.0)) c.b++;
    if (is_left = true) c.a = 1.0;
    if (is_left = p.y > 2.0) c.a = 0.5;
}
