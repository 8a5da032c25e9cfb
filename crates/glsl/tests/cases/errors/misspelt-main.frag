void Main() { gl_FragColor = vec4(1); }
