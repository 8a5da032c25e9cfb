/*{
    "INPUTS": [
        { "NAME": "blocks", "TYPE": "float", "DEFAULT": 0 },
        { "NAME": "tint", "TYPE": "colour" },
        { "NAME": "two words", "TYPE": "bool" },
        { "NAME": "centre", "TYPE": "point2D", "DEFAULT": "middle" }
    ],
    "PASSES": [
        { "TARGET": "small", "WIDTH": "$WIDTH / $blocks", "HEIGHT": "1 / 0" },
        { "TARGET": "tall", "WIDTH": "$WIDHT", "HEIGHT": "floor($HEIGHT" },
        {}
    ]
}*/
void main() { gl_FragColor = IMG_THIS_PIXEL(small) + IMG_THIS_PIXEL(tall); }
