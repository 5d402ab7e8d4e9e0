//! A vertex stage's attributes: their locations, and what a mesh gives them.

use crate::codecs::text::identifiers;

/// A mesh's attributes by location, as an [`AttributeValue`] may use them.
pub const MESH: [(&str, &str); 6] = [
    ("vec3", "sl_position"),
    ("vec3", "sl_normal"),
    ("vec2", "sl_uv"),
    ("vec2", "sl_uv1"),
    ("vec4", "sl_color"),
    ("vec4", "sl_tangent"),
];

/// The first location after a mesh's, and the number that every device has.
pub(super) const FIRST_OTHER: u32 = MESH.len() as u32;
pub(super) const MAX_LOCATIONS: u32 = 16;

/// The structure of a translation's attributes.
pub const STRUCTURE: &str = "VertexAttributes";

/// Between the name of a matrix and the number of a column, in the name of that column's attribute.
pub const COLUMN: &str = "_column";

/// The value that a preview gives an attribute, given its name, its type in GLSL and its location. It is a `vec4` in terms
/// of [`MESH`], `sl_world` and `float(gl_VertexIndex)`, and but for the last reads alike in GLSL and WGSL.
pub type AttributeValue = fn(&str, &str, Option<i64>) -> Option<&'static str>;

/// The location of the mesh's attribute that is the first `size` numbers of `value`. A device fills it up with 0, 0, 1.
pub(super) fn mesh_location(value: &str, size: usize) -> Option<u32> {
    let location = MESH.iter().position(|(_, name)| identifiers(value).any(|word| word == *name))?;
    let (ty, name) = MESH[location];
    let is_plain = match ty {
        "vec2" => value == format!("vec4({name}, 0.0, 1.0)"),
        "vec3" => value == format!("vec4({name}, 1.0)") || size < 4 && value == format!("vec4({name}, 0.0)"),
        _ => value == name,
    };
    is_plain.then_some(location as u32)
}

/// A location for each of some inputs, which have a first and a second choice. The others are numbered from `rest`, and
/// then take the gaps above 0.
pub(super) fn assign_locations(choices: &[[Option<u32>; 2]], rest: u32) -> Vec<u32> {
    let mut assigned = vec![None; choices.len()];
    for rank in 0..2 {
        for (index, wanted) in choices.iter().enumerate() {
            if assigned[index].is_none() && !assigned.contains(&wanted[rank]) {
                assigned[index] = wanted[rank];
            }
        }
    }
    let taken = assigned.clone();
    let mut free = (rest..MAX_LOCATIONS).chain(1..rest).chain(MAX_LOCATIONS..).filter(|at| !taken.contains(&Some(*at)));
    assigned.into_iter().filter_map(|location| location.or_else(|| free.next())).collect()
}
