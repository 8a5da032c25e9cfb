#version 430
layout(local_size_x = 256) in;

struct Agent {
    // From 0 to 1, so that the window may be resized.
    vec2 place;
    float heading;
    uint seed;
};

layout(std430) buffer Agents { Agent agents[]; };
layout(r32ui) uniform uimage2D crowd;

const float TURN = 6.2831853;

float random(inout uint seed) {
    seed = seed * 747796405u + 2891336453u;
    uint mixed = (seed >> (seed >> 28) + 4u ^ seed) * 277803737u;
    return float(mixed >> 8) / 16777216.0;
}

vec2 direction(float angle) { return vec2(cos(angle), sin(angle)); }

Agent hatch(uint number) {
    uint seed = number * 2654435761u + 1u;
    vec2 place = vec2(random(seed), random(seed));
    return Agent(place, TURN * random(seed), seed);
}

// Agents shun the thickest of the crowd, or all would end in one knot.
float scent(Agent agent, float aside, vec2 step) {
    float level = texture(trail, agent.place + reach * step * direction(agent.heading + aside)).r;
    return level * exp(-0.3 * level);
}

void main() {
    uint me = gl_GlobalInvocationID.x;
    vec2 size = vec2(imageSize(crowd));
    vec2 step = size.y / 720.0 / size;
    // Storage starts at zero.
    Agent agent = agents[me].seed == 0u ? hatch(me) : agents[me];

    float left = scent(agent, 0.5, step), ahead = scent(agent, 0.0, step), right = scent(agent, -0.5, step);
    if (ahead < max(left, right)) agent.heading += turn * sign(left - right) * (0.5 + random(agent.seed));
    agent.heading += 0.2 * (random(agent.seed) - 0.5);

    vec2 fromMouse = agent.place * size - iMouse.xy;
    if (iMouse.z > 0.0 && length(fromMouse) < 0.12 * size.y) agent.heading = atan(fromMouse.y, fromMouse.x);

    agent.place = fract(agent.place + 1.8 * step * direction(agent.heading));
    agents[me] = agent;
    imageAtomicAdd(crowd, ivec2(agent.place * size), 1u);
}
