void paint() { gl_FragColor = vec4(1); }
