#pragma engine: knob bool lit
#pragma engine: nob float level
void main() {}
