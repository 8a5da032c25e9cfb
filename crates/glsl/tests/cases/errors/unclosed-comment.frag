void main() { gl_FragColor = vec4(1); } /* to be continued
