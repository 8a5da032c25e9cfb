#define SPEED 2.0;
#define STEPS = 3
#define BUMP(x) x++;
#define LIFT 0.5;

void mainImage(out vec4 c, vec2 p) {
    c.r = sin(iTime * SPEED);
    int steps = STEPS;
    if (p.x > 1.0) BUMP(c.g); else c.g--;
    c.b = LIFT + p.y;
}
