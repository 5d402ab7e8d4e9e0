//! What particles and ribbons share: their mesh, their camera, and the cells of their textures.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use crate::scene::Mesh;

/// A mesh with the streams that [`push`] fills, and no vertices.
pub fn empty() -> Mesh {
    let (normals, uvs, colors) = (Some(Vec::new()), Some(Vec::new()), Some(Vec::new()));
    Mesh { normals, uvs, colors, ..crate::scene::MeshBuilder::default().into() }
}

/// Adds a quad from the two ends of one edge, and then of the opposite one. As in the game, it is lit as if it faced up.
pub fn push(mesh: &mut Mesh, corners: [(Vec3, Vec2); 4], color: Vec4) {
    if !corners.iter().all(|(position, _)| position.abs().cmplt(Vec3::splat(1e15)).all()) {
        return;
    }
    let first = mesh.positions.len() as u32;
    mesh.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner));
    mesh.positions.extend(corners.map(|(position, _)| position));
    mesh.uvs.get_or_insert_default().extend(corners.map(|(_, uv)| uv.to_array()));
    mesh.normals.get_or_insert_default().extend([Vec3::Z; 4]);
    mesh.colors.get_or_insert_default().extend([color.clamp(Vec4::ZERO, Vec4::ONE).to_array(); 4]);
}

/// The unit vectors in the mesh's space that point right, up and to the camera.
pub fn camera_axes(to_view: Mat4) -> Mat3 {
    let row = |index| to_view.row(index).truncate().normalize_or_zero();
    Mat3::from_cols(row(0), row(1), row(2))
}

/// The point `within` a `cell` of a texture that has that many columns and rows. Cells count along the rows.
pub fn cell_uv([columns, rows]: [u16; 2], cell: u32, within: Vec2) -> Vec2 {
    let (columns, rows) = (u32::from(columns), u32::from(rows));
    (Vec2::new((cell % columns) as f32, (cell / columns % rows) as f32) + within)
        / Vec2::new(columns as f32, rows as f32)
}
