// The terms of glTF's material model, from the specification's appendix B and from its extensions.

const PI = 3.14159265;

fn fifth_power(x: f32) -> f32 {
    return x * x * x * x * x;
}

fn schlick(f0: vec3f, f90: f32, cosine: f32) -> vec3f {
    return mix(f0, vec3f(f90), fifth_power(saturate(1.0 - cosine)));
}

// GGX's distribution times the height-correlated Smith visibility.
fn ggx(alpha: f32, n_l: f32, n_v: f32, n_h: f32) -> f32 {
    let a2 = alpha * alpha;
    let spread = (1.0 - n_h * n_h) + n_h * n_h * a2;
    let masking = n_l * sqrt(mix(n_v * n_v, 1.0, a2)) + n_v * sqrt(mix(n_l * n_l, 1.0, a2));
    return a2 * (0.5 / PI) / max(spread * spread * masking, 1e-20);
}

// Where a table of 32 by 32 holds its value for a cosine and a roughness.
fn in_table(cosine: f32, roughness: f32) -> vec2f {
    return (0.5 + 31.0 * vec2f(cosine, roughness)) / 32.0;
}

// The share of image-based light that GGX reflects, with Fdez-Agüera's multiple scattering. `table` holds the split
// sum's scale and bias.
fn specular_albedo(f0: vec3f, weight: f32, table: vec2f, roughness: f32, n_v: f32) -> vec3f {
    let fresnel = mix(f0, max(vec3f(1.0 - roughness), f0), fifth_power(1.0 - n_v));
    let single = weight * (fresnel * table.x + table.y);
    let lost = 1.0 - table.x - table.y;
    return single / (1.0 - lost * weight * (f0 + (1.0 - f0) / 21.0));
}

#if ANISOTROPY
// The same as `ggx`, with vectors in the frame of the anisotropy's direction, its bitangent and the normal.
fn anisotropic_ggx(alpha: vec2f, l: vec3f, v: vec3f, h: vec3f) -> f32 {
    let a2 = alpha.x * alpha.y;
    let stretched = vec3f(alpha.yx * h.xy, a2 * h.z);
    let w2 = a2 / dot(stretched, stretched);
    let masking = saturate(l.z) * length(vec3f(alpha * v.xy, v.z)) + v.z * length(vec3f(alpha * l.xy, saturate(l.z)));
    return a2 * w2 * w2 / PI * saturate(0.5 / max(masking, 1e-6));
}
#endif

#if SHEEN
fn sheen_fit(x: f32, alpha: f32) -> f32 {
    let t = (1.0 - alpha) * (1.0 - alpha);
    let curve = mix(21.5473, 25.3245, t) / (1.0 + mix(3.82987, 3.32435, t) * pow(max(x, 1e-9), mix(0.19823, 0.16801, t)));
    return curve + mix(-1.9776, -1.27393, t) * x + mix(-4.32054, -4.85967, t);
}

fn sheen_lambda(cosine: f32, alpha: f32) -> f32 {
    let fit = sheen_fit(min(cosine, 1.0 - cosine), alpha);
    return exp(select(2.0 * sheen_fit(0.5, alpha) - fit, fit, cosine < 0.5));
}

// Estevez and Kulla's "Charlie" distribution times its visibility.
fn charlie(roughness: f32, n_l: f32, n_v: f32, n_h: f32) -> f32 {
    let alpha = max(roughness * roughness, 1e-6);
    let distribution = (2.0 + 1.0 / alpha) * pow(max(1.0 - n_h * n_h, 1e-9), 0.5 / alpha) / (2.0 * PI);
    return distribution / max((1.0 + sheen_lambda(n_v, alpha) + sheen_lambda(n_l, alpha)) * 4.0 * n_v * n_l, 1.0);
}
#endif

#if IRIDESCENCE
// The eye's response to interference over a path difference in nanometres, in linear sRGB.
fn sensitivity(path: f32, shift: vec3f) -> vec3f {
    let phase = 2e-9 * PI * path;
    let variance = vec4f(4.3278e9, 9.3046e9, 6.6121e9, 4.5282e9);
    let heights = vec4f(5.4856e-13, 4.4201e-13, 5.2481e-13, 9.747e-14) * sqrt(2.0 * PI * variance) / 1.0685e-7;
    let lobes = heights * cos(vec4f(1.681e6, 1.7953e6, 2.2084e6, 2.2399e6) * phase + shift.xyzx) * exp(-phase * phase * variance);
    let from_xyz = mat3x3f(3.2404542, -0.969266, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.041556, 1.0572252);
    return from_xyz * vec3f(lobes.x + lobes.w, lobes.yz);
}

// Belcour and Barla's Fresnel term for a thin film of `ior` on a base of `f0`.
fn thin_film(ior: f32, thickness: f32, f0: vec3f, n_v: f32) -> vec3f {
    let inside = sqrt(saturate(1.0 - (1.0 - n_v * n_v) / (ior * ior)));
    let outer = (ior - 1.0) / (ior + 1.0);
    let r12 = schlick(vec3f(outer * outer), 1.0, n_v).x;
    let root = sqrt(clamp(f0, vec3f(), vec3f(0.9999)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let inner = (base_ior - ior) / (base_ior + ior);
    let r23 = schlick(inner * inner, 1.0, inside);
    let shift = PI + select(vec3f(), vec3f(PI), base_ior < vec3f(ior));
    let path = 2.0 * ior * thickness * inside;
    let r123 = clamp(r12 * r23, vec3f(1e-5), vec3f(0.9999));
    let passed = (1.0 - r12) * (1.0 - r12) * r23 / (1.0 - r123);
    let fringes = sqrt(r123) * sensitivity(path, shift) + r123 * sensitivity(2.0 * path, 2.0 * shift);
    return max(r12 + passed + 2.0 * (passed - (1.0 - r12)) * fringes, vec3f());
}
#endif
