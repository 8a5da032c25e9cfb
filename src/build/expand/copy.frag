// Shows the buffer in which a dialect keeps the last frame.

out vec4 colour;

void main() { colour = texelFetch(source, ivec2(gl_FragCoord.xy), 0); }
