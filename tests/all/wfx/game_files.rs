//! Writers of BLP, WMO and M2 files.

use crate::support::*;

/// The square from -1 to 1 that faces the camera, `depth` behind the origin in the game's space, cut `cuts` times each
/// way. U runs from 0 to 2. Returns its positions, their texture coordinates, and its indices.
pub fn square(depth: f32, cuts: u16) -> (Vec<[f32; 3]>, Vec<[f32; 2]>, Vec<u16>) {
    let side = cuts + 1;
    let corners = |tile: u16| [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| [tile % side + x, tile / side + y]);
    let shares = (0..side * side).flat_map(corners).map(|corner| corner.map(|at| f32::from(at) / f32::from(side)));
    let (positions, uvs) = shares.map(|[x, y]| ([-depth, 2.0 * x - 1.0, 2.0 * y - 1.0], [2.0 * x, 1.0 - y])).unzip();
    (positions, uvs, (0..side * side).flat_map(|tile| [0, 1, 2, 0, 2, 3].map(|corner| 4 * tile + corner)).collect())
}

pub fn bytes<T: bytemuck::NoUninit>(items: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(items).to_vec()
}

pub fn padded(mut bytes: Vec<u8>, length: usize) -> Vec<u8> {
    bytes.resize(length, 0);
    bytes
}

/// `format` holds the encoding, the alpha depth and the pixel format.
pub fn blp(format: [u8; 3], [width, height]: [u32; 2], palette: &[u8], data: &[u8]) -> Vec<u8> {
    let header = [&b"BLP2\x01\0\0\0"[..], &format, &[0], &bytes(&[width, height, 1172])].concat();
    [padded(header, 84), padded(bytes(&[data.len() as u32]), 64), padded(palette.into(), 1024), data.into()].concat()
}

/// One row of texels.
pub fn texture(folder: &Folder, name: &str, texels: &[[u8; 4]]) {
    let data: Vec<_> = texels.iter().flat_map(|&[r, g, b, a]| [b, g, r, a]).collect();
    folder.write(name, blp([3, 8, 2], [texels.len() as u32, 1], &[], &data));
}

pub fn chunk(name: &str, body: &[u8]) -> Vec<u8> {
    [&name.bytes().rev().collect::<Vec<_>>()[..], &bytes(&[body.len() as u32]), body].concat()
}

/// A building of one square, with the textures `Tex\First.blp` and `Tex\Second.blp`.
#[derive(Clone, Default)]
pub struct Building {
    pub flags: u32,
    pub group_flags: u32,
    /// Materials with no texture, before the square's. With any, its batch has a large material number.
    pub unused_materials: u16,
    pub material_flags: u32,
    pub shader: u32,
    pub blend: u32,
    /// 0 for a transition, 1 inside and 2 outside.
    pub zone: usize,
    pub colors: Vec<[u8; 4]>,
    pub depth: f32,
    pub missing_groups: u32,
    /// How often the square is cut each way.
    pub cuts: u16,
    /// Further groups that hold the same square.
    pub copies: u32,
    /// Further chunks of the root, and of each group.
    pub root_chunks: Vec<u8>,
    pub group_chunks: Vec<u8>,
}

impl Building {
    /// Its own ambient is 51, 102, 153, and it glows with 102, 51, 0.
    pub fn write(&self, folder: &Folder, name: &str) {
        let version = chunk("MVER", &bytes(&[17_u32]));
        let groups = 1 + self.copies + self.missing_groups;
        let header = [padded(bytes(&[1, groups, 0, 0, 0, 0, 0, 0xFF33_6699]), 60), bytes(&[self.flags])].concat();
        let material = padded(bytes(&[self.material_flags, self.shader, self.blend, 0, 0xFF66_3300, 0, 16]), 64);
        let info = [bytes(&[0_u32]), bytes(&[-1.0_f32, -3.0, -3.0, 0.0, 3.0, 3.0]), bytes(&[-1])].concat();
        let names = b"TEX\\FIRST.BLP\0\0\0TEX\\SECOND.BLP\0\0";
        let infos = info.repeat(groups as usize);
        let root = [
            version.clone(),
            chunk("MOHD", &header),
            chunk("MOTX", names),
            chunk(
                "MOMT",
                &[padded(bytes(&[0, 0, 0, 15_u32]), 64).repeat(self.unused_materials.into()), material].concat(),
            ),
            chunk("MOGI", &infos),
            self.root_chunks.clone(),
        ];
        folder.write(&format!("{name}.wmo"), root.concat());

        let (mut group, (positions, uvs, indices)) = (vec![0; 68], square(self.depth, self.cuts));
        let count = positions.len();
        group[8..12].copy_from_slice(&bytes(&[[0, 4, 0x0300_0004_u32][self.colors.len()] | self.group_flags]));
        group[40 + 2 * self.zone] = 1;
        group.extend(chunk("MOVI", &bytes(&indices)));
        group.extend(chunk("MOVT", &bytes(&positions)));
        group.extend(chunk("MONR", &bytes(&[1.0_f32, 0.0, 0.0]).repeat(count)));
        group.extend(chunk("MOTV", &bytes(&uvs)));
        let (large, flags) = (self.unused_materials, if self.unused_materials > 0 { 2 } else { 0 });
        let batch = [0, 0, 0, 0, 0, large, 0, 0, indices.len() as u16, 0, count as u16 - 1, flags];
        group.extend(chunk("MOBA", &bytes(&batch)));
        group.extend(self.colors.iter().flat_map(|&[r, g, b, a]| chunk("MOCV", &[b, g, r, a].repeat(count))));
        group.extend(if self.colors.len() > 1 {
            chunk("MOTV", &bytes(&[0.75_f32, 0.5]).repeat(count))
        } else {
            Vec::new()
        });
        group.extend(&self.group_chunks);
        let file = [version, chunk("MOGP", &group)].concat();
        (0..=self.copies).for_each(|number| _ = folder.write(&format!("{name}_{number:03}.wmo"), &file));
    }
}

/// Appends `count` records, and returns the count and offset that find them.
pub fn append(file: &mut Vec<u8>, count: usize, records: &[u8]) -> Vec<u8> {
    file.extend(records);
    bytes(&[count as u32, (file.len() - records.len()) as u32])
}

/// The same, with the count and offset written `at`.
pub fn put(file: &mut Vec<u8>, at: usize, count: usize, records: &[u8]) {
    let array = append(file, count, records);
    file[at..at + 8].copy_from_slice(&array);
}

/// A model of one square.
#[derive(Clone, Default)]
pub struct Creature {
    pub flags: u16,
    pub blend: u16,
    /// An empty name is a skin that the game supplies. A second texture is a reflection, which is added.
    pub textures: Vec<&'static str>,
    /// The textures' types, where they are not 11 for an empty name and else 0.
    pub kinds: Vec<u32>,
    pub transparency: f32,
    pub depth: f32,
    /// How often the square is cut each way.
    pub cuts: u16,
    /// Further batches that hold the same square.
    pub copies: u16,
}

impl Creature {
    pub fn write(&self, folder: &Folder, name: &str) {
        let (count, (positions, uvs, indices)) = (self.textures.len(), square(self.depth, self.cuts));
        let corners = positions.len();
        let file = &mut padded([&b"MD20"[..], &bytes(&[264_u32, 0, 0, 8])].concat(), 312);
        let vertex = |(position, uv): ([f32; 3], [f32; 2])| {
            bytes(&[&position[..], &[0.0, 0.0, 1.0, 0.0, 0.0], &uv, &uv].concat())
        };
        put(file, 60, corners, &positions.into_iter().zip(uvs).flat_map(vertex).collect::<Vec<_>>());
        let record = |(index, name): (usize, &&str)| {
            let kind = self.kinds.get(index).copied().unwrap_or(if name.is_empty() { 11 } else { 0 });
            [bytes(&[kind, 0]), append(file, name.len(), name.as_bytes())].concat()
        };
        let textures: Vec<_> = self.textures.iter().enumerate().flat_map(record).collect();
        put(file, 80, count, &textures);
        let keys = append(file, 1, &bytes(&[((1.0 - self.transparency) * 32767.0) as i16]));
        let track = [vec![0; 12], append(file, 1, &keys)].concat();
        put(file, 88, 1, &track);
        put(file, 112, 1, &bytes(&[self.flags, self.blend]));
        for (at, numbers) in [(128, [0_u16, 1]), (136, [0, 0xFFFF]), (144, [0, 0]), (304, [1, 7])] {
            put(file, at, 2, &bytes(&numbers));
        }
        folder.write(&format!("{name}.m2"), file);

        let skin = &mut padded(b"SKIN".into(), 48);
        let (batches, length) = (usize::from(self.copies) + 1, indices.len());
        put(skin, 4, corners, &bytes(&Vec::from_iter(0..corners as u16)));
        put(skin, 12, batches * length, &bytes(&indices).repeat(batches));
        let section =
            |first: usize| padded(bytes(&[0, first >> 16, 0, corners, first, length].map(|field| field as u16)), 48);
        put(skin, 28, batches, &(0..batches).flat_map(|number| section(number * length)).collect::<Vec<_>>());
        let batch = |section| padded(bytes(&[0, 0, section, 0, 0xFFFF, 0, 0, count as u16]), 24);
        put(skin, 36, batches, &(0..=self.copies).flat_map(batch).collect::<Vec<_>>());
        folder.write(&format!("{name}00.skin"), skin);
    }
}

/// A table whose rows have `fields` each. A row lists those that are not 0: numbers, or else text.
pub fn table(folder: &Folder, name: &str, fields: usize, rows: &[&[(usize, &str)]]) {
    let (mut words, mut strings) = (vec![0_u32; rows.len() * fields], vec![0]);
    for (row, cells) in words.chunks_mut(fields).zip(rows) {
        for &(field, text) in *cells {
            row[field] = text.parse().unwrap_or_else(|_| {
                strings.extend(text.bytes().chain([0]));
                (strings.len() - text.len() - 1) as u32
            });
        }
    }
    let header = [rows.len(), fields, 4 * fields, strings.len()].map(|number| number as u32);
    folder
        .write(&format!("DBFilesClient/{name}.dbc"), [b"WDBC".into(), bytes(&header), bytes(&words), strings].concat());
}
