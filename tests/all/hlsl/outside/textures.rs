//! The textures and samplers of a `.shader_test`, on the CPU.

use std::cell::Cell;
use std::collections::BTreeMap;

use glam::{Vec3, Vec4, Vec4Swizzles, vec3};
use slicelight::shader::d3d9::Simple;
use slicelight::shader::d3d9::bytecode::{File, Instruction, Opcode, Operand};

use super::vkd3d::numbers;

/// The first of the three samplers through which a program tells a fetch's gradients and its level or bias.
const TOLD: u32 = 100;

/// Each is the text of its section.
#[derive(Clone, Default)]
pub struct Textures {
    pub images: BTreeMap<u32, String>,
    pub samplers: BTreeMap<u32, String>,
    told: [Cell<Vec4>; 3],
}

/// The interpreter hands a fetch only its coordinates, so more fetches before it hand over the rest.
pub fn with_gradients(mut program: Simple) -> Simple {
    let (spare, nothing) = (File::Temp.at(1000), Operand::from(File::Temp.at(1001)));
    let tell = |nth: u32, value| {
        Instruction::new(Opcode::Tex, Some(spare.into()), [value, File::Sampler.at(TOLD + nth).into()])
    };
    for fetch in std::mem::take(&mut program.instructions) {
        for (nth, opcode) in (0..).zip([Opcode::Dsx, Opcode::Dsy]).filter(|_| fetch.opcode.is_fetch()) {
            let slope = Instruction::new(
                opcode,
                Some(spare.into()),
                [if fetch.control == Instruction::BIAS { fetch.sources[0] } else { nothing }],
            );
            program
                .instructions
                .extend([slope, tell(nth, fetch.sources.get(2 + nth as usize).copied().unwrap_or(spare.into()))]);
        }
        let has_level = fetch.opcode == Opcode::TexLdl || fetch.control == Instruction::BIAS;
        program
            .instructions
            .extend(fetch.opcode.is_fetch().then(|| tell(2, if has_level { fetch.sources[0] } else { nothing })));
        program.instructions.push(fetch);
    }
    program
}

impl Textures {
    pub fn fetch(&self, register: u32, at: Vec4) -> Vec4 {
        let Some(image) = self.images.get(&register) else {
            self.told.get(register.wrapping_sub(TOLD) as usize).iter().for_each(|told| told.set(at));
            return Vec4::ZERO;
        };
        let line = |start: &str| image.lines().find(|line| line.starts_with(start)).map(numbers).unwrap_or_default();
        let texels: Vec<_> = image
            .lines()
            .filter(|line| !line.trim_start().starts_with(char::is_alphabetic))
            .flat_map(numbers)
            .collect();
        let (sides, is_cube) = (line("size"), image.contains("(cube"));
        let size = if is_cube {
            vec3(sides[0], sides[0], 6.0)
        } else {
            Vec3::from_array([0, 1, 2].map(|at| sides.get(at).copied().unwrap_or(1.0)))
        };
        let place = if is_cube { on_cube(at.xyz()) } else { at.xyz() };
        let says = |words: &str| self.samplers.get(&register).is_some_and(|sampler| sampler.contains(words));
        let smooth = says("filter linear");
        let level = |level: f32| {
            let sized = |level: f32| (size / level.exp2()).floor().max(Vec3::ONE);
            let (size, first) =
                (sized(level), (0..level as usize).map(|lower| sized(lower as f32).element_product()).sum::<f32>());
            let start = if smooth { place * size - 0.5 } else { (place * size).floor() };
            let corner = |corner: usize| {
                let step = Vec3::from_array([0, 1, 2].map(|axis| (corner >> axis & 1) as f32));
                let at = start.floor() + step;
                let at = if says("address wrap") { at.rem_euclid(size) } else { at.clamp(Vec3::ZERO, size - 1.0) };
                let index = 4 * (first + at.x + size.x * (at.y + size.y * at.z)) as usize;
                texels.get(index..index + 4).map_or(Vec4::ZERO, Vec4::from_slice)
                    * (1.0 - step - (start - start.floor())).abs().element_product()
            };
            (0..8).map(corner).sum::<Vec4>()
        };
        let [across, down, given] = self.told.each_ref().map(Cell::get);
        let span = (across.xy() * size.truncate()).length().max((down.xy() * size.truncate()).length());
        let lod = (if span > 0.0 { span.log2() } else { 0.0 } + given.w)
            .clamp(0.0, line("levels").first().map_or(0.0, |levels| levels - 1.0));
        if smooth { level(lod.floor()).lerp(level(lod.ceil()), lod.fract()) } else { level(lod.round()) }
    }
}

/// The place on a face, and the middle of that face's layer.
fn on_cube(way: Vec3) -> Vec3 {
    let axis = way.abs().max_position();
    let (sign, way) = (way[axis].signum(), way / way[axis].abs());
    let (u, v) = [(-sign * way.z, -way.y), (way.x, sign * way.z), (sign * way.x, -way.y)][axis];
    vec3(u / 2.0 + 0.5, v / 2.0 + 0.5, (2.0 * axis as f32 + f32::from(sign < 0.0) + 0.5) / 6.0)
}
