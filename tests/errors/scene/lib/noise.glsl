float noise(float x) { return frac(sin(x)); }
