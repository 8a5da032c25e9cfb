// Vectors, matrices and arrays in structs take a store at an index that is only known at run time.
struct Bag { float items[3]; mat2 turn; vec3 points[2]; };
Bag shelf[2];
bool holds() {
    int zero = min(iFrame, 0), one = zero + 1, two = zero + 2;
    ivec3 next = ivec3(1, 2, 0);
    next[next[zero]] = next[one] + 5;
    mat3 m = mat3(0);
    m[one] = vec3(1, 2, 3);
    m[two][uint(one)] = 4.0;
    m[one].zx = vec2(5, 6);
    Bag bag;
    bag.items[two] = 7.0;
    bag.turn[one] = vec2(1, 2);
    bag.turn[zero][one] = 3.0;
    bag.points[one][two] = 8.0;
    shelf[one].points[one][zero] = 9.0;
    vec4 counted;
    for (int i = zero; i < 4; counted[i] = float(i), i++) if (i == 1) continue;
    return next == ivec3(1, 7, 0) && m == mat3(0, 0, 0, 6, 2, 5, 0, 4, 0) && counted == vec4(0, 1, 2, 3)
        && bag.items == float[](0.0, 0.0, 7.0) && bag.turn == mat2(0, 3, 1, 2) && bag.points[1] == vec3(0, 0, 8)
        && shelf[1].points[1] == vec3(9, 0, 0) && shelf[0].points[1] == vec3(0);
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
