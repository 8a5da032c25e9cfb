#version 100
attribute vec3 position;
attribute vec2 coordinate;
uniform mat4 transform;
varying highp vec2 uv;
void main() {
    uv = coordinate;
    gl_Position = transform * vec4(position, 1.0);
}
// fragment
#version 100
#extension GL_OES_standard_derivatives : enable
precision mediump float;
uniform sampler2D picture;
varying vec2 uv;
void main() { gl_FragColor = texture2D(picture, uv) + texture2DLodEXT(picture, uv, 1.0) * fwidth(uv.x); }
