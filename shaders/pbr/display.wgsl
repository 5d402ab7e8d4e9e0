// From linear light to the values that the picture stores.

// Khronos PBR Neutral, ACES or none, from 0.
override sl_tone_mapping = 0;

fn largest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn pbr_neutral(light: vec3f) -> vec3f {
    let least = min(light.r, min(light.g, light.b));
    let color = light - select(0.04, least - 6.25 * least * least, least < 0.08);
    // Up to this peak, nothing changes.
    let peak = max(largest(color), 0.76);
    let new_peak = 1.0 - 0.24 * 0.24 / (peak - 0.52);
    return mix(vec3f(new_peak), color * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}

// Stephen Hill's fit, with the usual gain of 1 / 0.6.
fn aces(light: vec3f) -> vec3f {
    let c = mat3x3f(0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777) * (light / 0.6);
    let fitted = (c * (c + 0.0245786) - 0.000090537) / (c * (0.983729 * c + 0.432951) + 0.238081);
    return mat3x3f(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602) * fitted;
}

// The reverse of `pbr_neutral`.
fn before_pbr_neutral(mapped: vec3f) -> vec3f {
    let new_peak = clamp(largest(mapped), 0.76, 0.999);
    let peak = 0.52 + 0.24 * 0.24 / (1.0 - new_peak);
    let color = max(mix(vec3f(new_peak), mapped, 0.15 * (peak - new_peak) + 1.0), vec3f()) * (peak / new_peak);
    let least = min(min(color.r, color.g), min(color.b, 0.04));
    return color + 0.4 * sqrt(least) - least;
}

// The reverse of `aces`.
fn before_aces(mapped: vec3f) -> vec3f {
    let fitted = mat3x3f(0.643038, 0.059269, 0.005962, 0.311187, 0.931436, 0.063929, 0.045775, 0.009295, 0.930118) * mapped;
    let a = 1.0 - 0.983729 * fitted;
    let b = 0.0245786 - 0.432951 * fitted;
    let c = (sqrt(b * b + 4.0 * a * (0.000090537 + 0.238081 * fitted)) - b) / (2.0 * a);
    return 0.6 * (mat3x3f(1.764741, -0.147028, -0.036337, -0.675778, 1.160252, -0.162436, -0.088963, -0.013224, 1.198773) * c);
}

// The light that a colour of the picture stands for, up to white. It is for what shows through glass.
fn before_tone_mapping(mapped: vec3f, exposure: f32) -> vec3f {
    var exposed = before_pbr_neutral(mapped);
#if PANORAMA
    exposed = select(select(exposed, before_aces(mapped), sl_tone_mapping == 1), mapped, sl_tone_mapping == 2);
#endif
    return saturate(exposed) / exposure;
}

// sRGB's curve. A ratio of polynomials is within 0.04 of a level of its power, and is quicker on a software device.
fn encoded(light: vec3f) -> vec3f {
    let root = sqrt(light);
    let curve = (((0.9722026 - 0.06835582 * root) * root + 0.3451238) * root - 0.01038235) / (root + 0.2387552);
    return select(curve, 12.92 * light, light < vec3f(0.0031308));
}

fn displayed(light: vec3f, exposure: f32) -> vec3f {
    let exposed = clamp(light * exposure, vec3f(), vec3f(6e4));
#if PANORAMA
    let mapped = select(pbr_neutral(exposed), aces(exposed), sl_tone_mapping == 1);
#else
    let mapped = pbr_neutral(exposed);
#endif
    return encoded(saturate(select(mapped, exposed, sl_tone_mapping == 2)));
}
