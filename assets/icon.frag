// The program's icon: a low sun in slices, on a rounded square.
#version 300 es
precision highp float;
in vec2 v_uv;
out vec4 color;

// How much of a pixel is inside a shape, given its distance from the edge.
float cover(float distance) {
    return clamp(0.5 - distance / (2.0 * fwidth(v_uv.x)), 0.0, 1.0);
}

void main() {
    vec2 at = 2.0 * vec2(v_uv.x, 1.0 - v_uv.y) - 1.0;
    float square = length(max(abs(at) - 0.6, 0.0)) - 0.38;
    float gaps = min(abs(at.y + 0.0625) - 0.0625, abs(at.y + 0.4375) - 0.0625);
    float sun = max(length(at) - 0.75, -gaps);
    vec3 sky = mix(vec3(0.2, 0.1, 0.3), vec3(0.05, 0.08, 0.2), 0.5 + 0.5 * at.y);
    vec3 light = mix(vec3(1.0, 0.33, 0.25), vec3(1.0, 0.88, 0.4), smoothstep(-0.75, 0.6, at.y));
    color = vec4(mix(sky, light, cover(sun)), cover(square));
}
