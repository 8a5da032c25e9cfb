/*
[speed]
uniform = [0.5, 0.5]
min = [0, 2]
max = 1

[[pass]]
*/
void main() { gl_FragColor = speed.xyxy; }
