// Places what is infinitely far away.

#include "../common.wgsl"

// Just short of the far plane, so that clipping's rounding cannot cut it.
const FAR = 0.9999995;

fn at_infinity(direction: vec3f) -> vec4f {
    let clip = frame.view_projection * vec4f(direction, 0.0);
    return vec4f(clip.xy, clip.w * FAR, clip.w);
}

// Moves a clip position across the screen, by tangents of the view angle.
fn nudged(clip: vec4f, by: vec2f) -> vec4f {
    return clip + vec4f(by * vec2f(frame.projection[0].x, frame.projection[1].y) * clip.w, 0.0, 0.0);
}
