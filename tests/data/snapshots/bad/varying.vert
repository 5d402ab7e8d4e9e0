varying vec3 v;
void main() { v = vec3(1.0); gl_Position = vec4(0.0); }
