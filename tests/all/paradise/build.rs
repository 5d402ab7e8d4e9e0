//! Makes bundles and resources, and takes bundles apart, with none of the product's code.

use std::io::{Read, Write};

pub const PC: u32 = 1;
pub const X360: u32 = 2;
pub const PS3: u32 = 3;

pub type Constants<'a> = &'a [(&'a str, [f32; 4])];

pub fn hash(name: &str) -> u32 {
    !crc32fast::hash(name.as_bytes())
}

pub fn id(name: &str) -> u64 {
    crc32fast::hash(name.to_lowercase().as_bytes()).into()
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Bytes that grow at their end, in one byte order.
#[derive(Clone)]
pub struct Blob {
    pub bytes: Vec<u8>,
    big: bool,
}

impl Blob {
    pub fn new(size: usize, big: bool) -> Self {
        Self { bytes: vec![0; size], big }
    }

    pub fn of(bytes: Vec<u8>) -> Self {
        Self { big: bytes[4] == 0, bytes }
    }

    fn order(&self, word: u32) -> [u8; 4] {
        if self.big { word.to_be_bytes() } else { word.to_le_bytes() }
    }

    pub fn word(&self, at: usize) -> usize {
        u32::from_le_bytes(self.order(u32::from_le_bytes(self.bytes[at..at + 4].try_into().unwrap()))) as usize
    }

    pub fn set(&mut self, at: usize, bytes: &[u8]) -> &mut Self {
        self.bytes[at..at + bytes.len()].copy_from_slice(bytes);
        self
    }

    pub fn put(&mut self, at: usize, words: &[u32]) -> &mut Self {
        let bytes: Vec<_> = words.iter().flat_map(|&word| self.order(word)).collect();
        self.set(at, &bytes)
    }

    pub fn short(&mut self, at: usize, number: u16) -> &mut Self {
        self.set(at, &if self.big { number.to_be_bytes() } else { number.to_le_bytes() })
    }

    fn long(&mut self, at: usize, number: u64) -> &mut Self {
        self.put(at + if self.big { 4 } else { 0 }, &[number as u32])
    }

    pub fn add(&mut self, bytes: &[u8]) -> u32 {
        let at = self.bytes.len().next_multiple_of(16);
        self.bytes.resize(at, 0);
        self.bytes.extend(bytes);
        at as u32
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = u32>) -> u32 {
        let bytes: Vec<_> = words.into_iter().flat_map(|word| self.order(word)).collect();
        self.add(&bytes)
    }

    fn text(&mut self, text: &str) -> u32 {
        self.add(format!("{text}\0").as_bytes())
    }

    fn names<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> u32 {
        let pointers: Vec<_> = names.into_iter().map(|name| self.text(name)).collect();
        self.words(pointers)
    }

    /// The count, sizes, data and hashes of internal constants.
    fn internal(&mut self, constants: Constants) -> [u32; 4] {
        let data: Vec<_> = constants.iter().map(|(_, value)| self.words(value.map(f32::to_bits))).collect();
        let hashes = self.words(constants.iter().map(|(name, _)| hash(name)));
        [constants.len() as u32, self.words(constants.iter().map(|_| 1)), self.words(data), hashes]
    }

    fn samplers(&mut self, at: usize, samplers: &[(&str, u16)]) {
        let list = self.add(&vec![0; 8 * samplers.len()]);
        for (index, (name, channel)) in samplers.iter().enumerate() {
            let name = self.text(name);
            self.put(list as usize + 8 * index, &[name]).short(list as usize + 8 * index + 4, *channel);
        }
        self.put(at, &[list]).set(at + 4, &[samplers.len() as u8]);
    }

    pub fn resource(&self, name: &str, ty: u32, imports: &[(&str, u32)]) -> Resource {
        let imports = imports.iter().map(|(name, offset)| (id(name), *offset)).collect();
        Resource { name: name.into(), ty, blocks: [self.bytes.clone(), Vec::new()], imports }
    }
}

#[derive(Clone)]
pub struct Resource {
    pub name: String,
    pub ty: u32,
    pub blocks: [Vec<u8>; 2],
    pub imports: Vec<(u64, u32)>,
}

/// The resources keep their order. The table is at 0x30, and the debug names follow it.
pub fn bundle(platform: u32, flags: u32, resources: &[Resource]) -> Vec<u8> {
    let mut file = Blob::new(0x30 + 0x40 * resources.len(), platform != PC);
    let row = |one: &Resource| format!("<Resource id=\"{:08x}\" type=\"\" name=\"{}\"/>", id(&one.name), one.name);
    let names = file
        .text(&format!("<ResourceStringTable>{}</ResourceStringTable>", resources.iter().map(row).collect::<String>()));
    file.set(0, b"bnd2").put(4, &[2, platform, names, resources.len() as u32, 0x30]).put(0x24, &[flags]);
    for section in 0..3 {
        let start = file.add(&[]);
        file.put(0x18 + 4 * section, &[start]);
        for (index, resource) in resources.iter().enumerate().filter(|_| section < 2) {
            let (at, mut block) =
                (0x30 + 0x40 * index, Blob { bytes: resource.blocks[section].clone(), big: file.big });
            if section == 0 && !resource.imports.is_empty() {
                let table = block.add(&vec![0; 16 * resource.imports.len()]);
                for (row, (id, offset)) in (table as usize..).step_by(16).zip(&resource.imports) {
                    block.long(row, *id).put(row + 8, &[*offset]);
                }
                file.put(at + 0x34, &[table]).short(at + 0x3C, resource.imports.len() as u16);
            }
            file.long(at, id(&resource.name)).put(at + 0x38, &[resource.ty]);
            if !block.bytes.is_empty() {
                let stored = if flags & 1 != 0 { deflate(&block.bytes) } else { block.bytes.clone() };
                let offset = file.add(&stored) - start;
                file.put(at + 0x10 + 4 * section, &[4 << 28 | block.bytes.len() as u32]);
                file.put(at + 0x1C + 4 * section, &[stored.len() as u32]).put(at + 0x28 + 4 * section, &[offset]);
            }
        }
    }
    file.bytes
}

/// Each block of each resource: as stored, and inflated. A stream must be exactly as long as its entry says.
pub fn unpack(bytes: &[u8]) -> Vec<(Vec<u8>, Vec<u8>)> {
    let (file, mut blocks) = (Blob::of(bytes.to_vec()), Vec::new());
    for at in (0..file.word(0x10)).flat_map(|index| [0, 4, 8].map(|block| (file.word(0x14) + 0x40 * index, block))) {
        let (start, size) = (file.word(0x18 + at.1) + file.word(at.0 + 0x28 + at.1), file.word(at.0 + 0x1C + at.1));
        let (stored, mut data) = (&bytes[start..start + size], Vec::new());
        if file.word(0x24) & 1 != 0 && size > 0 {
            let mut decoder = flate2::read::ZlibDecoder::new(stored);
            decoder.read_to_end(&mut data).unwrap();
            assert_eq!(decoder.total_in() as usize, size);
        } else {
            data = stored.to_vec();
        }
        assert_eq!((data.len(), start % 16), (file.word(at.0 + 0x10 + at.1) & 0xFFF_FFFF, 0));
        blocks.push((stored.to_vec(), data));
    }
    blocks
}

/// A big-endian ShaderTechnique with pixel constants, a vertex constant `sway` and a CPU constant `rate`.
pub fn technique(name: &str, constants: Constants, externals: &[&str], samplers: &[(&str, u16)]) -> Resource {
    let (mut blob, sway) = (Blob::new(0x98, true), [("sway", [0.25; 4])]);
    let (vertex, pixel) = (blob.internal(&sway), blob.internal(constants));
    let handles = [0x81, 1].map(|flags| blob.words((0..8).flat_map(|index| [0, index << 16 | 0x400 | flags])));
    let external = [externals.len() as u32, 0, blob.names(externals.iter().copied()), 0];
    let rate = blob.words([7.0f32; 4].map(f32::to_bits));
    let cpu = [0, 1, blob.words([rate]), blob.names(["rate"])];
    let names = || constants.iter().chain(&sway).map(|(name, _)| *name);
    let table = [blob.words(names().map(hash)), blob.names(names()), names().count() as u32];
    blob.samplers(0x8C, samplers);
    let text = blob.text(name);
    blob.put(8, &vertex).put(0x18, &handles[..1]).put(0x3C, &pixel).put(0x4C, &handles[1..]).put(0x60, &external);
    blob.put(0x70, &cpu).put(0x80, &table).put(0x94, &[text]).resource(name, 0x32, &[])
}

/// A PC Shader with the techniques `ZOnly` and `Default`, and the external constant `world`.
pub fn shader(name: &str, constants: Constants, samplers: &[(&str, u16)], hlsl: Option<&str>) -> Resource {
    let stride = if hlsl.is_some() { 0x44 } else { 0x3C };
    let (mut blob, count) = (Blob::new(0x40 + 2 * stride, false), constants.len() as u8);
    for (at, technique) in [(0x40, "ZOnly"), (0x40 + stride, "Default")] {
        let names = [blob.text(technique), blob.text("VS_Main"), blob.text("PS_Main")];
        blob.put(at + 0x38, &names[..if hlsl.is_some() { 3 } else { 1 }]).samplers(at + 0x2C, samplers);
    }
    let names = || ["world"].into_iter().chain(constants.iter().map(|(name, _)| *name));
    // The defaults lie in the reverse of the constants' order.
    let header = [
        blob.text(name),
        blob.add(&[255].into_iter().chain((0..count).rev()).collect::<Vec<_>>()),
        blob.add(&[4].into_iter().chain((0..count).map(|_| 1)).collect::<Vec<_>>()),
        blob.words(constants.iter().rev().flat_map(|(_, value)| value.map(f32::to_bits))),
        blob.words(names().map(hash)),
        u32::from(count + 1) | u32::from(count) << 8,
        blob.names(names()),
        hlsl.map_or(0, |hlsl| blob.text(hlsl)),
    ];
    blob.put(0, &[0x40]).set(4, &[2, if hlsl.is_some() { 0x44 } else { 3 }]).put(8, &header).resource(name, 0x32, &[])
}

/// A material, and a TextureState for each texture. On consoles it also has a MaterialTechnique.
pub fn material(
    platform: u32,
    name: &str,
    shader: &str,
    constants: Constants,
    textures: &[(u16, &str)],
) -> Vec<Resource> {
    let (big, mut all) = (platform != PC, Vec::new());
    let mut blob = Blob::new(0x50 + 0x14 * textures.len(), big);
    let lists = [blob.internal(&[]), blob.internal(constants)].map(|list| blob.words(list.into_iter().chain([0])));
    blob.put(0, &[0x24, id(name) as u32])
        .set(8, &[1, textures.len() as u8])
        .put(0xC, &[0x50])
        .put(if big { 0x10 } else { 0x14 }, &lists);
    let between = format!("{name}/technique");
    all.extend(big.then(|| Blob::new(0x28, big).resource(&between, 0xD, &[(shader, 0)])));
    let mut imports = vec![if big { (id(&between), 0x24) } else { (id(shader), 0x10) }];
    for (at, (channel, texture)) in (0x50..).step_by(0x14).zip(textures) {
        all.push(Blob::new(0x40, big).put(0, &[1, 1]).resource(&format!("state/{texture}"), 0xE, &[(texture, 0x38)]));
        blob.short(at + 8, *channel);
        imports.push((id(&format!("state/{texture}")), at as u32 + 0x10));
    }
    all.insert(0, Resource { imports, ..blob.resource(name, 1, &[]) });
    all
}

pub fn with_pixels(header: &Blob, name: &str, pixels: &[u8]) -> Resource {
    Resource { blocks: [header.bytes.clone(), pixels.to_vec()], ..header.resource(name, 0, &[]) }
}

/// A Remastered texture.
pub fn texture(name: &str, dxgi: u32, side: u16, pixels: &[u8]) -> Resource {
    with_pixels(
        Blob::new(0x40, false).put(8, &[7]).put(0x1C, &[dxgi]).short(0x24, side).short(0x26, side),
        name,
        pixels,
    )
}

pub fn solid(name: &str, rgba: [u8; 4]) -> Resource {
    texture(name, 28, 1, &rgba)
}

/// A DXT5 block of one 5:6:5 colour and one alpha. Its second half is a DXT1 block.
pub fn dxt5(color: u16, alpha: u8) -> [u8; 16] {
    let [low, high] = color.to_le_bytes();
    [alpha, 0, 0, 0, 0, 0, 0, 0, low, high, 0, 0, 0, 0, 0, 0]
}

/// A Model called `name`, whose finest level is a square of side 2 about `center` that faces +Z.
pub fn square(name: &str, material: &str, center: [f32; 3]) -> Vec<Resource> {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let vertex =
        |[x, y]: [f32; 2]| [center[0] + x, center[1] + y, center[2], 0.0, 0.0, 1.0, 0.5 + x / 2.0, 0.5 - y / 2.0];
    let mut body = Blob::new(0, false);
    body.add(&[9u16, 0, 1, 2, 0, 2, 3].map(u16::to_le_bytes).concat());
    body.words(corners.into_iter().flat_map(vertex).map(f32::to_bits));
    let mut head = Blob::new(0x100, false);
    head.short(0x10, 11).short(0x12, 1).put(0x14, &[0x30]).put(0x20, &[0x40, 0x58]).put(0x30, &[0x80]);
    head.put(0x4C, &[0, 14, 2]).put(0x64, &[16, 128]).put(0xC0, &[4, 0, 1, 6]);
    let (fine, layout) = (format!("{name}_LOD0"), format!("{name}_layout"));
    let renderable = head.resource(&fine, 0xC, &[(material, 0xD0), (&layout, 0xE0)]);
    let elements = [3, 1, 6, 0, 0, 32, 3, 6, 12, 0, 32, 5, 16, 24, 0, 32];
    let mut model = Blob::new(0x30, false);
    model.put(0, &[0x14, 0x1C]).set(0x10, &[2, 0, 2, 2]).set(0x1C, &[1, 0]);
    vec![
        model.resource(name, 0x2A, &[(&layout, 0x14), (&fine, 0x18)]),
        Resource { blocks: [head.bytes, body.bytes], ..renderable },
        Blob::new(0x50, false).put(0xC, &elements).resource(&layout, 0xA, &[]),
    ]
}

/// `values` are at their offsets.
pub fn keyframe(name: &str, values: &[(usize, &[f32])]) -> Resource {
    let mut blob = Blob::new(0x240, false);
    for (at, floats) in values {
        blob.put(*at, &floats.iter().map(|number| number.to_bits()).collect::<Vec<_>>());
    }
    blob.put(0, &[8]).resource(name, 0x10012, &[])
}
