//! Seeded changes to files, and round trips of random values.

use std::path::Path;

use image::{ImageFormat, RgbaImage};
use slicelight::asset::Role;
use slicelight::codecs::picture;
use slicelight::codecs::toml_file::TomlFile;
use slicelight::diag::Report;
use slicelight::files::Files;
use slicelight::formats;
use slicelight::formats::burnout::enviro::Enviro;
use slicelight::formats::burnout::values_file;
use slicelight::options::Setup;

use super::*;
use crate::random::{Random, seeds};

/// As far as it goes with no stage.
fn open(path: &Path) -> slicelight::diag::Result<()> {
    let (files, report) = (Files::default(), &mut Report::default());
    let input = formats::read(&files, path)?;
    match input.role() {
        Role::Scene => Setup::parse(&files, path, &input.text()).map(drop),
        Role::Model => input.model(&files, &Default::default(), report).map(drop),
        _ => formats::compile(&files, &[&input], &Default::default(), report).map(drop),
    }
}

#[test]
fn text_that_is_cut_or_spliced_opens_or_gives_an_error_in_its_file() {
    let (folder, read) = (folder(), |name| std::fs::read_to_string(root().join(name)).unwrap());
    let top = "#define TWICE(a) (a + a) // é\nstruct S { float a[2]; };\n#if 1\nfloat f(inout S s) { return s.a[1]++; }\n#endif";
    let body = "S s; for (int i = 0; i < 2; i++) { s.a[i] = x > 0.5 ? TWICE(x) : -1e3; } x = f(s)";
    for (name, whole) in [
        ("a.frag", shader("a.frag", top, body)),
        (
            "a.hlsl",
            shader("a.hlsl", top, body)
                + "technique T { pass { ZEnable = false; PixelShader = compile ps_2_0 main(); } }",
        ),
        ("a.wgsl", read("examples/ripple.wgsl")),
        ("a.effect", read("shaders/starter.effect")),
        ("a.wfx", read("scenes/wfx/gallery.wfx")),
        ("a.toml", read("scenes/starter.toml")),
        ("a.gltf", gltf(serde_json::json!({}))),
        ("b.gltf", crate::animation::mover().to_string()),
        ("a.obj", wall(1.0)),
        ("a.fbx", crate::fbx::rigged()),
    ] {
        open(&folder.write(name, &whole)).unwrap_or_else(|error| panic!("{error}"));
        let (whole, mut refused) = (whole.as_bytes(), 0);
        for seed in 0..seeds(60) {
            let mut random = Random(seed);
            let [at, from] = [0; 2].map(|_| random.below(whole.len()));
            let piece = &whole[from..whole.len().min(from + random.below(12))];
            let rest = if seed % 2 == 0 { &[][..] } else { &whole[whole.len().min(at + random.below(12))..] };
            let changed = [&whole[..at], if rest.is_empty() { &[] } else { piece }, rest].concat();
            if let Err(error) = open(&folder.write(name, changed)) {
                assert!(error.place.is_some(), "{name}, seed {seed}: {error}");
                refused += 1;
            }
        }
        assert!(refused > 5, "{name}: only {refused} were refused");
    }
}

#[test]
fn compressed_meshes_and_images_with_changed_bytes_open_or_give_an_error_in_their_file() {
    use crate::gltf_extensions::{draco_square, meshopt_square, with_draco, with_meshopt};
    use crate::images::{bc7_block, dds, encoded, ktx, uastc};
    let (folder, image) = (folder(), RgbaImage::from_fn(8, 8, |x, y| [x as u8, y as u8, 0, 255].into()));
    let floats = image::DynamicImage::from(image.clone()).into_rgba32f();
    let kinds = [ImageFormat::Bmp, ImageFormat::Tiff, ImageFormat::WebP].map(|format| encoded(image.clone(), format));
    let textures =
        [uastc([9; 4]), ktx(43, 8, 1, 0, 1, &image), dds(98, [4, 4], &bc7_block()), dds(96, [4, 4], &[3; 16])];
    let images = [&kinds[..], &textures, &[encoded(floats, ImageFormat::OpenExr)]].concat();
    let mut refused = 0;
    for seed in 0..seeds(40) {
        let mut random = Random(seed);
        let mut changed = |mut bytes: Vec<u8>| {
            let at = random.below(bytes.len().min(400));
            bytes[at] = [0, 1, 0x7F, 0xFF, random.below(256) as u8][random.below(5)];
            bytes
        };
        let models = [
            with_draco(&changed(draco_square())),
            with_meshopt("KHR_meshopt_compression", &meshopt_square().map(&mut changed)),
        ];
        let models = models.map(|gltf| open(&folder.write("a.gltf", gltf.to_string())));
        let images =
            images.iter().map(|image| picture::decode_any("a".as_ref(), &changed(image.clone()), true).map(drop));
        for error in models.into_iter().chain(images).filter_map(Result::err) {
            assert!(error.place.is_some(), "seed {seed}: {error}");
            refused += 1;
        }
    }
    assert!(refused > 40, "only {refused} were refused");
}

#[test]
fn any_finite_header_comes_back_from_its_values_file_bit_for_bit() {
    for (name, seed) in VARIANTS.into_iter().flat_map(|name| (0..seeds(10)).map(move |seed| (name, seed))) {
        let (mut random, mut bytes) = (Random(seed), sample_bytes(name));
        let mut plain = read_enviro(&bytes).unwrap();
        for field in plain.variant().fields() {
            // With no 0x7F or 0xFF, no word is infinite, in either byte order.
            bytes[field.offset..][..field.length()].fill_with(|| (random.below(0x7F) + 0x80 * random.below(2)) as u8);
        }
        let text = values_file::write(&read_enviro(&bytes).unwrap());
        let (_, values) =
            values_file::read(TomlFile { path: Path::new("a.toml"), text: &text }, plain.variant()).unwrap();
        plain.set_values(&values);
        assert!(plain.bytes() == bytes, "{name}, seed {seed}:\n{text}");
    }
}

#[test]
fn a_texture_of_few_colours_comes_back_from_each_paletted_layout() {
    for (name, seed) in ["ps2", "psp-legends"].into_iter().flat_map(|name| (0..seeds(3)).map(move |seed| (name, seed)))
    {
        let (mut random, mut file): (_, Enviro) = (Random(seed), read_enviro(&sample_bytes(name)).unwrap());
        let colours: [[u8; 4]; 16] =
            std::array::from_fn(|_| [0, 0, 0, 255].map(|least| least | random.below(256) as u8));
        for texture in file.textures().to_vec() {
            let (width, height) = texture.image.dimensions();
            let image = RgbaImage::from_fn(width, height, |_, _| random.pick(&colours).into());
            file.set_texture(texture.slot, &image, &mut Report::default()).unwrap();
            let again = read_enviro(file.bytes()).unwrap();
            assert!(*again.texture(texture.slot).unwrap().image == image, "{name}, seed {seed}, slot {}", texture.slot);
        }
    }
}

#[test]
fn random_settings_come_back_from_a_scene_file() {
    for seed in 0..seeds(100) {
        let mut random = Random(seed);
        let name = (0..6).map(|_| random.pick(&['a', ' ', '"', '\\', '.', '#', 'é', '雾', '\n'])).collect::<String>();
        let mut number = |most: f32| most * (1 + random.below(9999)) as f32 / 10_000.0;
        let [x, y, z] = [1e-9, -1.0, 1e9].map(&mut number);
        let line = format!(
            "--camera={x},{y},{z} --fov {} --time={} --background {},0,1",
            1.0 + number(170.0),
            number(-1e5),
            number(1.0)
        );
        let mut setup = setup_from(line.split(' ').map(Into::into).collect());
        setup.scene.shots.insert(name.clone(), setup.scene.opening_shot());
        setup.scene.shot = Some(name);
        let text = toml::to_string(&setup).unwrap();
        assert_eq!(Setup::parse(&Files::default(), Path::new("a.toml"), &text).unwrap(), setup, "{text}");
    }
}
