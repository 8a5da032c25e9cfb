// Shows a buffer of any size.

out vec4 colour;

void main() { colour = texture(source, gl_FragCoord.xy / iResolution.xy); }
