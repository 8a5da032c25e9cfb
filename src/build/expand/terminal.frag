// Draws the generated terminal at the screen's size, with the cursor on it.

void mainImage(out vec4 colour, vec2 pixel) {
    colour = texture(text, pixel / iResolution.xy);
    vec2 inside = vec2(pixel.x - iCurrentCursor.x, iCurrentCursor.y - pixel.y);
    if (min(inside.x, inside.y) >= 0.0 && all(lessThan(inside, iCurrentCursor.zw))) {
        float ink = smoothstep(0.0, 0.5, distance(colour.rgb, iBackgroundColor));
        colour.rgb = mix(iCurrentCursorColor.rgb, iCursorText, ink);
    }
}
