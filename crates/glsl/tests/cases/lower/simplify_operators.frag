uniform uvec2 u;
void main() { gl_FragColor = vec4(-u.x << 33, (+u % 3u).y, u.x > 0u ^^ u.y > 0u, u.x / 0u); }
