// <meta id="title">Released</meta>
const vec4 RED = vec4(1, 0, 0, 0);
