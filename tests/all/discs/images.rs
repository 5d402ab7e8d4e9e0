//! Disc images for the tests: ISO 9660 from genisoimage, and XISO and CSO from small writers.

use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::process::Command;

use crate::support::*;

const SECTOR: usize = 2048;

/// Makes the image `name` of the folder `tree`.
pub fn iso(folder: &Folder, tree: &str, name: &str, flags: &str) {
    let mut command = Command::new("genisoimage");
    command.args(flags.split_whitespace()).args(["-quiet", "-o"]).arg(folder.path(name)).arg(folder.path(tree));
    assert!(command.status().expect("genisoimage is not installed").success());
}

/// The same as an XISO whose partition starts at `base`. What lies before that is a hole in the file.
pub fn xiso(folder: &Folder, tree: &str, name: &str, base: u64) {
    let mut partition = vec![0; 33 * SECTOR];
    let root = directory(&folder.path(tree), &mut partition);
    let magic = b"MICROSOFT*XBOX*MEDIA";
    partition[0x10000..0x1001C].copy_from_slice(&[&magic[..], &root].concat());
    partition[0x107EC..0x10800].copy_from_slice(magic);
    let mut file = std::fs::File::options().create(true).truncate(false).write(true).open(folder.path(name)).unwrap();
    file.seek(SeekFrom::Start(base)).unwrap();
    file.write_all(&partition).unwrap();
}

/// Adds `bytes` as whole sectors, and returns their first sector and their length as a record holds them.
fn append(partition: &mut Vec<u8>, bytes: &[u8]) -> Vec<u8> {
    let place = [partition.len() / SECTOR, bytes.len()].map(|number| (number as u32).to_le_bytes()).concat();
    partition.extend(bytes);
    partition.resize(partition.len().next_multiple_of(SECTOR), 0xFF);
    place
}

fn directory(path: &Path, partition: &mut Vec<u8>) -> Vec<u8> {
    let mut paths: Vec<_> = path.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort_by_key(|path| path.to_str().unwrap().to_uppercase());
    let mut record = |path: &Path| {
        let place =
            if path.is_dir() { directory(path, partition) } else { append(partition, &std::fs::read(path).unwrap()) };
        let name = path.file_name().unwrap().as_encoded_bytes();
        [&[0; 4], &place[..], &[if path.is_dir() { 0x10 } else { 0x20 }, name.len() as u8], name].concat()
    };
    let records: Vec<_> = paths.iter().map(|path| record(path)).collect();
    let mut table = Vec::new();
    balanced(&records, &mut table);
    table.resize(table.len().max(1).next_multiple_of(SECTOR), 0xFF);
    append(partition, &table)
}

/// Adds sorted records as a binary tree, and returns its root's position in words.
fn balanced(records: &[Vec<u8>], table: &mut Vec<u8>) -> u16 {
    let middle = records.len() / 2;
    let Some(root) = records.get(middle) else { return 0 };
    let crosses = table.len() % SECTOR + root.len() > SECTOR;
    table.resize(table.len().next_multiple_of(if crosses { SECTOR } else { 4 }), 0xFF);
    let at = table.len();
    table.extend(root);
    table.resize(table.len().next_multiple_of(4), 0xFF);
    let children = [balanced(&records[..middle], table), balanced(&records[middle + 1..], table)];
    table[at..at + 4].copy_from_slice(&children.map(u16::to_le_bytes).concat());
    (at / 4) as u16
}

/// A plain image as a CSO. A block that deflate does not shrink is stored.
pub fn cso(plain: &[u8], block_size: usize, shift: u8) -> Vec<u8> {
    let sizes = [&(plain.len() as u64).to_le_bytes()[..], &(block_size as u32).to_le_bytes()].concat();
    let mut file = [b"CISO\0\0\0\0", &sizes[..], &[1, shift, 0, 0]].concat();
    file.resize(0x18 + 4 * (plain.len().div_ceil(block_size) + 1), 0);
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    for (number, block) in plain.chunks(block_size).chain([&[][..]]).enumerate() {
        encoder.write_all(block).unwrap();
        let packed = encoder.reset(Vec::new()).unwrap();
        let is_stored = packed.len() >= block.len();
        file.resize(file.len().next_multiple_of(1 << shift), b'X');
        let entry = (file.len() >> shift) as u32 | u32::from(is_stored) << 31;
        file[0x18 + 4 * number..][..4].copy_from_slice(&entry.to_le_bytes());
        file.extend(if is_stored { block } else { &packed });
    }
    file
}
