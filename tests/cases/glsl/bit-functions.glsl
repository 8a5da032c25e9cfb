#version 410
// The integer functions of desktop GLSL, at run time and in constants.
#define BITS(n) ivec4(bitCount(uint(n)), findLSB(n), findMSB(uint(n)), bitfieldExtract(n, 3, 3))
bool holds() {
    uint zero = uint(min(iFrame, 0)), carry, borrow, high, low;
    int exponent, signed_high, signed_low;
    uint sum = uaddCarry(0xffffffffu + zero, 2u, carry), difference = usubBorrow(zero, 1u, borrow);
    umulExtended(0xffffffffu + zero, 0xffffffffu, high, low);
    imulExtended(-3 + int(zero), 0x7fffffff, signed_high, signed_low);
    float fraction = frexp(-12.0 + float(zero), exponent);
    return BITS(int(zero) + 40) == ivec4(2, 3, 5, -3) && BITS(40) == ivec4(2, 3, 5, -3)
        && bitfieldInsert(zero, 3u, 4, 2) == 48u && bitfieldReverse(1u + zero) == 0x80000000u
        && uvec4(sum, carry, difference, borrow) == uvec4(1, 1, 0xffffffff, 1)
        && uvec2(high, low) == uvec2(0xfffffffe, 1) && ivec2(signed_high, signed_low) == ivec2(-2, 0x80000003)
        && fraction == -0.75 && exponent == 4 && ldexp(fraction, exponent) == -12.0;
}

void mainImage(out vec4 colour, in vec2 pixel) {
    colour = holds() ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
}
