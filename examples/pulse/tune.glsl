/*
# A sound pass: four bars of kick, hats, bass and arpeggio. The scene beside it listens to the result,
# which was made with `grimoire render tune.glsl --out tune.webm --size 16x16 --fps 1 --frames 8`.

[[pass]]
options = { sound = true }
*/

const float TAU = 6.2831853, BEAT = 0.5;

float pitch(float semitones) { return 55.0 * exp2(semitones / 12.0); }

float noise(int n) {
    uint bits = uint(n) * 747796405u + 2891336453u;
    bits = (bits >> ((bits >> 28u) + 4u) ^ bits) * 277803737u;
    return float(bits >> 8u) / 8388608.0 - 1.0;
}

// One operator bends the phase of another, and less so as the note dies away.
float pluck(float hertz, float age, float decay) {
    float level = exp(-decay * age) * smoothstep(0.0, 0.004, age);
    return level * sin(TAU * hertz * age + 2.5 * level * sin(TAU * hertz * age));
}

vec2 mainSound(int n, float time) {
    float root = float[](0.0, -4.0, 3.0, -2.0)[int(time / (4.0 * BEAT)) % 4];
    float third = root == 0.0 ? 3.0 : 4.0;
    int sixteenth = int(4.0 * time / BEAT);

    float onBeat = mod(time, BEAT), offBeat = mod(time + 0.5 * BEAT, BEAT);
    float kick = sin(TAU * (48.0 * onBeat - 6.0 * exp(-30.0 * onBeat))) * exp(-11.0 * onBeat);
    float hat = (noise(n) - noise(n - 1)) * exp(-55.0 * offBeat);
    float bass = pluck(pitch(root), offBeat, 9.0);
    float note = root + 24.0 + float[](0.0, third, 7.0, 12.0)[sixteenth % 4] + 12.0 * float(sixteenth / 4 % 2);
    float lead = pluck(pitch(note), mod(time, 0.25 * BEAT), 28.0);

    return 0.4 * kick + 0.05 * hat + 0.2 * bass + lead * (0.12 + vec2(0.06, -0.06) * sin(time));
}
