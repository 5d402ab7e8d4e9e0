varying vec2 v;
void main() { gl_FragColor = v.xyxy; }
