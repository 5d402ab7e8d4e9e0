// Anisotropic filtering: up to 8 trilinear reads along a pixel's footprint. A device's own would differ from driver to
// driver, and lavapipe's triples the time of a frame.

// A box-filtered level that is read bilinearly blurs about twice as much as a pixel should.
const SHARPENING = 0.8;

// Blends two mipmaps over only the middle third of the way between them, as GPUs do. Elsewhere a device reads one.
fn brilinear(level: f32) -> f32 {
    return floor(level) + saturate(3.0 * fract(level) - 1.0);
}

// The squares of the sides of a pixel's footprint, in texels.
fn footprint(map: texture_2d<f32>, uv: vec2f) -> vec2f {
    let size = vec2f(textureDimensions(map));
    let across = dpdx(uv) * size;
    let down = dpdy(uv) * size;
    return vec2f(dot(across, across), dot(down, down));
}

fn level_for(squared_side: f32) -> f32 {
    // A float's bits are its base 2 logarithm, to within 0.05.
    let logarithm = f32(bitcast<i32>(squared_side)) / 8388608.0 - 126.957;
    return brilinear(0.5 * logarithm - SHARPENING);
}

fn isotropic(map: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
    let sides = footprint(map, uv);
    return textureSampleLevel(map, filtering, uv, level_for(max(sides.x, sides.y)));
}

fn anisotropic(map: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
    let sides = footprint(map, uv);
    let longer = max(sides.x, sides.y);
    let count = clamp(round(0.7 * sqrt(longer / max(min(sides.x, sides.y), 1.0))), 1.0, 8.0);
    let level = level_for(longer / (count * count));
    let step = select(dpdy(uv), dpdx(uv), sides.x > sides.y) / count;
    var sum = vec4f();
    var along = 0.5 - 0.5 * count;
    loop {
        // Lavapipe 22.3 goes on adding for a pixel that has left the loop, while its neighbours have not.
        sum += textureSampleLevel(map, filtering, uv + along * step, level) * f32(along < 0.5 * count);
        along += 1.0;
        // With the test in a `for` or a `continuing`, lavapipe runs the body once more.
        if !(along < 0.5 * count) {
            break;
        }
    }
    return sum / count;
}
