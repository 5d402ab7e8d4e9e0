#include "nowhere.glsl"
void main() {}
