//! A writer of animated M2 files, in the layouts of versions 256 to 264.

use super::game_files::{append, bytes, padded, put, square};
use crate::support::*;

/// A track's keys, as milliseconds and values. They belong to one sequence, or to a global loop.
#[derive(Clone, Default)]
pub struct Keys {
    pub keys: Vec<(u32, Vec<f32>)>,
    pub sequence: usize,
    pub global_loop: Option<u16>,
    pub steps: bool,
}

pub fn keys<const N: usize>(keys: &[(u32, [f32; N])]) -> Keys {
    Keys { keys: keys.iter().map(|(time, value)| (*time, value.to_vec())).collect(), ..Keys::default() }
}

pub fn constant(value: f32) -> Keys {
    keys(&[(0, [value])])
}

#[derive(Clone, Default)]
pub struct Bone {
    pub flags: u32,
    pub parent: Option<u16>,
    pub pivot: [f32; 3],
    pub translation: Keys,
    pub rotation: Keys,
    pub scale: Keys,
}

/// It is on the last bone. Its particles turn from red to blue.
#[derive(Clone, Default)]
pub struct Emitter {
    pub flags: u32,
    pub blend: u8,
    pub is_sphere: bool,
    pub speed: f32,
    pub spread: f32,
    pub gravity: f32,
    pub lifespan: f32,
    pub rate: Keys,
    pub area: f32,
    pub size: f32,
    pub drag: f32,
    pub tail: f32,
    pub enabled: Keys,
}

/// A square that faces the camera, with the texture `t.blp`. Its corners follow the last bone; with two bones, its upper
/// ones follow both equally. Each sequence lasts a second.
#[derive(Clone)]
pub struct Puppet {
    pub version: u32,
    /// Each an id, flags and the target of an alias.
    pub sequences: Vec<(u16, u32, u16)>,
    pub loops: Vec<u32>,
    pub bones: Vec<Bone>,
    pub material: [u16; 2],
    pub texture_kind: u32,
    /// The square is drawn once for each, 3 further to the right each time.
    pub geosets: Vec<u16>,
    pub color: Keys,
    pub alpha: Keys,
    pub uv_transform: [Keys; 3],
    pub emitter: Option<Emitter>,
    /// It lays 10 edges a second, which reach 0.25 each way and live for half a second.
    pub has_ribbon: bool,
}

pub const INSIDE: u32 = 0x20;

impl Default for Puppet {
    fn default() -> Self {
        Self {
            version: 264,
            sequences: vec![(0, INSIDE, 0)],
            loops: Vec::new(),
            bones: vec![Bone::default()],
            material: [1, 0],
            texture_kind: 0,
            geosets: vec![0],
            color: Keys::default(),
            alpha: Keys::default(),
            uv_transform: Default::default(),
            emitter: None,
            has_ribbon: false,
        }
    }
}

type Encode = fn(f32) -> Vec<u8>;
const FLOAT: Encode = |number| bytes(&[number]);
const FRACTION: Encode = |number| bytes(&[(number * 32767.0) as i16]);
const PACKED: Encode = |number| bytes(&[((number + 1.0) * 32767.0).round() as u16]);
const BYTE: Encode = |number| vec![number as u8];

/// Where a sequence starts on the one timeline of the early versions.
fn start(sequence: usize) -> u32 {
    333 + 5000 * sequence as u32
}

struct Writer<'a> {
    puppet: &'a Puppet,
    file: Vec<u8>,
    /// For the sequence that has neither flag.
    anim: Vec<u8>,
}

impl Writer<'_> {
    fn list(&mut self, values: &[f32], width: usize, encode: Encode) -> Vec<u8> {
        append(&mut self.file, values.len() / width, &values.iter().copied().flat_map(encode).collect::<Vec<_>>())
    }

    fn track(&mut self, track: &Keys, encode: Encode) -> Vec<u8> {
        let (is_early, count) = (self.puppet.version < 264, track.keys.len());
        let offset = if is_early && track.global_loop.is_none() { start(track.sequence) } else { 0 };
        let times = bytes(&Vec::from_iter(track.keys.iter().map(|key| offset + key.0)));
        let values: Vec<_> = track.keys.iter().flat_map(|key| key.1.clone()).flat_map(encode).collect();
        let is_external = !is_early && self.puppet.sequences[track.sequence].1 == 0;
        let data = if is_external { &mut self.anim } else { &mut self.file };
        let mut lists = [times, values].map(|list| append(data, count, &list));
        if !is_early {
            let sequences = self.puppet.sequences.len();
            let outer = |own: Vec<u8>| padded([vec![0; 8 * track.sequence], own].concat(), 8 * sequences);
            lists = lists.map(|own| append(&mut self.file, sequences, &outer(own)));
        }
        let header = bytes(&[u16::from(!track.steps), track.global_loop.unwrap_or(0xFFFF)]);
        [header, vec![0; if is_early { 8 } else { 0 }], lists.concat()].concat()
    }

    fn bone(&mut self, bone: &Bone) -> Vec<u8> {
        let is_first = self.puppet.version < 260;
        let header = [bytes(&[!0, bone.flags | 0x200]), bytes(&[bone.parent.unwrap_or(0xFFFF)])].concat();
        let rotation = self.track(&bone.rotation, if is_first { FLOAT } else { PACKED });
        let (translation, scale) = (self.track(&bone.translation, FLOAT), self.track(&bone.scale, FLOAT));
        [padded(header, if is_first { 12 } else { 16 }), translation, rotation, scale, bytes(&bone.pivot)].concat()
    }

    fn emitter(&mut self, it: &Emitter) -> Vec<u8> {
        let (version, is_early) = (self.puppet.version, self.puppet.version < 264);
        let mut record = padded(bytes(&[!0, it.flags]), 52);
        record[20] = self.puppet.bones.len() as u8 - 1;
        (record[40], record[if version < 262 { 42 } else { 41 }]) = (it.blend, 1 + u8::from(it.is_sphere));
        let [speed, none, spread, around, gravity, lifespan, area] =
            [it.speed, 0.0, it.spread, 2.0 * it.spread, it.gravity, it.lifespan, it.area].map(constant);
        for (index, track) in
            [&speed, &none, &spread, &around, &gravity, &lifespan, &it.rate, &area, &area, &none].iter().enumerate()
        {
            record.extend(self.track(track, FLOAT));
            record.extend(vec![0; if !is_early && matches!(index, 5 | 6) { 4 } else { 0 }]);
        }
        if is_early {
            let colors = bytes(&[0xFFFF_0000_u32, 0xFF7F_007F, 0xFF00_00FF]);
            record.extend([bytes(&[0.5_f32]), colors, bytes(&[it.size; 3]), vec![0; 20]].concat());
        } else {
            let (two, one) = (self.list(&[0.0, 1.0], 1, FRACTION), self.list(&[0.0], 1, FRACTION));
            let colors = self.list(&[255.0, 0.0, 0.0, 0.0, 0.0, 255.0], 3, FLOAT);
            let (alpha, size) = (self.list(&[1.0], 1, FRACTION), self.list(&[it.size; 2], 2, FLOAT));
            record.extend([two, colors, one.clone(), alpha, one, size, vec![0; 40]].concat());
        }
        record.extend(bytes(&[it.tail, 0.0, 1.0, 1.0, 1.0, 0.0, it.drag]));
        [padded(record, if is_early { 476 } else { 456 }), self.track(&it.enabled, BYTE)].concat()
    }

    fn ribbon(&mut self) -> Vec<u8> {
        let (first, none) = (append(&mut self.file, 1, &[0, 0]), self.track(&Keys::default(), FLOAT));
        let (header, height) =
            (padded(bytes(&[!0, self.puppet.bones.len() as u32 - 1]), 20), self.track(&constant(0.25), FLOAT));
        let rest = [bytes(&[10.0_f32, 0.5, 0.0]), bytes(&[1_u16, 1]), none.repeat(2), vec![0; 4]].concat();
        [header, first.repeat(2), none.repeat(2), height.repeat(2), rest].concat()
    }
}

impl Puppet {
    pub fn write(&self, folder: &Folder, name: &str) {
        let (is_early, header) = (self.version < 264, padded([b"MD20".into(), bytes(&[self.version])].concat(), 336));
        let mut out = Writer { puppet: self, file: header, anim: Vec::new() };
        let sequence = |(index, &(id, flags, alias)): (usize, &(u16, u32, u16))| {
            let span = if is_early { vec![start(index), start(index) + 1000] } else { vec![1000] };
            [bytes(&[id, 0]), bytes(&span), padded(bytes(&[0, flags]), 54), bytes(&[alias])].concat()
        };
        let ((positions, uvs, indices), last) = (square(0.0, 0), (self.bones.len() - 1) as u8);
        let vertex = |index: usize| {
            let [x, y, z] = positions[index % 4];
            let weights = if z > 0.0 && last == 1 { [127, 128, 0, 0] } else { [255, 0, 0, 0] };
            let rest = bytes(&[1.0, 0.0, 0.0, uvs[index % 4][0] / 2.0, uvs[index % 4][1], 0.0, 0.0]);
            [bytes(&[x, y + 3.0 * (index / 4) as f32, z]), weights.into(), vec![last, 0, 0, 0], rest].concat()
        };
        let (count, file_name) = (self.geosets.len(), if self.texture_kind == 0 { "t.blp" } else { "" });
        let texture =
            [bytes(&[self.texture_kind, 3]), append(&mut out.file, file_name.len(), file_name.as_bytes())].concat();
        // Each list, with its place in the header before version 264 and in it.
        let lists: [([usize; 2], Vec<Vec<u8>>); 12] = [
            ([0x14, 0x14], self.loops.iter().map(|&length| bytes(&[length])).collect()),
            ([0x1C, 0x1C], self.sequences.iter().enumerate().map(sequence).collect()),
            ([0x34, 0x2C], self.bones.iter().map(|bone| out.bone(bone)).collect()),
            ([0x44, 0x3C], (0..4 * count).map(vertex).collect()),
            ([0x54, 0x48], vec![[out.track(&self.color, FLOAT), out.track(&self.alpha, FRACTION)].concat()]),
            ([0x5C, 0x50], vec![texture]),
            ([0x74, 0x60], vec![self.uv_transform.iter().flat_map(|track| out.track(track, FLOAT)).collect()]),
            ([0x84, 0x70], vec![bytes(&self.material)]),
            ([0x94, 0x80], vec![vec![0; 2]]),
            ([0xAC, 0x98], vec![vec![0; 2]]),
            ([0x134, 0x120], self.has_ribbon.then(|| out.ribbon()).into_iter().collect()),
            ([0x13C, 0x128], self.emitter.iter().map(|emitter| out.emitter(emitter)).collect()),
        ];
        for (places, records) in lists {
            put(&mut out.file, places[usize::from(!is_early)], records.len(), &records.concat());
        }

        let mut own = padded(b"SKIN".into(), 48);
        if is_early {
            put(&mut out.file, 0x4C, 1, &[0; 44]);
        }
        let (at, skin) = if is_early { (out.file.len() - 44, &mut out.file) } else { (4, &mut own) };
        let numbers = || 0..count as u16;
        let indices: Vec<_> =
            numbers().flat_map(|number| indices.iter().map(move |index| 4 * number + index)).collect();
        let size = if self.version < 260 { 32 } else { 48 };
        let section = |number: u16| padded(bytes(&[self.geosets[usize::from(number)], 0, 0, 0, 6 * number, 6]), size);
        put(skin, at, 4 * count, &bytes(&Vec::from_iter(0..4 * count as u16)));
        put(skin, at + 8, indices.len(), &bytes(&indices));
        put(skin, at + 24, count, &Vec::from_iter(numbers().flat_map(section)));
        put(
            skin,
            at + 32,
            count,
            &Vec::from_iter(numbers().flat_map(|it| padded(bytes(&[0, 0, it, 0, 0, 0, 0, 1]), 24))),
        );
        if !is_early && count > 0 {
            folder.write(&format!("{name}00.skin"), own);
        }
        if let Some((id, ..)) = self.sequences.iter().find(|sequence| sequence.1 == 0) {
            folder.write(&format!("{name}{id:04}-00.anim"), out.anim);
        }
        folder.write(&format!("{name}.m2"), out.file);
    }
}
