#include "macro.inc"
void main() { gl_FragColor = SHADE(1.0); }
