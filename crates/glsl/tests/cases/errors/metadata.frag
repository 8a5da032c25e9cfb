// <meta id=speed>1</meta>
// <meta id="label">How fast
void main() { gl_FragColor = vec4(1); }
