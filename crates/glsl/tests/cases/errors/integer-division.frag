void main() { gl_FragColor = vec4(pow(gl_FragCoord.x, 1/3)); }
