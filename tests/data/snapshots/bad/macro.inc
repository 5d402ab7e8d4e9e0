#define SHADE(x) vec4(x * missing)
