//! `static.dat` and `streamed.dat`.

use glam::{Mat4, Vec3};

use super::mesh::{self, Form};
use super::out::Out;
use super::{Alpha, Machine, Material, Mesh, Placement, Platform, Shader, Track, Unit, texture};

struct Writer<'a> {
    track: &'a Track,
    platform: Platform,
    machine: Machine,
    out: Out,
}

impl Track {
    /// `static.dat` and `streamed.dat`.
    pub fn files(&self, platform: Platform) -> (Vec<u8>, Vec<u8>) {
        let writer = || Writer { track: self, platform, machine: platform.machine(), out: Out::default() };
        let (mut streamed, mut entries) = (Vec::new(), Vec::new());
        for (number, unit) in self.units.iter().enumerate() {
            let (fine, coarse) = (writer().fine_block(number, unit), writer().coarse_block(number, unit));
            entries.push([streamed.len(), streamed.len() + fine.len(), fine.len(), coarse.len()].map(|it| it as u32));
            streamed.extend(fine);
            streamed.extend(coarse);
        }
        (writer().static_file(&entries), streamed)
    }
}

/// Meshes are stored last first.
fn stored(meshes: &[Mesh], index: usize) -> usize {
    meshes.len() - 1 - index
}

fn signed(index: Option<usize>) -> i8 {
    index.map_or(-1, |it| it.try_into().unwrap())
}

/// The indices of a slot's meshes. Only Xbox can chain several.
#[derive(Default)]
struct Slot {
    material: usize,
    fine: Vec<usize>,
    coarse: Option<usize>,
}

impl Writer<'_> {
    fn form(&self, mesh: &Mesh) -> Form {
        let material = &self.track.materials[mesh.material];
        match material.shader {
            Shader::Plain | Shader::Lamp { .. } if material.textures.is_empty() => Form::Untextured,
            Shader::Plain | Shader::Lamp { .. } => Form::Plain,
            Shader::Highlights { .. } => Form::Highlights,
            Shader::Reflected => Form::Reflected,
            Shader::Wires => Form::Wires,
            Shader::Placed => Form::Placed,
            Shader::PlacedWithNormals => Form::PlacedWithNormals,
        }
    }

    /// Whether it has the tables that Revenge brought.
    fn is_later_console(&self) -> bool {
        self.platform.is_later() && self.machine != Machine::Psp
    }

    fn static_file(mut self, units: &[[u32; 4]]) -> Vec<u8> {
        let (track, platform) = (self.track, self.platform);
        let gap = if self.machine == Machine::Psp { 0x70 } else { 0 };
        self.out.reserve(0x70 + gap);
        let version = match platform {
            Platform::Ps2 | Platform::Xbox | Platform::Legends => 0x27,
            Platform::DominatorPsp => 0x30,
            Platform::RevengePs2 | Platform::RevengeXbox => 0x34,
            Platform::DominatorPs2 => 0x3E,
        };
        self.out.u32(0, version);
        let add = |(index, image)| texture::add(&mut self.out, platform, &format!("texture{index}"), &[image]) as u32;
        let textures: Vec<u32> = track.textures.iter().enumerate().map(add).collect();
        let list = self.out.add(&textures);
        self.list(0x16, textures.len(), 0x18, list);
        let materials = self.out.reserve(0x28 * track.materials.len());
        self.list(0x0C, track.materials.len(), 0x08, materials);
        for (index, material) in track.materials.iter().enumerate() {
            self.material(materials + 0x28 * index, material, &textures);
        }
        for (kind, groups) in [&track.backdrops, &track.chevrons, &track.water, &track.reflections].iter().enumerate() {
            let entries = self.out.reserve(8 * groups.len());
            self.list(0x1C + 2 * kind, groups.len(), 0x24 + 4 * kind, entries);
            for (index, group) in groups.iter().enumerate() {
                self.group(entries + 8 * index, group);
            }
        }
        self.types(gap + 0x34, gap + 0x38, &track.instance_types);
        if !platform.is_later() {
            self.types(gap + 0x36, gap + 0x3C, &track.prop_types);
            self.props(gap);
        }
        let (count, list) = (gap + if platform.is_later() { 0x58 } else { 0x54 }, self.out.add(units));
        self.list(count, units.len(), count + 4, list);
        self.out.close(Some(4).filter(|_| version != 0x34))
    }

    fn list(&mut self, count_at: usize, count: usize, offset_at: usize, offset: usize) {
        self.out.u16(count_at, count);
        self.out.u32(offset_at, offset);
    }

    fn material(&mut self, at: usize, material: &Material, textures: &[u32]) {
        let (is_ps2, out) = (self.machine == Machine::Ps2, &mut self.out);
        let (shader, specular) = match material.shader {
            Shader::Plain if matches!(material.alpha, Alpha::Cutout | Alpha::Blend) && !is_ps2 => (6, [0.0, 1.0]),
            Shader::Highlights { strength, exponent, .. } => (1, [strength, exponent]),
            Shader::Reflected => (2, [0.0, 1.0]),
            Shader::Wires if is_ps2 => (3, [0.0, 1.0]),
            Shader::Lamp { strength } if !is_ps2 => (10, [strength, 1.0]),
            Shader::Placed => (if is_ps2 { 4 } else { 8 }, [0.0, 1.0]),
            Shader::PlacedWithNormals => (if is_ps2 { 5 } else { 9 }, [0.0, 1.0]),
            Shader::Plain | Shader::Wires | Shader::Lamp { .. } => (0, [0.0, 1.0]),
        };
        out.u32(at, shader);
        out.put(at + 4, specular);
        if !material.textures.is_empty() {
            let entries: Vec<i32> = material.textures.iter().map(|&it| textures[it] as i32 - at as i32).collect();
            let list = out.add(&entries);
            out.link(at + 0x0C, at, list);
            out.u8(at + 0x11, entries.len());
        }
        out.put::<[f32; 2]>(at + 0x14, material.scroll.map_or([material.seconds_per_frame; 2], Into::into));
        let mut flags = usize::from(material.is_two_sided) * 0x20 + usize::from(material.scroll.is_some()) * 0x200;
        if is_ps2 {
            let (test, blend, opacity) = match material.alpha {
                _ if material.shader == Shader::Wires => (0x5100A, 0x42, 1.0),
                Alpha::Opaque => (0x50003, 0x64, 1.0),
                Alpha::Cutout => (0x5000D, 0x64, 1.0),
                Alpha::Blend => (0x50003, 0x44, 1.0),
                Alpha::Constant(opacity) => (0x50003, 0x64, opacity),
                Alpha::Additive => (0x50003, 0x48, 1.0),
            };
            out.u32(at + 0x20, test);
            out.put(at + 0x26, [blend, (128.0 * opacity).round() as u8]);
        } else {
            let (flag, scale) = match material.alpha {
                Alpha::Cutout => (0x10, 1.0),
                Alpha::Blend => (0x01, 1.0),
                Alpha::Constant(opacity) if self.machine == Machine::Xbox => (0x01, opacity),
                Alpha::Additive if self.platform == Platform::RevengeXbox => (0x2000, 1.0),
                _ => (0, 1.0),
            };
            let is_gated = matches!(material.shader, Shader::Highlights { is_gated: true, .. });
            flags += flag + usize::from(is_gated) * 0x40 + usize::from(material.is_decal) * 0x400;
            out.put(at + 0x20, scale);
        }
        out.u16(at + 0x24, flags);
    }

    /// Fills in the model at `at`, and returns the offset of each mesh's record.
    fn model(&mut self, at: usize, meshes: &[&Mesh]) -> Vec<usize> {
        let (size, count_at, list_at) = match self.machine {
            Machine::Ps2 => (0x40, 0, 4),
            Machine::Xbox => (0x90, 0x10, 0x0C),
            Machine::Psp => (0xA0, 4, 0),
        };
        let list = self.out.reserve(size * meshes.len());
        self.out.u16(at + count_at, meshes.len());
        self.out.link(at + list_at, at, list);
        let records: Vec<_> = (0..meshes.len()).map(|index| list + size * index).collect();
        let meshes: Vec<_> = meshes.iter().map(|&mesh| (mesh, self.form(mesh))).collect();
        if self.machine == Machine::Xbox {
            let (buffer, runs) = mesh::xbox(&mut self.out, &meshes);
            self.out.put(at, [1, (buffer - at) as u32]);
            for ((&record, (indices, count)), (_, form)) in records.iter().zip(runs).zip(meshes) {
                let kind = if form == Form::Wires { 2 } else { 6 };
                self.out.put(record + 0x80, [kind, count, indices - record, 0xFF].map(|it| it as u32));
            }
            return records;
        }
        for (&record, (mesh, form)) in records.iter().zip(meshes) {
            if self.machine == Machine::Ps2 {
                mesh::ps2(&mut self.out, mesh, form, record, [record + 0x0C, record + 0x1C]);
            } else {
                self.psp_mesh(mesh, record, record + 0x40, record + 0x8C);
            }
        }
        records
    }

    fn psp_mesh(&mut self, mesh: &Mesh, base: usize, kind_at: usize, commands_at: usize) {
        let form = self.form(mesh);
        let data = mesh::psp(&mut self.out, self.platform, mesh, form);
        self.out.put(kind_at, [data.kind, data.vertex_count, data.vertices - base].map(|it| it as u32));
        self.out.put(kind_at + 0x10, data.centre);
        self.out.put(kind_at + 0x20, data.extent);
        self.out.put(commands_at, [data.commands - base, data.command_count].map(|it| it as u32));
    }

    /// Each object holds two meshes.
    fn group(&mut self, entry: usize, meshes: &[Mesh]) {
        let (size, materials_at) = if self.machine == Machine::Xbox { (0x60, 0x54) } else { (0x50, 0x48) };
        let objects = self.out.reserve(size * meshes.len().div_ceil(2));
        self.list(entry, meshes.len().div_ceil(2), entry + 4, objects - entry);
        for (index, meshes) in meshes.chunks(2).enumerate() {
            let object = objects + size * index;
            let materials = self.out.add(&meshes.iter().map(|it| it.material as u16).collect::<Vec<_>>());
            self.out.link(object + materials_at, if self.is_later_console() { object } else { entry }, materials);
            self.model(object + 0x40, &Vec::from_iter(meshes));
        }
    }

    fn types(&mut self, count_at: usize, list_at: usize, meshes: &[Mesh]) {
        let (size, material_at) = match self.machine {
            Machine::Ps2 => (0x50, 0x38),
            Machine::Xbox => (0x70, 0x5C),
            Machine::Psp => (0x130, 0x110),
        };
        let list = self.out.reserve(size * meshes.len());
        self.list(count_at, meshes.len(), list_at, list);
        for (index, mesh) in meshes.iter().enumerate() {
            let (at, form) = (list + size * index + 0x20, self.form(mesh));
            assert!(matches!(form, Form::Placed | Form::PlacedWithNormals), "a type needs a shader for placed meshes");
            self.out.u16(list + size * index + material_at, mesh.material);
            match self.machine {
                Machine::Ps2 => mesh::ps2(&mut self.out, mesh, form, at, [at, at + 4]),
                Machine::Xbox => {
                    let (buffer, runs) = mesh::xbox(&mut self.out, &[(mesh, form)]);
                    self.out.put(at, [1, buffer - at, 0, runs[0].1, runs[0].0 - at].map(|it| it as u32));
                }
                Machine::Psp => self.psp_mesh(mesh, at, at, at + 0x44),
            }
        }
    }

    /// The matrices of the placements of one type, with their colours.
    fn matrices(&self, placements: &[Placement], kind: usize) -> Vec<Mat4> {
        let scale = if self.machine == Machine::Ps2 { 64.0 / 128.5 } else { 0.5 };
        let stored = |&Placement { mut matrix, tint, .. }: &Placement| {
            [matrix.x_axis.w, matrix.y_axis.w, matrix.z_axis.w, matrix.w_axis.w] = (tint * scale).extend(0.0).into();
            matrix
        };
        placements.iter().filter(|it| it.kind == kind).map(stored).collect()
    }

    fn props(&mut self, gap: usize) {
        let (units, types) = (&self.track.units, self.track.prop_types.len());
        let (counts, lists, mut all) =
            (self.out.reserve(4 * units.len()), self.out.reserve(4 * units.len()), Vec::new());
        for (number, unit) in units.iter().enumerate() {
            let (own_counts, own_lists) = (self.out.reserve(types), self.out.reserve(4 * types));
            self.out.u32(counts + 4 * number, own_counts);
            self.out.u32(lists + 4 * number, own_lists);
            for kind in 0..types {
                let matrices = self.matrices(&unit.props, kind);
                let entries =
                    self.out.add(&(all.len()..).take(matrices.len()).map(|it| [it as u16, 1]).collect::<Vec<_>>());
                self.out.u8(own_counts + kind, matrices.len());
                self.out.u32(own_lists + 4 * kind, entries);
                all.extend(matrices);
            }
        }
        let matrices = self.out.add(&all);
        self.list(gap + 0x40, all.len(), gap + 0x48, matrices);
        self.out.put(gap + 0x4C, [counts as u32, lists as u32]);
    }

    /// Starts a block with `head` bytes of fields, and adds its meshes.
    fn block(&mut self, number: usize, head: usize, meshes: &[Mesh]) -> Vec<usize> {
        self.out.reserve(head);
        self.out.put(0, [1, number as u32]);
        let mut records = self.model(0x50, &Vec::from_iter(meshes.iter().rev()));
        records.reverse();
        for (record, mesh) in records.iter().zip(meshes).filter(|_| self.machine == Machine::Psp) {
            self.out.u32(record + 0x88, mesh.material);
        }
        records
    }

    /// How much later than on PS2 the fields after a block's model lie.
    fn shift(&self) -> usize {
        match self.platform {
            Platform::Xbox | Platform::RevengeXbox => 0x10,
            Platform::DominatorPsp => 0xE0,
            _ => 0,
        }
    }

    fn fine_block(mut self, number: usize, unit: &Unit) -> Vec<u8> {
        let table = 0x60 + self.shift();
        let records = self.block(number, table + 0xF0 + 0x30 * 83, &unit.fine);
        // The first slot is another unit's.
        let (mut slots, before_cars) = (vec![Slot::default()], unit.fine.len() - unit.after_cars);
        for (index, mesh) in unit.fine.iter().enumerate() {
            let last = slots.last_mut().unwrap();
            match last.fine.last() {
                Some(&before)
                    if self.machine == Machine::Xbox && last.material == mesh.material && index != before_cars =>
                {
                    self.out.u8(records[before] + 0x8C, stored(&unit.fine, index));
                    last.fine.push(index);
                }
                _ => slots.push(Slot { material: mesh.material, fine: vec![index], coarse: None }),
            }
        }
        if self.machine == Machine::Psp && !unit.fine.is_empty() {
            // It would count as the slot of the meshes with its material.
            slots.remove(0);
        }
        let after_cars = slots.iter().position(|slot| slot.fine.contains(&before_cars)).unwrap_or(slots.len());
        for (index, mesh) in unit.coarse.iter().enumerate() {
            match slots.iter_mut().find(|slot| slot.material == mesh.material && slot.coarse.is_none()) {
                Some(slot) => slot.coarse = Some(index),
                None => slots.push(Slot { material: mesh.material, fine: Vec::new(), coarse: Some(index) }),
            }
        }
        assert!(slots.len() <= 83);

        let head = if self.is_later_console() { table } else { table + 1 };
        self.out.put(head, [slots.len(), slots.len(), after_cars].map(|it| it as u8));
        self.out.put(head + 3, [0, 1, 2, 3, 4, 5, 6, 7].map(|it| signed(unit.backdrops.get(it).copied())));
        self.out.put(head + 12, [signed(unit.chevrons), signed(unit.water), -1]);
        let own_row = (number + 5) % 17;
        for row in 0..17 {
            // The places of the row's distance and of its first fine and coarse meshes, and the step to the next ones.
            let (distance, fine, coarse, step) = if self.is_later_console() && self.machine == Machine::Ps2 {
                (table + 0xD4 + row, table + 0xF0 + row, table + 0xF0 + 17 + row, 0x30)
            } else {
                let at = table + if self.is_later_console() { 0xD0 } else { 0xBA } + 0xA9 * row;
                (at, at + 3, at + 3 + 83, 1)
            };
            self.out.put(distance, ((row + 25 - own_row) % 17) as i8 - 8);
            for (index, slot) in slots.iter().enumerate() {
                let own =
                    |meshes, mesh: Option<usize>| signed(mesh.filter(|_| row == own_row).map(|it| stored(meshes, it)));
                self.out.u16(table + 0x14 + 2 * index, slot.material);
                self.out.put(fine + step * index, own(&unit.fine, slot.fine.first().copied()));
                self.out.put(coarse + step * index, own(&unit.coarse, slot.coarse));
            }
        }
        self.out.close(Some(8))
    }

    fn coarse_block(mut self, number: usize, unit: &Unit) -> Vec<u8> {
        let (at, types) = (0x98 + self.shift(), self.track.instance_types.len());
        self.block(number, at + 8, if self.platform == Platform::Legends { &[] } else { &unit.coarse });
        if self.machine != Machine::Psp && !unit.collision.is_empty() {
            let probes = self.out.add(&unit.probes);
            let tree = self.collision(&unit.collision);
            self.out.put(at - 8, [tree as u32, probes as u32]);
        }
        let (counts, lists) = (self.out.reserve(types), self.out.reserve(4 * types));
        self.out.put(at, [(counts - at) as u32, (lists - at) as u32]);
        for kind in 0..types {
            let matrices = self.matrices(&unit.instances, kind);
            if !matrices.is_empty() {
                let list = self.out.add(&matrices);
                self.out.u8(counts + kind, matrices.len());
                self.out.link(lists + 4 * kind, at, list);
            }
        }
        self.out.close(Some(8))
    }

    /// A tree with leaves, but no nodes.
    fn collision(&mut self, polygons: &[Vec<(Vec3, u16)>]) -> usize {
        let (out, leaves) = (&mut self.out, polygons.chunks(48));
        let (tree, list) = (out.reserve(0x30), out.reserve(16 * leaves.len()));
        out.put(tree + 0x20, [0x30, 0x30, leaves.len() as u32, 1]);
        for (index, polygons) in leaves.enumerate() {
            let cell = (polygons.iter().flatten().fold(Vec3::MAX, |low, it| low.min(it.0)) / 500.0).floor();
            let (records, mut vertices) = (out.reserve(14 * polygons.len()), Vec::new());
            for (index, polygon) in polygons.iter().enumerate() {
                let at = records + 14 * index;
                out.put(at, [0xFF, 0xFF, 0xFF, 0xFF, 1_u8]);
                for (corner, &(position, probe)) in polygon.iter().enumerate() {
                    out.u8(at + corner, vertices.len());
                    out.put(at + 6 + 2 * corner, probe);
                    vertices.push(((position - 500.0 * cell) * 65.536).round().to_array().map(|it| it as u16));
                }
            }
            let (leaf, first_vertex) = (list + 16 * index, out.add(&vertices));
            out.put(leaf, [(records - leaf) as u32, (first_vertex - leaf) as u32]);
            out.put(leaf + 0x0A, cell.to_array().map(|it| it as i8));
            out.put(leaf + 0x0D, [14, polygons.len() as u8, vertices.len() as u8]);
        }
        tree
    }
}
