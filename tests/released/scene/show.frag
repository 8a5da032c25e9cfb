/* <meta id="lift"><default>0.2</default></meta> */
#pragma released: knob lift
vec4 shade(vec2 pixel) {
    float red = texelFetch(picture, ivec2(pixel), 0).r;
    return vec4(red, lift * float(count / 2), BLUE * floor(pixel.x) * float(ONE), 1);
}
