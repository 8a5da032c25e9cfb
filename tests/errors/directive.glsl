#inclde "noise.glsl"
