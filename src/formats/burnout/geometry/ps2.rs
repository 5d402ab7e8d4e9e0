//! PS2 meshes: packets of VIF commands, which unpack batches of vertices into the vector unit's memory.

use glam::{Vec2, Vec3};

use super::Geometry;
use crate::diag::Result;
use crate::formats::burnout::input::{Input, values};

const RETURN_TAG: u32 = 0x6000;
const NO_PRIMITIVE: u32 = 0x8000;
const OPAQUE: u8 = 0x80;

// An unpack's command gives its lanes, and the bits of each.
const V2_32: u32 = 0x64;
const V2_16: u32 = 0x65;
const V3_8: u32 = 0x6A;
const V4_32: u32 = 0x6C;
const V4_16: u32 = 0x6D;
const V4_8: u32 = 0x6E;

/// The program that a mesh is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Program {
    Track,
    Wires,
    Car,
}

struct Unpack<'a> {
    /// The offset of its command, which its data follows.
    at: usize,
    format: u32,
    address: u32,
    count: usize,
    data: &'a [u8],
}

/// Reads the mesh whose two packet offsets are at `offsets`, and count from `base`.
pub fn read(file: Input, base: usize, offsets: [usize; 2], program: Program) -> Result<Geometry> {
    let mut geometry = Geometry { is_lines: program == Program::Wires, ..Geometry::default() };
    for offset in offsets {
        if let Some(packet) = file.follow_if_set(offset, base, "the packet")? {
            read_packet(file, packet, program, &mut geometry)?;
        }
    }
    geometry.finish(file, base)
}

fn read_packet(file: Input, packet: usize, program: Program, geometry: &mut Geometry) -> Result<()> {
    let tag = file.u32(packet, "the packet's tag")?;
    if tag >> 16 != RETURN_TAG {
        return Err(file.error(packet, format!("the packet's tag is 0x{tag:08X}, but must start with 0x6000")));
    }
    let mut rest = file.take(packet + 16, 16 * (tag & 0xFFFF) as usize, "the packet")?;
    let (end, mut unpacks) = (packet + 16 + rest.len(), Vec::new());
    while let Some((word, after)) = rest.split_first_chunk() {
        let (at, word) = (end - rest.len(), u32::from_le_bytes(*word));
        let (command, count, low) = (word >> 24, (word >> 16 & 0xFF) as usize, word & 0x3FF);
        let length = match command {
            // NOP, STCYCL, ITOP, STMOD and MSCNT.
            0x00 | 0x01 | 0x04 | 0x05 | 0x17 => 0,
            // STROW.
            0x30 => 16,
            0x60..=0x6F => count * ((command as usize >> 2 & 3) + 1) * (32 >> (command & 3)) / 8,
            _ => return Err(file.error(at, format!("the packet holds the unknown command 0x{command:02X}"))),
        };
        rest = after
            .get(length.next_multiple_of(4)..)
            .ok_or_else(|| file.error(at, "the command's data runs past the end of its packet"))?;
        if command >= 0x60 {
            unpacks.push(Unpack { at, format: command, address: low, count, data: &after[..length] });
        } else if command == 0x04 {
            read_batch(file, at, &unpacks, low as usize, program, geometry)?;
            unpacks.clear();
        }
    }
    match unpacks.first() {
        Some(unpack) => Err(file.error(unpack.at, "the packet ends within this batch")),
        None => Ok(()),
    }
}

/// Adds a batch of `count` vertices, which the command at `at` ends.
fn read_batch(
    file: Input,
    at: usize,
    unpacks: &[Unpack],
    count: usize,
    program: Program,
    geometry: &mut Geometry,
) -> Result<()> {
    let (first, mut positions) = (geometry.positions.len(), [].as_slice());
    let (is_car, grouped) = (program == Program::Car, count.next_multiple_of(4));
    for unpack in unpacks {
        let data = unpack.data;
        let expect = |needed: usize| {
            if unpack.count == needed {
                return Ok(());
            }
            let message = format!("this unpacks {} elements, but its batch of {count} needs {needed}", unpack.count);
            Err(file.error(unpack.at, message))
        };
        let offsets = |size: usize| (0..count).map(move |vertex| (unpack.at + 4 + size * vertex) as u32);
        // Four vertices lie together: their x, then their y, z and gate.
        let lane = |vertex: usize, component: usize| 16 * (vertex / 4) + 4 * component + vertex % 4;
        match (unpack.format, unpack.address) {
            (V4_32, 0) => {
                expect(count)?;
                positions = data.as_chunks::<16>().0;
                geometry.positions.extend(positions.iter().map(|it| values::<Vec3>(it, 0)));
            }
            (V3_8, _) if is_car => {
                expect(count)?;
                geometry.normals.extend(data.as_chunks().0.iter().map(|it| Vec3::from(it.map(f32::from)) - 128.0));
            }
            (V4_16, _) if is_car => {
                // A body has an element of damage weights after each one of coordinates, and a wheel has none.
                let stride = if unpack.count == grouped { 2 } else { 1 };
                expect(grouped / 2 * stride)?;
                geometry.uvs.extend((0..count).map(|vertex| {
                    let element = stride * (2 * (vertex / 4) + vertex % 2);
                    Vec2::from(values::<[u16; 2]>(data, 8 * element + 2 * (vertex & 2)).map(f32::from)) / 4096.0
                }));
            }
            (V2_16, _) => {
                expect(count)?;
                let uv = |it: &[u8; 4]| Vec2::from(values::<[i16; 2]>(it, 0).map(f32::from)) / 4096.0;
                geometry.uvs.extend(data.as_chunks().0.iter().map(uv));
            }
            (V2_32, _) => {
                expect(count)?;
                geometry.uvs.extend(data.as_chunks::<8>().0.iter().map(|it| values::<Vec2>(it, 0)));
            }
            (V3_8, _) => {
                expect(count)?;
                geometry.colors.extend(data.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, OPAQUE]));
                geometry.color_offsets.extend(offsets(3));
            }
            (V4_8, 2) => {
                expect(count)?;
                geometry.colors.extend_from_slice(data.as_chunks().0);
                geometry.color_offsets.extend(offsets(4));
            }
            (V4_8, _) => {
                expect(grouped)?;
                let get = |vertex, component| f32::from(data[lane(vertex, component)].cast_signed());
                geometry.normals.extend((0..count).map(|it| Vec3::new(get(it, 0), get(it, 1), get(it, 2))));
                geometry.gates.extend((0..count).map(|it| get(it, 3).max(0.0) / 64.0));
            }
            (V4_32, _) => {
                expect(grouped)?;
                let get = |vertex, component| values(data, 4 * lane(vertex, component));
                geometry.normals.extend((0..count).map(|it| Vec3::new(get(it, 0), get(it, 1), get(it, 2))));
            }
            (format, _) => {
                return Err(file.error(unpack.at, format!("no known vertex is unpacked by the command 0x{format:02X}")));
            }
        }
    }
    let total = first + count;
    let others = [geometry.normals.len(), geometry.uvs.len(), geometry.colors.len(), geometry.gates.len()];
    if geometry.positions.len() != total || others.iter().any(|&length| length != 0 && length != total) {
        return Err(file.error(at, "the batch that ends here lacks or repeats a part of its mesh's vertices"));
    }
    geometry.connect(
        count,
        |vertex| first + vertex,
        |vertex| values::<u32>(&positions[vertex], 12) & NO_PRIMITIVE == 0,
    );
    Ok(())
}
