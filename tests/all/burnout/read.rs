//! Tracks and cars read back as they were described.

use glam::{Mat4, Vec2, Vec3, vec3};
use image::RgbaImage;
use slicelight::diag::{Report, Result};
use slicelight::files::Files;
use slicelight::formats::burnout::car::file::{CarFile, CarTexture, Finish};
use slicelight::formats::burnout::texture::dictionary;
use slicelight::formats::burnout::track::file::{self as read, Shading, TrackFile};

use super::generate::{self, Alpha, Car, Circuit, Machine, Material, Mesh, Placement, Platform, Shader, Track};
use crate::support::*;

pub fn platforms() -> impl Iterator<Item = Platform> {
    Platform::FIRST.into_iter().chain(Platform::LATER)
}

/// The track in `folder`, and its warnings.
pub fn try_read(folder: &std::path::Path) -> Result<(TrackFile, Vec<String>)> {
    let mut report = Report::default();
    let track = TrackFile::read(&Files::default(), folder, &mut report)?;
    Ok((track, report.warnings.iter().map(ToString::to_string).collect()))
}

fn written_and_read(track: &Track, platform: Platform) -> TrackFile {
    let (read, warnings) = try_read(&track.write(platform, &folder().path(""), generate::TRACK)).unwrap();
    assert_eq!(warnings, [""; 0], "{platform:?}");
    read
}

/// A small circuit with something of every kind.
pub fn varied() -> Track {
    let mut track = Circuit::new(8, 200).track();
    let plain = Material::new(Shader::Plain, 0);
    let first = track.materials.len();
    track.materials.extend([
        Material { alpha: Alpha::Blend, is_decal: true, scroll: Some((1.25, 0.125)), ..plain.clone() },
        Material { textures: vec![2, 1, 3], seconds_per_frame: 0.5, alpha: Alpha::Constant(0.25), ..plain.clone() },
        Material { shader: Shader::Reflected, ..plain.clone() },
        Material { alpha: Alpha::Additive, ..plain },
        Material::default(),
    ]);
    // Textures of 8 and of 32 bits, which are not square.
    track.textures.push(RgbaImage::from_fn(32, 16, |x, y| [(x * 7 % 16) as u8, y as u8, 9, 2 * y as u8].into()));
    track.textures.push(RgbaImage::from_fn(16, 64, |x, y| [x as u8, y as u8, 9, 255].into()));
    let sheet = |material: usize| {
        // Its strips are longer than a batch.
        let mesh = Mesh::grid(material, [40, 2], |uv| vec3(30.0 * uv.x, material as f32 + uv.x * uv.x, 9.0 * uv.y));
        mesh.with(|it| (it.light, it.alpha) = (it.uv.extend(0.5), it.uv.y))
    };
    track.units[1].fine.extend([first + 2, first + 4, first + 4, first + 1, first].map(sheet));
    track.units[1].fine.insert(1, sheet(Circuit::ROAD));
    (track.units[1].after_cars, track.units[1].backdrops) = (2, vec![1, 0]);
    (track.units[2].chevrons, track.units[3].water) = (Some(1), Some(0));
    track.units[2].collision[0].pop();
    track.backdrops.push([1, 2, first + 3].map(sheet).into());
    track.chevrons = vec![vec![sheet(1)], vec![sheet(first)]];
    (track.water, track.reflections) = (vec![vec![sheet(first + 1)]], vec![vec![sheet(2)]]);
    track.instance_types.push(Mesh::cuboid(Circuit::CRATE, 3, Vec3::ZERO, Vec3::ONE));
    track.prop_types.push(track.instance_types[0].clone());
    let mirrored = Placement { kind: 1, matrix: Mat4::from_scale(vec3(-1.0, 2.0, 3.0)), tint: vec3(0.5, 1.0, 1.5) };
    track.units[0].instances.push(mirrored);
    track.units[0].props.push(mirrored);
    track
}

/// The described vertex at each corner of a mesh.
fn corners(track: &Track, mesh: &Mesh) -> Vec<generate::Vertex> {
    let is_lines = track.materials[mesh.material].shader == Shader::Wires;
    let indices = if is_lines { mesh.strips.concat() } else { mesh.triangles().concat() };
    indices.into_iter().map(|index| mesh.vertices[index]).collect()
}

#[track_caller]
fn assert_meshes(platform: Platform, track: &Track, found: &[read::Mesh], described: &[Mesh]) {
    assert_eq!(found.len(), described.len(), "{platform:?}");
    let machine = platform.machine();
    for (found, described) in found.iter().zip(described) {
        let (material, corners) = (&track.materials[described.material], corners(track, described));
        let shader = material.shader;
        assert_eq!((found.material, found.is_lines), (described.material, shader == Shader::Wires), "{platform:?}");
        assert_eq!(found.indices.len(), corners.len(), "{platform:?}");
        assert!((0..found.positions.len() as u32).all(|vertex| found.indices.contains(&vertex)));

        let is_placed = matches!(shader, Shader::Placed | Shader::PlacedWithNormals);
        let is_shiny = matches!(shader, Shader::Highlights { .. });
        let is_reflected = shader == Shader::Reflected;
        let [has_normals, has_uvs, has_colors] = match machine {
            Machine::Ps2 => [
                is_shiny || is_reflected || shader == Shader::PlacedWithNormals,
                !is_reflected && !material.textures.is_empty(),
                !is_placed,
            ],
            Machine::Xbox => [shader != Shader::Placed, true, !is_placed],
            Machine::Psp => [false, true, !(is_placed && platform.is_later())],
        };
        let lengths = [found.normals.len(), found.uvs.len(), found.colors.len(), found.color_offsets.len()];
        let expected = [has_normals, has_uvs, has_colors, has_colors].map(|it| usize::from(it) * found.positions.len());
        assert_eq!(lengths, expected, "{platform:?} {shader:?}");

        for (index, corner) in found.indices.iter().map(|&it| it as usize).zip(corners) {
            let tolerance = if machine == Machine::Psp { 0.02 } else { 0.0 };
            assert!(found.positions[index].abs_diff_eq(corner.position, tolerance), "{platform:?}");
            assert!(!has_normals || found.normals[index].abs_diff_eq(corner.normal, 0.01), "{platform:?}");
            let tiles = Vec2::splat(if machine == Machine::Psp { 7.0 } else { 0.0 });
            assert!(!has_uvs || found.uvs[index].abs_diff_eq(corner.uv + tiles, 0.0003), "{platform:?}");
            if is_shiny && machine != Machine::Psp {
                assert!((found.gates[index] - corner.alpha).abs() < 0.01);
            }
            if has_colors {
                let [r, g, b, a] = found.colors[index].map(f32::from);
                let tolerance = if machine == Machine::Psp { 5.0 } else { 0.5 };
                assert!(vec3(r, g, b).abs_diff_eq(corner.light * platform.full_color(), tolerance), "{platform:?}");
                let alpha = match machine {
                    Machine::Ps2 if is_shiny || is_reflected => 128.0,
                    Machine::Ps2 => 128.0 * corner.alpha,
                    Machine::Xbox => 255.0 * corner.alpha,
                    Machine::Psp => 255.0 * corner.alpha.round(),
                };
                assert_eq!(a, alpha.round(), "{platform:?}");
            }
        }
    }
}

#[track_caller]
fn assert_placements(platform: Platform, found: &[read::Placement], described: &[Placement]) {
    assert_eq!(found.len(), described.len());
    for (found, described) in found.iter().zip(described) {
        let tint = if platform.machine() == Machine::Psp { Vec3::ONE } else { described.tint };
        assert_eq!((found.kind, found.matrix), (described.kind, described.matrix));
        assert!(found.tint.abs_diff_eq(tint, 1e-6), "{platform:?}");
    }
}

#[test]
fn every_platform_gives_the_described_meshes_in_their_order() {
    let track = varied();
    for platform in platforms() {
        let found = written_and_read(&track, platform);
        assert_eq!((found.platform, found.is_experimental), (platform.variant(), platform.is_later()));
        assert_eq!((found.full_color, found.units.len()), (platform.full_color(), 8));
        let groups = |found: &[read::Group], described: &[Vec<Mesh>]| {
            assert_eq!(found.len(), described.len());
            for (found, described) in found.iter().zip(described) {
                assert_meshes(platform, &track, found, described);
            }
        };
        groups(&found.backdrops, &track.backdrops);
        groups(&found.chevrons, &track.chevrons);
        groups(&found.water, &track.water);
        groups(&found.reflections, &track.reflections);
        assert_meshes(platform, &track, &found.instance_types.concat(), &track.instance_types);
        let has_props = !platform.is_later();
        assert_meshes(platform, &track, &found.prop_types.concat(), if has_props { &track.prop_types } else { &[] });
        for (found, unit) in found.units.iter().zip(&track.units) {
            let mut fine = found.fine.clone();
            if platform.machine() == Machine::Psp {
                // Meshes of one material have one slot, and stay as they are stored.
                fine.chunk_by_mut(|a, b| a.material == b.material).for_each(<[_]>::reverse);
            }
            assert_meshes(platform, &track, &fine, &unit.fine);
            assert_eq!(found.first_after_cars, unit.fine.len() - unit.after_cars);
            assert_meshes(
                platform,
                &track,
                &found.coarse,
                if platform == Platform::Legends { &[] } else { &unit.coarse },
            );
            assert_eq!(
                (found.backdrops.as_ref(), found.chevrons, found.water),
                (Some(&unit.backdrops), unit.chevrons, unit.water)
            );
            assert_placements(platform, &found.instances, &unit.instances);
            assert_placements(platform, &found.props, if has_props { &unit.props } else { &[] });
        }
    }
}

#[test]
fn every_platform_gives_the_described_textures_ground_and_lanes() {
    let track = varied();
    for platform in platforms() {
        let found = written_and_read(&track, platform);
        assert!(found.textures.iter().map(|it| &*it.image).eq(&track.textures), "{platform:?}");
        assert_eq!(found.grid, track.grid);
        let lane = |it: &generate::Lane| read::Lane {
            points: it.rungs.iter().map(|[left, right]| (left + right) / 2.0).collect(),
            is_full_lap: it.is_full_lap,
        };
        assert_eq!(found.lanes, track.lanes.iter().map(lane).collect::<Vec<_>>());
        for (found, unit) in found.units.iter().zip(&track.units) {
            if platform.machine() == Machine::Psp {
                assert!(found.collision.is_empty() && found.probes.is_empty());
                continue;
            }
            assert!(found.probes.iter().map(|it| &it.coefficients).eq(&unit.probes));
            let order = [0, 1, 2, 2, 1, 3];
            let corners: Vec<_> =
                unit.collision.iter().flat_map(|it| order[..3 * it.len() - 6].iter().map(|&n| it[n])).collect();
            assert_eq!(corners.len(), 3 * found.collision.len());
            for (found, (position, probe)) in
                found.collision.iter().flat_map(|it| it.corners.iter().zip(it.probes)).zip(corners)
            {
                assert!(found.0.abs_diff_eq(position, 0.008) && found.1 == probe);
            }
        }
    }
}

#[test]
fn materials_mean_the_same_on_every_platform() {
    use read::Alpha::{Additive, Blend, Constant, Cutout, Opaque};
    let track = varied();
    for platform in platforms() {
        let [road, grass, _, _, _, tree, _, lamp, wire, decal, frames, mirror, glow, bare] =
            written_and_read(&track, platform).materials.try_into().unwrap();
        let (shadings, alphas) = match platform.machine() {
            Machine::Ps2 => (
                [Shading::Highlights, Shading::Plain, Shading::Wires, Shading::Reflected],
                [Cutout(1.0 / 128.0), Constant(0.25), Additive],
            ),
            Machine::Xbox => (
                [Shading::Highlights, Shading::Lamp, Shading::Plain, Shading::Reflected],
                [Cutout(64.0 / 255.0), Constant(0.25), if platform.is_later() { Additive } else { Opaque }],
            ),
            Machine::Psp => ([Shading::Plain; 4], [Cutout(16.0 / 255.0), Opaque, Opaque]),
        };
        let is_ps2 = platform.machine() == Machine::Ps2;
        assert_eq!([road.shading, lamp.shading, wire.shading, mirror.shading], shadings);
        assert_eq!([tree.alpha, frames.alpha, glow.alpha], alphas);
        assert_eq!(
            (grass.alpha, grass.is_two_sided, grass.writes_depth, tree.is_two_sided),
            (Opaque, false, true, true)
        );
        assert_eq!((decal.alpha, decal.writes_depth, decal.uses_vertex_alpha), (Blend(1.0), is_ps2, is_ps2));
        assert_eq!((decal.scroll_speed, decal.scroll_step, decal.seconds_per_frame), (1.25, 0.125, 0.0));
        assert_eq!((frames.frames, frames.seconds_per_frame, frames.scroll_speed), (vec![2, 1, 3], 0.5, 0.0));
        assert!(bare.frames.is_empty() && !tree.uses_vertex_alpha && !grass.uses_vertex_alpha);
        if platform.machine() != Machine::Psp {
            assert_eq!((road.specular_strength, road.specular_exponent, road.is_gated), (0.4, 12.0, true));
        }
    }
}

pub fn meshes(track: &TrackFile) -> impl Iterator<Item = &read::Mesh> {
    let groups =
        [&track.backdrops, &track.chevrons, &track.water, &track.reflections, &track.instance_types, &track.prop_types];
    groups.into_iter().flatten().flatten().chain(track.units.iter().flat_map(|it| it.fine.iter().chain(&it.coarse)))
}

fn placements(track: &TrackFile) -> impl Iterator<Item = &read::Placement> {
    track.units.iter().flat_map(|unit| unit.instances.iter().chain(&unit.props))
}

/// The two files, with every colour, tint and probe stored again through a function.
fn rewritten(track: &TrackFile, color: fn(u8) -> u8, tint: f32, probe: i8) -> [Vec<u8>; 2] {
    let mut copy = track.rewrite().unwrap();
    for mesh in meshes(track) {
        for (vertex, &[r, g, b, _]) in mesh.colors.iter().enumerate() {
            copy.set_color(mesh, vertex, [r, g, b].map(color));
        }
    }
    for placement in placements(track) {
        copy.set_tint(placement, placement.tint * tint);
    }
    for it in track.units.iter().flat_map(|unit| &unit.probes) {
        copy.set_probe(it, it.coefficients.map(|it| it * probe));
    }
    [copy.static_bytes, copy.streamed_bytes]
}

#[test]
fn stored_light_reads_back_and_changes_nothing_else() {
    let track = varied();
    for platform in platforms() {
        let game = folder();
        let folder = track.write(platform, &game.path(""), generate::TRACK);
        let before = try_read(&folder).unwrap().0;
        let files = [&before.static_file, &before.streamed_file];
        let original = files.map(|it| it.bytes.clone());
        assert!(rewritten(&before, |it| it, 1.0, 1) == original, "{platform:?}");

        for (file, bytes) in files.iter().zip(rewritten(&before, |it| !it, 0.5, -1)) {
            std::fs::write(&file.path, bytes).unwrap();
        }
        let after = try_read(&folder).unwrap().0;
        for (old, new) in meshes(&before).zip(meshes(&after)) {
            let colors = old.colors.iter().map(|&[r, g, b, a]| [!r, !g, !b, a]).collect();
            assert!(*new == read::Mesh { colors, ..old.clone() }, "{platform:?}");
        }
        for (old, new) in placements(&before).zip(placements(&after)) {
            assert_eq!(*new, read::Placement { tint: before.nearest_tint(0.5 * old.tint), ..*old });
            assert!(old.address.is_none() || new.tint.abs_diff_eq(0.5 * old.tint, 1e-6));
        }
        for (old, new) in before.units.iter().zip(&after.units) {
            assert!(
                old.probes
                    .iter()
                    .map(|it| it.coefficients.map(|it| -it))
                    .eq(new.probes.iter().map(|it| it.coefficients))
            );
        }
        // Only a tint may not come back to its very bits.
        let restored = rewritten(&after, |it| !it, 2.0, -1);
        let differing = restored.concat().iter().zip(original.concat()).filter(|(a, b)| *a != b).count();
        assert!(differing <= 3 * placements(&before).count(), "{platform:?}");
        let nearest = if platform.machine() == Machine::Psp { [0, 99, 255] } else { [3, 100, 252] };
        assert_eq!(before.nearest_color([3, 100, 252]), nearest);
    }
}

pub fn read_car(bytes: &[u8]) -> Result<CarFile> {
    CarFile::read("Car1.bgv".as_ref(), bytes, &mut Report::default())
}

#[test]
fn a_car_has_its_described_body_panels_and_wheels() {
    let car = Car::sample();
    for platform in Platform::FIRST {
        let bytes = car.file(platform);
        assert!(CarFile::has_signature(&bytes) && !CarFile::has_signature(&bytes[1..]));
        let found = read_car(&bytes).unwrap();
        assert_eq!((found.platform, &found.wheels, found.wheel_radius), (platform.variant(), &car.wheels, 0.33));
        let panels = car.panels.iter().map(|(place, it)| it.mesh.clone().moved(*place));
        let body = car.body.iter().map(|it| it.mesh.clone()).chain(panels).reduce(Mesh::join).unwrap();
        for (found, described) in [(&found.body, &body), (&found.wheel, &car.wheel.mesh)] {
            let triangles = found.iter().flat_map(|mesh| mesh.indices.chunks(3).map(move |it| (mesh, it)));
            assert_eq!(triangles.clone().count(), described.triangles().len(), "{platform:?}");
            for (mesh, triangle) in triangles {
                let is_corner = |index: u32, vertex: usize| {
                    let (index, vertex) = (index as usize, described.vertices[vertex]);
                    mesh.positions[index].abs_diff_eq(vertex.position, 1e-4)
                        && mesh.normals[index].abs_diff_eq(vertex.normal, 0.01)
                        && mesh.uvs[index].abs_diff_eq(vertex.uv, 2e-4)
                };
                let is_same =
                    |it: [usize; 3]| (0..3).any(|turn| (0..3).all(|n| is_corner(triangle[n], it[(n + turn) % 3])));
                assert!(described.triangles().into_iter().any(is_same), "{platform:?}");
            }
        }
        if platform != Platform::Legends {
            let glass = if platform == Platform::Ps2 { 0.5 } else { 1.0 };
            let expected = [
                (Finish::Reflective, CarTexture::Own, 1.0),
                (Finish::Matt, CarTexture::Underside, 1.0),
                (Finish::Lamp, CarTexture::Own, 1.0),
                (Finish::Glass, CarTexture::Glass, glass),
            ];
            assert_eq!(
                found.body[..4].iter().map(|it| (it.finish, it.texture, it.opacity)).collect::<Vec<_>>(),
                expected
            );
        }
    }
}

#[test]
fn a_car_has_a_paint_for_each_of_up_to_eight_palettes() {
    for (platform, count) in Platform::FIRST.into_iter().flat_map(|it| (1..=8).map(move |count| (it, count))) {
        let paint = |number| RgbaImage::from_fn(16, 16, |x, y| [x as u8, y as u8, number, 255].into());
        let car = Car { paints: (0..count).map(paint).collect(), ..Car::sample() };
        assert!(
            read_car(&car.file(platform)).unwrap().paints.iter().map(|it| &**it).eq(&car.paints),
            "{platform:?} {count}"
        );
    }
}

#[test]
fn a_dictionary_gives_textures_by_name_in_any_letter_case() {
    let (red, blue) = (generate::solid([200, 0, 0, 255]), generate::solid([0, 0, 200, 64]));
    for platform in platforms() {
        let bytes = generate::dictionary(platform, &[("sunblob", &red), ("UnbrokenGlass", &blue)]);
        let find = |name| dictionary::find("Global.txd".as_ref(), &bytes, name).unwrap();
        assert_eq!(
            [find("SUNBLOB"), find("UnbrokenGlass"), find("sun")],
            [Some(red.clone()), Some(blue.clone()), None]
        );
    }
}
