//! Each platform's textures, and DDS files.

use image::RgbaImage;

use super::build::*;
use crate::support::*;

const RED: u16 = 0xF800;
const BLUE: u16 = 0x001F;

fn exported(platform: u32, resource: Resource) -> RgbaImage {
    let folder = folder();
    folder.write("b", bundle(platform, 0xF, &[resource]));
    folder.run(0, "export @b -o @out");
    folder.image(&format!("out/{:08X}-Texture-t.png", id("t")))
}

/// Four DXT5 blocks in reading order, with alphas 10, 20, 30 and 40.
fn blocks() -> [[u8; 16]; 4] {
    [dxt5(RED, 10), dxt5(BLUE, 20), dxt5(BLUE, 30), dxt5(RED, 40)]
}

#[track_caller]
fn assert_is_the_blocks(image: &RgbaImage) {
    let pixel = |x: u32, y: u32| {
        let block = (x / 4 + y / 4 * 2) as u8;
        if block.is_multiple_of(3) { [255, 0, 0, 10 * block + 10] } else { [0, 0, 255, 10 * block + 10] }
    };
    assert_eq!(*image, RgbaImage::from_fn(8, 8, |x, y| pixel(x, y).into()));
}

#[test]
fn both_pc_headers_are_told_apart_under_one_platform() {
    assert_is_the_blocks(&exported(PC, texture("t", 77, 8, &blocks().concat())));
    let mut original = Blob::new(0x20, false);
    original.put(0xC, &[1]).set(0x10, b"DXT5").short(0x14, 8).short(0x16, 8).set(0x18, &[1, 1]);
    assert_is_the_blocks(&exported(PC, with_pixels(&original, "t", &blocks().concat())));
    original.put(0x10, &[21]).short(0x14, 1).short(0x16, 1);
    assert_eq!(*exported(PC, with_pixels(&original, "t", &[1, 2, 3, 4])), [3, 2, 1, 4]);
}

#[test]
fn console_textures_are_put_in_reading_order() {
    let mut ps3 = Blob::new(0x30, true);
    ps3.set(0, &[0x88, 1]).short(8, 8).short(10, 8);
    assert_is_the_blocks(&exported(PS3, with_pixels(&ps3, "t", &blocks().concat())));
    // In Morton order, the third texel of a 4 by 2 image starts its second row.
    let texels: Vec<u8> = (0..8).flat_map(|index| [255, index, 0, 0]).collect();
    let swizzled = exported(PS3, with_pixels(ps3.set(0, &[0x85]).short(8, 4).short(10, 2), "t", &texels));
    assert_eq!(swizzled.pixels().map(|pixel| pixel[0]).collect::<Vec<_>>(), [0, 1, 4, 5, 2, 3, 6, 7]);
    // A tile holds its first two columns of 16-byte blocks downwards, and each pair of bytes is swapped.
    let tiled: Vec<u8> =
        [0, 2, 1, 3].into_iter().flat_map(|block| (0..16).map(move |byte| blocks()[block][byte ^ 1])).collect();
    let mut x360 = Blob::new(0x34, true);
    assert_is_the_blocks(&exported(X360, with_pixels(x360.put(0x1C, &[0x8000_0002, 0x54, 7 << 13 | 7]), "t", &tiled)));
}

fn dds(side: u32, format: &[u32], rest: &[u8]) -> Vec<u8> {
    let mut file = Blob::new(128, false);
    file.set(0, b"DDS ").put(4, &[124, 0x1007, side, side]).put(76, &[32]).put(80, format);
    [&file.bytes, rest].concat()
}

#[test]
fn a_shader_reads_the_floats_of_a_dds_file_and_a_picture_shows_them_as_srgb() {
    let folder = folder();
    let halves = [0x4400_u16, 0x3400, 0xBC00, 0x3C00].map(u16::to_le_bytes).concat();
    let singles = [4.0_f32, 0.25, -1.0, 1.0].map(f32::to_le_bytes).concat();
    let dx10 = [&[2][..], &[0; 19], &singles].concat();
    folder.write(
        "a.frag",
        "uniform sampler2D t;\nvoid main() { gl_FragColor = texture2D(t, vec2(0.5)) * vec4(0.2, 0.8, -0.4, 1.0); }",
    );
    for file in
        [dds(1, &[4, 113], &halves), dds(1, &[4, 116], &singles), dds(1, &[4, u32::from_le_bytes(*b"DX10")], &dx10)]
    {
        folder.write("a.dds", file);
        for line in ["@a.frag @a.dds", "@a.frag --texture t=@a.dds"] {
            assert_eq!(folder.draw(&format!("{line} --size 4x4"))[(2, 2)].0, [204, 51, 102, 255], "{line}");
        }
        // 1.055 * 0.25^(1 / 2.4) - 0.055 = 0.537
        assert_eq!(folder.draw("@a.dds --size 4x4")[(2, 2)].0, [255, 137, 0, 255]);
        assert_has(&folder.run(2, "compare @a.dds @a.dds"), &["holds floats"]);
    }
}

#[test]
fn a_dds_file_is_a_texture() {
    let (folder, code) = (folder(), |letters: &[u8; 4]| u32::from_le_bytes(*letters));
    let decode = |bytes: &[u8]| slicelight::codecs::picture::decode("a.dds".as_ref(), bytes);
    let dx10 = |format: u8| [&[format][..], &[0; 19], &blocks().concat()].concat();
    assert_is_the_blocks(&decode(&dds(8, &[4, code(b"DXT5")], &blocks().concat())).unwrap());
    assert_is_the_blocks(&decode(&dds(8, &[4, code(b"DX10")], &dx10(78))).unwrap());
    for (format, texel, expected) in [
        ([0x41, 0, 32, 0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000], &[1, 2, 3, 4][..], [3, 2, 1, 4]),
        ([0x40, 0, 16, 0xF800, 0x7E0, 0x1F, 0], &[0x10, 0xF8], [255, 0, 132, 255]),
        ([0x20000, 0, 8, 0xFF, 0, 0, 0], &[77], [77, 77, 77, 255]),
    ] {
        assert_eq!(*decode(&dds(1, &format, texel)).unwrap(), expected);
    }
    let faces: Vec<u8> = (1..=6).collect();
    let cube = decode(&dds(1, &[0x20000, 0, 8, 0xFF, 0, 0, 0, 0, 0xFE00], &faces)).unwrap();
    assert_eq!(cube.pixels().map(|pixel| pixel[0]).collect::<Vec<_>>(), faces);
    assert_has(
        &decode(&dds(8, &[4, code(b"DX10")], &dx10(103))).unwrap_err().to_string(),
        &["offset 0x80", "DXGI 103"],
    );
    assert_has(
        &decode(&dds(16384, &[4, code(b"DXT1")], &[0; 8])).unwrap_err().to_string(),
        &["offset 0x80", "runs past"],
    );
    folder.write("any name", dds(4, &[4, code(b"DXT1")], &dxt5(BLUE, 0)[8..]));
    assert_near(middle(&folder.draw("'@any name'")), [0.0, 0.0, 255.0], 0.0, "DXT1");
}

#[test]
fn a_dds_file_s_missing_channels_are_direct3d_s_and_its_masks_may_be_any() {
    let code = |letters: &[u8; 4]| u32::from_le_bytes(*letters);
    let texel = |format: &[u32], data: &[u8]| {
        slicelight::codecs::picture::decode("a.dds".as_ref(), &dds(1, format, data)).map(|image| image.into_raw())
    };
    let ten_bits = (1023_u32 | 341 << 10 | 2 << 30).to_le_bytes();
    let bc5 = [[50, 50, 0, 0, 0, 0, 0, 0], [60, 60, 0, 0, 0, 0, 0, 0]].concat();
    for (name, format, data, expected) in [
        ("A8", [0x2, 0, 8, 0, 0, 0, 0xFF], &[128][..], [0, 0, 0, 128]),
        ("A8 with stray masks", [0x2, 0, 8, 0xFF, 0, 0, 0xFF00_0000], &[128], [0, 0, 0, 128]),
        ("A8 by number", [0x4, 28, 0, 0, 0, 0, 0], &[128], [0, 0, 0, 128]),
        ("L8 with stray masks", [0x20000, 0, 8, 0xFF00_0000, 0xFF00_0000, 0xFF00_0000, 0], &[87], [87, 87, 87, 255]),
        ("L8 flagged as RGB", [0x40, 0, 8, 0xFF, 0, 0, 0], &[87], [87, 87, 87, 255]),
        ("A4L4", [0x20001, 0, 8, 0xF, 0, 0, 0xF0], &[0x52], [34, 34, 34, 85]),
        ("A8L8", [0x20001, 0, 16, 0xFF, 0, 0, 0xFF00], &[1, 2], [1, 1, 1, 2]),
        ("A8L8 with a stray mask", [0x20001, 0, 16, 0xFF, 0xFF, 0xFF, 0xFF00_0000], &[1, 2], [1, 1, 1, 2]),
        ("L16", [0x20000, 0, 16, 0xFFFF, 0, 0, 0], &[0x33, 0x33], [51, 51, 51, 255]),
        ("G16R16", [0x40, 0, 32, 0xFFFF, 0xFFFF_0000, 0, 0], &[0x33, 0x33, 0x66, 0x66], [51, 102, 255, 255]),
        ("A2B10G10R10", [0x41, 0, 32, 0x3FF, 0x3FF << 10, 0x3FF << 20, 3 << 30], &ten_bits, [255, 85, 0, 170]),
        ("R3G3B2", [0x40, 0, 8, 0xE0, 0x1C, 0x3, 0], &[0b1110_0001], [255, 0, 85, 255]),
        ("24 bits and alpha", [0x41, 0, 24, 0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000], &[1, 2, 3], [1, 2, 3, 255]),
        ("A16B16G16R16", [0x4, 36, 0, 0, 0, 0, 0], &[1, 1, 2, 2, 3, 3, 4, 4], [1, 2, 3, 4]),
        ("ATI1", [0x4, code(b"ATI1"), 0, 0, 0, 0, 0], &bc5[..8], [50, 50, 50, 255]),
        ("ATI2", [0x4, code(b"ATI2"), 0, 0, 0, 0, 0], &bc5, [50, 60, 255, 255]),
    ] {
        assert_eq!(texel(&format, data).unwrap(), expected, "{name}");
    }
    for (format, data, expected) in [
        (24, &ten_bits[..], [255, 85, 0, 170]),
        (49, &[1, 2], [1, 2, 0, 255]),
        (65, &[9], [0, 0, 0, 9]),
        (83, &bc5, [50, 60, 0, 255]),
        (115, &[0x21, 0x43], [51, 34, 17, 68]),
    ] {
        let data = [&[format][..], &[0; 19], data].concat();
        assert_eq!(texel(&[4, code(b"DX10")], &data).unwrap(), expected, "DXGI {format}");
    }
    assert_has(&texel(&[0x80000, 0, 16, 0xFF, 0xFF00], &[1, 2]).unwrap_err().to_string(), &["offset 0x50", "signed"]);
}
