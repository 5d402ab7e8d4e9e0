//! Kinds of image, and the depth that a shader gets from them.

use std::io::{Cursor, Write};

use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb, Rgba, RgbaImage};
use slicelight::codecs::picture;
use slicelight::scene::Image;

use crate::support::*;

pub fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// 16 bytes from fields of a value and a number of bits, the lowest first.
fn block(fields: impl IntoIterator<Item = (u32, u32)>) -> [u8; 16] {
    let (bits, length) =
        fields.into_iter().fold((0, 0), |(bits, at), (value, length)| (bits | u128::from(value) << at, at + length));
    assert!(length <= 128);
    bits.to_le_bytes()
}

pub fn dds(format: u32, [width, height]: [u32; 2], data: &[u8]) -> Vec<u8> {
    let mut words = [0; 37];
    words[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x1007, height, width]);
    words[19..22].copy_from_slice(&[32, 4, u32::from_le_bytes(*b"DX10")]);
    words[32] = format;
    [bytemuck::cast_slice(&words), data].concat()
}

/// A KTX 2 file of one level of squares, whose data has the colour `model` of Khronos's descriptor.
pub fn ktx(format: u32, side: u32, faces: u32, scheme: u32, model: u32, level: &[u8]) -> Vec<u8> {
    let length = level.len() as u32;
    let header =
        [format, 1, side, side, 0, 0, faces, 1, scheme, 104, 44, 0, 0, 0, 0, 0, 0, 160, 0, length, 0, length, 0];
    let descriptor = [44, 0, 40 << 16 | 2, model | 0x02_0100, 0x0303, 16, 0, 0x037F_0000, 0, 0, u32::MAX, 0, 0, 0];
    [b"\xABKTX 20\xBB\r\n\x1A\n", bytemuck::cast_slice(&header), bytemuck::cast_slice(&descriptor), level].concat()
}

/// One block in UASTC's mode 8, which holds a single colour.
pub fn uastc(color: [u8; 4]) -> Vec<u8> {
    ktx(0, 4, 1, 0, 166, &block([(0x17, 5)].into_iter().chain(color.map(|channel| (channel.into(), 8)))))
}

/// In mode 6, from red to blue: each pixel's index is its number.
pub fn bc7_block() -> [u8; 16] {
    let ends = [127, 0, 0, 0, 0, 127, 127, 127].map(|end| (end, 7));
    block([(64, 7)].into_iter().chain(ends).chain([(1, 1), (1, 1), (0, 3)]).chain((1..16).map(|index| (index, 4))))
}

fn decode(bytes: &[u8]) -> DynamicImage {
    picture::decode_any("a".as_ref(), bytes, false).unwrap()
}

#[test]
fn each_kind_opens_by_its_content_and_is_upright() {
    let folder = folder();
    let image = RgbaImage::from_fn(8, 8, |x, y| [30 * x as u8, 30 * y as u8, 7, 255].into());
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    zlib.write_all(&image).unwrap();
    // A Zstandard frame of one raw block of 256 bytes.
    let zstd = [&[0x28, 0xB5, 0x2F, 0xFD, 0x60, 0, 0, 0x01, 0x08, 0][..], &image].concat();
    let levels = [(0, image.to_vec()), (2, zstd), (3, zlib.finish().unwrap())];
    let files = [ImageFormat::Bmp, ImageFormat::Tiff, ImageFormat::WebP].map(|format| encoded(image.clone(), format));
    for file in files.into_iter().chain(levels.map(|(scheme, level)| ktx(43, 8, 1, scheme, 1, &level))) {
        folder.write("any name", file);
        assert_eq!(differing(&folder.draw("'@any name' --size 8x8"), &image, 0), []);
    }
    assert_eq!(decode(&uastc([9, 99, 199, 77])).into_rgba8(), RgbaImage::from_pixel(4, 4, [9, 99, 199, 77].into()));
    let faces = [1_u16, 2, 3, 4, 5, 600];
    let cube = decode(&ktx(70, 1, 6, 0, 1, bytemuck::cast_slice(&faces))).into_rgba16();
    assert_eq!(cube.pixels().map(|pixel| pixel[0]).collect::<Vec<_>>(), faces);
    for (file, expected) in
        [(ktx(147, 4, 1, 0, 161, &[0; 8]), "ETC2_R8G8B8_UNORM_BLOCK"), (ktx(43, 20_000, 1, 0, 1, &[0; 8]), "16384")]
    {
        folder.write("a.ktx2", file);
        assert_has(&folder.error("@a.ktx2"), &["a.ktx2", "offset", expected]);
    }
}

#[test]
fn bc7_bc6h_and_packed_floats_follow_their_formulas() {
    const WEIGHTS: [u32; 16] = [0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64];
    let mix = |from: u32, to: u32, weight: u32| ((from * (64 - weight) + to * weight + 32) >> 6) as u8;
    let expected = RgbaImage::from_fn(6, 3, |x, y| {
        let weight = WEIGHTS[(4 * y + x % 4) as usize];
        [mix(255, 1, weight), 1, mix(1, 255, weight), 255].into()
    });
    assert_eq!(decode(&dds(98, [6, 3], &bc7_block().repeat(2))).into_rgba8(), expected);

    // Mode 11 has ends of 10 bits. They widen to 16, and 31/64 of that are the bits of a half float.
    let ends = [600, 500, 400];
    let bc6h = block([(3, 5)].into_iter().chain(ends.repeat(2).into_iter().map(|end| (end, 10))));
    let [red, green, blue] = ends.map(|end| half::f16::from_bits((((end << 6) + 32) * 31 / 64) as u16).to_f32());
    assert!(red > 1.0);
    for (format, data, expected) in [
        (95, bc6h.to_vec(), [red, green, blue, 1.0]),
        (26, block([(17 << 6 | 32, 11), (14 << 6, 11), (15 << 5 | 8, 10)]).to_vec(), [6.0, 0.5, 1.25, 1.0]),
        (67, block([(384, 9), (32, 9), (80, 9), (18, 5)]).to_vec(), [6.0, 0.5, 1.25, 1.0]),
    ] {
        assert_eq!(decode(&dds(format, [1, 1], &data)).into_rgba32f().into_raw(), expected, "DXGI {format}");
    }
}

#[test]
fn a_shader_reads_every_bit_of_16_and_floats_beyond_a_half() {
    let folder = folder();
    let read = |file: Vec<u8>, expression: &str| {
        folder.write("t", file);
        let body = format!("float x = texture2D(t, vec2(0.5)).r; gl_FragColor = vec4(vec3({expression}), 1.0);");
        folder.write("a.frag", format!("uniform sampler2D t;\nvoid main() {{ {body} }}"));
        middle(&folder.draw("@a.frag --texture t=@t --size 4x4"))
    };
    let grey = ImageBuffer::<_, Vec<u16>>::from_pixel(16, 16, Luma([0xC000 + 77]));
    let in_dds = dds(56, [16, 16], bytemuck::cast_slice(grey.as_raw()));
    for file in [encoded(grey.clone(), ImageFormat::Png), encoded(grey, ImageFormat::Tiff), in_dds] {
        assert_near(read(file, "(x * 65535.0 - 49152.0) / 255.0"), [77.0; 3], 0.0, "the low byte");
    }
    let far = 100_077.0_f32;
    let floats = ImageBuffer::from_pixel(16, 16, Rgba([far; 4]));
    let in_dds = dds(2, [16, 16], bytemuck::cast_slice(floats.as_raw()));
    for file in [encoded(floats.clone(), ImageFormat::OpenExr), encoded(floats, ImageFormat::Tiff), in_dds] {
        assert_near(read(file, "(x - 100000.0) / 255.0"), [77.0; 3], 0.0, "a 32-bit float");
    }
    let radiance = encoded(ImageBuffer::from_pixel(16, 16, Rgb([8.0_f32; 3])), ImageFormat::Hdr);
    assert_near(read(radiance, "x / 40.0"), [51.0; 3], 0.0, "a Radiance image");
}

#[test]
fn a_device_without_16_bit_textures_gets_floats() {
    use wgpu::{Features, TextureFormat};
    let image = Image::exact(ImageBuffer::from_pixel(1, 1, Rgba([1_u16; 4])).into());
    let features = [Features::TEXTURE_FORMAT_16BIT_NORM, Features::FLOAT32_FILTERABLE, Features::empty()];
    let formats = [TextureFormat::Rgba16Unorm, TextureFormat::Rgba32Float, TextureFormat::Rgba16Float];
    assert_eq!(features.map(|features| image.for_device(features).format()), formats);
}

#[test]
fn a_model_s_textures_keep_their_depth() {
    let (folder, file) = (folder(), encoded(ImageBuffer::from_pixel(4, 4, Luma([0xC000_u16 + 77])), ImageFormat::Png));
    folder.write("t.png", &file);
    folder.write("m.gltf", crate::gltf::textured("t.png").to_string());
    folder.write("m.fbx", crate::fbx::textured("DiffuseColor", "t.png", &file));
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{}", wall(1.0)));
    folder.write("m.mtl", "newmtl a\nmap_Kd t.png");
    let body = "gl_FragColor = vec4(vec3(texture2D(u_tex0, vec2(0.5)).r * 65535.0 - 49152.0) / 255.0, 1.0);";
    folder.write("a.frag", format!("uniform sampler2D u_tex0;\nvoid main() {{ {body} }}"));
    for model in ["m.gltf", "m.fbx", "m.obj"] {
        assert_near(middle(&folder.draw(&format!("@{model} @a.frag --shot front"))), [77.0; 3], 0.0, model);
    }
    // 1.055 * 0.25^(1 / 2.4) - 0.055 = 0.537
    folder.write("a.exr", encoded(ImageBuffer::from_pixel(4, 4, Rgb([0.25_f32; 3])), ImageFormat::OpenExr));
    assert_near(middle(&folder.draw("@a.exr")), [137.0; 3], 0.0, "an OpenEXR image alone");
}

#[test]
fn a_ktx_file_s_swizzle_orientation_and_format_say_what_its_channels_are() {
    let with_key = |mut file: Vec<u8>, entry: &str| {
        file.resize(file.len().next_multiple_of(4), 0);
        let place = [file.len() as u32, 4 + entry.len().next_multiple_of(4) as u32];
        file[56..64].copy_from_slice(bytemuck::cast_slice(&place));
        [&file, &(entry.len() as u32).to_le_bytes()[..], entry.as_bytes(), &[0; 8]].concat()
    };
    let two_channels = ktx(16, 2, 1, 0, 1, &[200, 100, 200, 100, 10, 20, 10, 20]);
    let corner =
        |file: &[u8], is_oriented| picture::decode_any("a".as_ref(), file, is_oriented).unwrap().to_rgba8()[(0, 0)].0;
    assert_eq!(corner(&with_key(two_channels.clone(), "KTXswizzle\0rrrg\0"), false), [200, 200, 200, 100]);
    let upwards = with_key(two_channels, "KTXorientation\0ru\0");
    assert_eq!([false, true].map(|it| corner(&upwards, it)), [[200, 100, 0, 255], [10, 20, 0, 255]]);
    let refusal = |file: Vec<u8>| picture::decode_any("a".as_ref(), &file, false).unwrap_err().message;
    assert_has(&refusal(ktx(109, 16384, 1, 2, 1, &[0; 16])), &["limit of 2048 MiB"]);
    assert_has(&refusal(ktx(0, 4, 1, 2, 166, &[0; 32])), &["too long for 4x4"]);
    // BC1's fourth colour is a hole only where the format has alpha.
    let hole = [0, 0, 255, 255, 255, 255, 255, 255];
    assert_eq!([131, 133].map(|format| corner(&ktx(format, 4, 1, 0, 128, &hole), false)[3]), [255, 0]);
    // Two flat blocks of ASTC 12x12, side by side.
    let flat = |level: u8| [[0xFC, 0xFD, 255, 255, 255, 255, 255, 255], [level; 8]].concat();
    let mut astc = ktx(183, 24, 1, 0, 162, &[flat(100), flat(140)].concat().repeat(2));
    astc[120..122].fill(11);
    assert_eq!([11, 12].map(|x| decode(&astc).to_rgba8()[(x, 3)][0]), [100, 140]);
}

#[test]
fn the_dx10_header_marks_cubes_volumes_and_unused_alpha() {
    let file = |fields: &[(usize, u8)]| {
        let mut file = dds(28, [2, 2], &Vec::from_iter((0..6).flat_map(|part| [[part, 0, 0, 0]; 4].concat())));
        fields.iter().for_each(|&(at, value)| file[at] = value);
        file
    };
    let parts =
        |file: Vec<u8>| Vec::from_iter(decode(&file).to_rgba8().rows().next().unwrap().step_by(2).map(|it| it[0]));
    assert_eq!(parts(file(&[(136, 4)])), [0, 1, 2, 3, 4, 5]);
    assert_eq!(parts(file(&[(132, 4), (24, 2)])), [0, 1]);
    assert_eq!([0, 3].map(|mode| decode(&file(&[(144, mode)])).to_rgba8()[(0, 0)][3]), [0, 255]);
    let refused = picture::decode_any("a".as_ref(), &file(&[(132, 4), (24, 3)]), false).unwrap_err();
    assert!(refused.message.contains("2x2x3"), "{refused}");
}
