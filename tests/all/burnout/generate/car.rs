//! A `.bgv` file.

use super::mesh::{self, Form};
use super::out::Out;
use super::{Car, CarMesh, Machine, Mesh, Platform, texture};

impl Car {
    /// It has two levels, of which the coarser lacks all of the body but its first mesh.
    pub fn file(&self, platform: Platform) -> Vec<u8> {
        let mut out = Out::default();
        out.reserve(0x16F0);
        out.u32(0, 0x17);
        out.put(0x0C, [self.panels.len() as u8, self.wheels.len() as u8]);
        out.u32(0x10, 1);
        out.put(0x18, self.wheel_radius);
        out.put_all(0xB80, &self.wheels);
        out.put_all(0xD00, &self.panels.iter().map(|it| it.0).collect::<Vec<_>>());
        for (index, body) in [&self.body[..1], &self.body].into_iter().enumerate() {
            let level = out.reserve(0x70);
            out.u32(0x4C + 4 * index, level);
            match platform.machine() {
                Machine::Ps2 => self.ps2_level(&mut out, level, body),
                Machine::Xbox => self.xbox_level(&mut out, level, body),
                Machine::Psp => self.psp_level(&mut out, level, body),
            }
        }
        let record = texture::add(&mut out, platform, "compact1", &Vec::from_iter(&self.paints));
        out.u32(0x60, record);
        out.close(Some(8))
    }

    fn ps2_level(&self, out: &mut Out, level: usize, body: &[CarMesh]) {
        let panels = self.panels.iter().zip(1..).map(|(panel, index)| (index, std::slice::from_ref(&panel.1)));
        for (index, meshes) in panels.chain([(0, body), (7, std::slice::from_ref(&self.wheel))]) {
            let (part, entries) = (out.reserve(8), out.reserve(16 * meshes.len()));
            out.link(level + 4 * index, level, part);
            out.put(part, [0xFF00 | meshes.len() as u32, (entries - part) as u32]);
            for (entry, it) in (entries..).step_by(16).zip(meshes) {
                mesh::ps2(out, &it.mesh, if index == 7 { Form::Wheel } else { Form::Car }, entry, [entry, entry + 4]);
                let opacity = (128.0 * it.opacity) as u8;
                out.put(entry + 8, it.mask);
                out.put(entry + 0x0A, [0x64, it.texture, opacity, opacity]);
            }
        }
    }

    /// Only the undamaged car and the wheel.
    fn xbox_level(&self, out: &mut Out, level: usize, body: &[CarMesh]) {
        let panels = self.panels.iter().map(|(place, it)| CarMesh { mesh: it.mesh.clone().moved(*place), ..*it });
        let meshes: Vec<_> = body.iter().cloned().chain(panels).chain([self.wheel.clone()]).collect();
        let (wheel, entries, whole) = (out.reserve(8), out.reserve(0x1C * meshes.len()), meshes.len() - 1);
        out.put(level + 0x60, [whole as u32, (entries - level - 0x60) as u32]);
        out.link(level + 4 * 7, level, wheel);
        out.put(wheel, [1, (entries + 0x1C * whole - wheel) as u32]);
        let (buffer, runs) = mesh::xbox(out, &meshes.iter().map(|it| (&it.mesh, Form::Car)).collect::<Vec<_>>());
        out.put(level + 0x48, [1, (buffer - level) as u32]);
        for ((entry, it), (indices, count)) in (entries..).step_by(0x1C).zip(&meshes).zip(runs) {
            out.put(entry + 0x0C, [(indices - entry) as u32, count as u32]);
            out.put(entry + 0x18, [it.mask, it.texture.into()]);
        }
    }

    fn psp_level(&self, out: &mut Out, level: usize, body: &[CarMesh]) {
        let body = body.iter().map(|it| it.mesh.clone()).reduce(Mesh::join).unwrap();
        let parts = [&body].into_iter().chain(self.panels.iter().map(|it| &it.1.mesh)).chain([&self.wheel.mesh]);
        for (index, mesh) in parts.enumerate() {
            let part = out.reserve(0x60);
            let data = mesh::psp(out, Platform::Legends, mesh, Form::Car);
            out.link(level + 4 * index, level, part);
            out.put(part + 0x30, data.extent);
            out.put(part + 0x44, [data.vertices - part - 0x10, data.vertex_count].map(|it| it as u32));
            out.put(part + 0x54, [data.commands - part - 0x10, data.command_count].map(|it| it as u32));
        }
    }
}
