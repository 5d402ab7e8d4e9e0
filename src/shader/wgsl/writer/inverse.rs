//! WGSL has no `inverse`.

/// For matrices of 2, 3 and 4 columns: all that follows the function's name.
pub const INVERSES: [&str; 3] = [
    "(m: mat2x2f) -> mat2x2f {
    return mat2x2f(m[1].y, -m[0].y, -m[1].x, m[0].x) * (1.0 / (m[0].x * m[1].y - m[1].x * m[0].y));
}",
    "(m: mat3x3f) -> mat3x3f {
    let cofactors = mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return transpose(cofactors) * (1.0 / dot(m[0], cofactors[0]));
}",
    "(m: mat4x4f) -> mat4x4f {
    let s = cross(m[0].xyz, m[1].xyz);
    let t = cross(m[2].xyz, m[3].xyz);
    let u = m[0].xyz * m[1].w - m[1].xyz * m[0].w;
    let v = m[2].xyz * m[3].w - m[3].xyz * m[2].w;
    let a = vec4f(cross(m[1].xyz, v) + t * m[1].w, -dot(m[1].xyz, t));
    let b = vec4f(cross(v, m[0].xyz) - t * m[0].w, dot(m[0].xyz, t));
    let c = vec4f(cross(m[3].xyz, u) + s * m[3].w, -dot(m[3].xyz, s));
    let d = vec4f(cross(u, m[2].xyz) - s * m[2].w, dot(m[2].xyz, s));
    return transpose(mat4x4f(a, b, c, d)) * (1.0 / (dot(s, v) + dot(t, u)));
}",
];
