//! Each platform's vertices and strips.

use bytemuck::Pod;
use glam::{Vec2, Vec3};

use super::out::Out;
use super::{Mesh, Platform, Vertex};

/// What a vertex holds beside its position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Plain,
    Untextured,
    Highlights,
    Reflected,
    Wires,
    Placed,
    PlacedWithNormals,
    Car,
    Wheel,
}

fn bytes(light: Vec3, full: f32) -> [u8; 3] {
    (light * full).round().to_array().map(|it| it as u8)
}

/// Appends the two packets of a mesh, and stores their offsets from `base` at `links`.
pub fn ps2(out: &mut Out, mesh: &Mesh, form: Form, base: usize, links: [usize; 2]) {
    // Each vertex, and whether it closes nothing. A strip starts at an even place, so that it keeps its winding.
    let (mut batches, limit) = (vec![Vec::new()], 52);
    for strip in &mesh.strips {
        let overlap = if form == Form::Wires { 0 } else { 2 };
        for start in (0..strip.len() - overlap).step_by(limit - overlap) {
            let piece = &strip[start..strip.len().min(start + limit)];
            if batches.last().unwrap().len() + piece.len() > limit {
                batches.push(Vec::new());
            }
            let batch = batches.last_mut().unwrap();
            batch.extend(piece.iter().enumerate().map(|(place, &it)| (mesh.vertices[it], place < overlap)));
            if piece.len() % 2 == 1 {
                batch.push((batch.last().unwrap().0, true));
            }
        }
    }
    for (link, batches) in links.into_iter().zip([&batches[..1], &batches[1..]]).filter(|it| !it.1.is_empty()) {
        let packet = out.reserve(16);
        if matches!(form, Form::Car | Form::Wheel) {
            out.push([0x3000_0000, 0x4780_0000, 0x4780_0000, 0x4780_0000, 0x4780_0000_u32]);
        }
        for batch in batches {
            ps2_batch(out, batch, form);
            out.push([0x0400_0000 | batch.len() as u32, if link == links[0] { 0 } else { 0x1700_0000 }]);
        }
        let quadwords = (out.reserve(0) - packet) / 16 - 1;
        out.put(packet, [u16::try_from(quadwords).unwrap(), 0x6000]);
        out.link(link, base, packet);
    }
}

fn unpack<T: Pod>(out: &mut Out, command: u32, address: u32, elements: impl IntoIterator<Item = T>) {
    let elements: Vec<T> = elements.into_iter().collect();
    out.add(&[0, 0x0500_0000, 0x0100_0103, command << 24 | (elements.len() as u32) << 16 | 0x8000 | address]);
    out.add(&elements);
    out.reserve(0);
}

fn ps2_batch(out: &mut Out, batch: &[(Vertex, bool)], form: Form) {
    let flag = |is_skipped| f32::from_bits(if is_skipped { 0x8000 } else { 0 });
    unpack(out, 0x6C, 0, batch.iter().map(|&(it, is_skipped)| it.position.extend(flag(is_skipped)).to_array()));
    let vertices = || batch.iter().map(|it| it.0);
    let fours = || batch.chunks(4).map(|four| [0, 1, 2, 3].map(|it| four.get(it).map(|it| it.0)));
    let transposed = |value: fn(Vertex) -> [f32; 4]| {
        fours().flat_map(move |four| [0, 1, 2, 3].map(|part| four.map(|it| it.map_or(0.0, |it| value(it)[part]))))
    };
    let normals =
        || transposed(|it| (127.0 * it.normal).extend(64.0 * it.alpha).round().into()).map(|it| it.map(|it| it as i8));
    let fixed = |uv: Vec2| (4096.0 * uv).round().to_array().map(|it| it as i16);
    match form {
        Form::Plain | Form::Highlights => unpack(out, 0x65, 1, vertices().map(|it| fixed(it.uv))),
        Form::Reflected => unpack(out, 0x6E, 1, normals()),
        Form::Placed | Form::PlacedWithNormals => unpack(out, 0x64, 1, vertices().map(|it| it.uv)),
        Form::Car | Form::Wheel => {
            let elements = fours().flat_map(|four| {
                let [a, b, c, d] = four.map(|it| it.map_or([0; 2], |it| fixed(it.uv)));
                let weights = [[0x7C04; 2]; 2];
                if form == Form::Car { vec![[a, c], weights, [b, d], weights] } else { vec![[a, c], [b, d]] }
            });
            unpack(out, 0x6D, 1, elements);
        }
        Form::Untextured | Form::Wires => {}
    }
    match form {
        Form::Plain | Form::Untextured | Form::Wires => {
            let color = |it: Vertex| (64.0 * it.light).extend(128.0 * it.alpha).round().to_array().map(|it| it as u8);
            unpack(out, 0x6E, 2, vertices().map(color));
        }
        Form::Highlights | Form::Reflected => unpack(out, 0x6A, 2, vertices().map(|it| bytes(it.light, 64.0))),
        Form::PlacedWithNormals => unpack(out, 0x6C, 2, transposed(|it| it.normal.extend(0.0).into())),
        Form::Car | Form::Wheel => unpack(out, 0x6A, 2, vertices().map(|it| bytes(it.normal + 1.0, 128.0))),
        Form::Placed => {}
    }
    if form == Form::Highlights {
        unpack(out, 0x6E, 204, normals());
    }
}

/// Appends one buffer of vertices for all of `meshes`, and then their indices.
/// Returns the buffer's offset, and the offset and count of each mesh's indices.
pub fn xbox(out: &mut Out, meshes: &[(&Mesh, Form)]) -> (usize, Vec<(usize, usize)>) {
    let buffer = out.reserve(0);
    for &(mesh, form) in meshes {
        for vertex in &mesh.vertices {
            out.push(vertex.position);
            if form != Form::Placed {
                let [x, y, z] = (vertex.normal * Vec3::new(1023.0, 1023.0, 511.0)).round().as_ivec3().to_array();
                out.push(x & 0x7FF | (y & 0x7FF) << 11 | z << 22);
            }
            if !matches!(form, Form::Placed | Form::PlacedWithNormals | Form::Car | Form::Wheel) {
                let [r, g, b] = bytes(vertex.light, 64.0);
                out.push([b, g, r, (255.0 * vertex.alpha).round() as u8]);
            }
            out.push(vertex.uv);
        }
    }
    let (mut first, mut runs) = (0, Vec::new());
    for &(mesh, form) in meshes {
        let mut indices: Vec<usize> = Vec::new();
        for strip in &mesh.strips {
            if let Some(&last) = indices.last().filter(|_| form != Form::Wires) {
                // Degenerate triangles lead on to the next strip, which starts at an even place.
                indices.extend(vec![last; 1 + indices.len() % 2]);
                indices.push(strip[0]);
            }
            indices.extend(strip);
        }
        runs.push((out.0.len(), indices.len()));
        for index in indices {
            out.push(u16::try_from(first + index).unwrap());
        }
        first += mesh.vertices.len();
    }
    (buffer, runs)
}

/// Where a PSP mesh's data lies, and the box that its positions are fractions of.
pub struct Psp {
    pub kind: usize,
    pub vertices: usize,
    pub vertex_count: usize,
    pub commands: usize,
    pub command_count: usize,
    pub centre: Vec3,
    pub extent: Vec3,
}

pub fn psp(out: &mut Out, platform: Platform, mesh: &Mesh, form: Form) -> Psp {
    let is_car = matches!(form, Form::Car | Form::Wheel);
    let positions = || mesh.vertices.iter().map(|it| it.position);
    let (low, high) = (positions().fold(Vec3::MAX, Vec3::min), positions().fold(Vec3::MIN, Vec3::max));
    let centre = if is_car { Vec3::ZERO } else { low.midpoint(high) };
    let extent = (high - centre).abs().max((low - centre).abs()) * 1.001 + 0.001;
    let vertices = out.reserve(0);
    for vertex in mesh.strips.iter().flatten().map(|&it| mesh.vertices[it]) {
        let uv = if is_car { 32768.0 * vertex.uv } else { 2048.0 * (vertex.uv + 7.0) };
        out.push(uv.round().to_array().map(|it| it as u16));
        if is_car {
            out.push((127.0 * vertex.normal).round().extend(0.0).to_array().map(|it| it as i8));
        } else if !(platform.is_later() && matches!(form, Form::Placed | Form::PlacedWithNormals)) {
            let [r, g, b] = bytes(vertex.light, platform.full_color() * 31.0 / 255.0).map(|it| u16::from(it.min(31)));
            out.push(r | g << 5 | b << 10 | u16::from(vertex.alpha >= 0.5) << 15);
        }
        out.push(((vertex.position - centre) / extent * 32768.0).round().to_array().map(|it| it as i16));
    }
    let kind = if form == Form::Wires { 1 } else { 4 };
    let draws = mesh.strips.iter().map(|strip| (0x0400_0000 | kind << 16 | strip.len()) as u32);
    let commands = out.add(&draws.chain([0x0B00_0000]).collect::<Vec<_>>());
    let (vertex_count, command_count) = (mesh.strips.iter().map(Vec::len).sum(), mesh.strips.len() + 1);
    Psp { kind, vertices, vertex_count, commands, command_count, centre, extent }
}
