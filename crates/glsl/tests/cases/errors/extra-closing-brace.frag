void mainImage(out vec4 c, vec2 p) {
    if (p.x > 1.0) {
        c.r = 1.0;
    }
    }
    c.b = 1.0;
}
