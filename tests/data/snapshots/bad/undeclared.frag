uniform float amount;
void main() { gl_FragColor = vec4(amuont); }
