// Anisotropic filtering: up to 8 trilinear reads along a pixel's footprint. A device's own would differ from driver to
// driver, and lavapipe's triples the time of a frame.

// A box-filtered level that is read bilinearly blurs about twice as much as a pixel should.
const SHARPENING = 0.8;

fn anisotropic(map: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(map));
    let across = dpdx(uv);
    let down = dpdy(uv);
    // The squares of the footprint's sides, in texels.
    let sides = vec2f(dot(across * size, across * size), dot(down * size, down * size));
    let longer = max(sides.x, sides.y);
    let count = clamp(round(0.7 * sqrt(longer / max(min(sides.x, sides.y), 1.0))), 1.0, 8.0);
    let level = 0.5 * log2(max(longer / (count * count), 1e-9)) - SHARPENING;
    let step = select(down, across, sides.x > sides.y) / count;
    var sum = vec4f();
    var along = 0.5 - 0.5 * count;
    loop {
        sum += textureSampleLevel(map, filtering, uv + along * step, level);
        along += 1.0;
        continuing {
            break if !(along < 0.5 * count);
        }
    }
    return sum / count;
}
