const vec2 SEED = vec2(17.3, 41.9);
