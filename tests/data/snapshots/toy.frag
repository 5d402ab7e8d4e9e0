const float FAR = 20.0;

float scene(vec3 p) {
    p.xz = mod(p.xz, 4.0) - 2.0;
    return min(length(p) - 1.0, p.y + 1.0);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    vec3 ray = normalize(vec3(uv, 1.5));
    float t = 0.0;
    int steps = 0;
    while (t < FAR && steps++ < 64) {
        float d = scene(vec3(0.0, 0.5, iTime) + t * ray);
        if (d < 0.001) break;
        t += d;
    }
    do { t *= 0.5; } while (t > 1.0);
    fragColor = vec4(vec3(t), 1.0);
}
