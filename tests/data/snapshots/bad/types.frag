void main() { gl_FragColor = vec4(1.0) + vec3(1.0); }
