#version 300 es
precision highp float;
struct Light { vec3 direction; vec3 color; };
const int LIGHTS = 2;
uniform vec4 u_lights[LIGHTS];
uniform int u_mode;
uniform sampler2D u_image;
in vec3 v_normal;
in vec2 v_uv;
out vec4 color;

void add(inout vec3 sum, Light light, vec3 normal) {
    sum += light.color * max(dot(normal, light.direction), 0.0);
}

void main() {
    vec3 normal = normalize(gl_FrontFacing ? v_normal : -v_normal);
    vec3 sum = vec3(0.1);
    for (int i = 0; i < LIGHTS; i++) {
        if (u_lights[i].w <= 0.0) continue;
        add(sum, Light(u_lights[i].xyz, vec3(u_lights[i].w)), normal);
    }
    switch (u_mode & 3) {
    case 0:
    case 1: sum *= texture(u_image, v_uv).rgb; break;
    case 2: sum = sum.bgr;
    default: sum += 0.25;
    }
    color = vec4(sum, 1.0);
}
