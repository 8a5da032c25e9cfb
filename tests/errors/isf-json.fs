/*{
    "ISFVSN": "2",
    "INPUTS": [
        { "NAME": "level", "TYPE": "float" }
        { "NAME": "tint", "TYPE": "color" }
    ]
}*/
void main() { gl_FragColor = level * tint; }
