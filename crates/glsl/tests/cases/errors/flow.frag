float ping(float x);
float pong(float x) { return ping(x); }
float ping(float x) { return pong(x); }
float promised();
float forgetful() { }

void mainImage(out vec4 colour, in vec2 pixel) {
    const int three = 3;
    float values[three], sized[iFrame];
    three = values[3];
    switch (iFrame) { case 1: case 2 - 1: continue; }
    colour = vec4(ping(1.0) + promised() + float(gl_VertexID));
}
