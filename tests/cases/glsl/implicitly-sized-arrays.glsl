// An array with no length gets one from its largest constant index, or from a second declaration.

float early[];
vec2 later[];

void fill() {
    early[3] = 4.0;
    later[1] = vec2(2);
}

vec2 later[5];

void mainImage(out vec4 colour, vec2 pixel) {
    int local[];
    local[2] = 7;
    fill();
    bool holds = early[3] == 4.0 && early[0] == 0.0 && local[2] == 7;
    holds = holds && later.length() == 5 && later[int(pixel.x) / 1000 + 1].y == 2.0;
    colour = holds ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
