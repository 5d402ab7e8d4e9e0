//! The games in `SLICELIGHT_SAMPLES/burnout-games`, which another generator wrote and public readers accepted.

use std::path::{Path, PathBuf};

use glam::Vec3;
use serde_json::Value as Json;
use slicelight::diag::Report;
use slicelight::files::Files;
use slicelight::formats::burnout::car::file::CarFile;
use slicelight::formats::burnout::track::file::TrackFile;

fn list(json: &Json) -> &[Json] {
    json.as_array().unwrap()
}

fn vec3(json: &Json) -> Vec3 {
    serde_json::from_value::<[f32; 3]>(json.clone()).unwrap().into()
}

#[track_caller]
fn assert_at(found: &[Vec3], expected: &[Json], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(found.abs_diff_eq(vec3(expected), tolerance), "{found} is not {expected}");
    }
}

#[track_caller]
fn assert_bounds(points: &[Vec3], expected: &Json, tolerance: f32) {
    let found = [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap());
    assert_at(&found, &[expected["min"].clone(), expected["max"].clone()], tolerance);
}

fn check_track(game: &Path, expected: &Json, report: &mut Report) {
    let track = TrackFile::read(&Files::default(), &game.join(expected["folder"].as_str().unwrap()), report).unwrap();
    let fine = || track.units.iter().flat_map(|unit| &unit.fine).filter(|mesh| !mesh.is_lines);
    assert_eq!(expected["triangles"], fine().map(|mesh| mesh.indices.len() / 3).sum::<usize>());
    assert_bounds(&fine().flat_map(|mesh| mesh.positions.clone()).collect::<Vec<_>>(), &expected["bounds"], 0.02);
    assert_eq!(expected["units"], track.units.len());
    assert_eq!(expected["textures"], track.textures.len());
    assert_eq!(expected["instances"], track.units.iter().map(|unit| unit.instances.len()).sum::<usize>());
    assert_eq!(expected["props"], track.units.iter().map(|unit| unit.props.len()).sum::<usize>());
    assert!(track.units.iter().all(|unit| unit.backdrops.is_some()));

    let (lap, route) = (track.lanes.iter().find(|lane| lane.is_full_lap).unwrap(), list(&expected["route"]));
    assert!(lap.points.len() - route.len() <= 1);
    assert_at(&lap.points[..route.len()], route, 0.002);
    assert_eq!(track.grid.len(), 6);

    let probes: Vec<_> =
        track.units.iter().flat_map(|unit| &unit.probes).map(|it| Json::from(it.coefficients)).collect();
    let known: Vec<_> = expected["probes"].as_object().into_iter().flat_map(|it| it.values()).collect();
    assert!(known.iter().all(|it| probes.contains(it)) && probes.iter().all(|it| known.contains(&it)));
}

fn check_car(game: &Path, expected: &Json, report: &mut Report) {
    let path = game.join(expected["file"].as_str().unwrap());
    let bytes = std::fs::read(&path).unwrap();
    assert!(CarFile::has_signature(&bytes));
    let car = CarFile::read(&path, &bytes, report).unwrap();
    let wheels = car.wheels.iter().flat_map(|&place| car.wheel.iter().map(move |mesh| (place, mesh)));
    let meshes = car.body.iter().map(|mesh| (glam::Mat4::IDENTITY, mesh)).chain(wheels);
    let corners: Vec<_> = meshes
        .flat_map(|(place, mesh)| {
            mesh.indices.iter().map(move |&it| place.transform_point3(mesh.positions[it as usize]))
        })
        .collect();
    assert_eq!(expected["triangles"], corners.len() / 3);
    assert_bounds(&corners, &expected["bounds"], 0.002);
    assert_at(&car.wheels.iter().map(|it| it.w_axis.truncate()).collect::<Vec<_>>(), list(&expected["wheels"]), 0.001);
    assert_eq!(car.paints.len(), list(&expected["paints"]).len());
    for (paint, color) in car.paints.iter().zip(list(&expected["paints"])) {
        assert!(paint.pixels().any(|texel| Json::from(&texel.0[..3]) == *color));
    }
}

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES"]
fn the_sample_games_have_their_expected_counts_and_bounds() {
    let games = PathBuf::from(std::env::var_os("SLICELIGHT_SAMPLES").expect("no folder is set")).join("burnout-games");
    for game in ["ps2", "xbox", "psp-legends"].map(|name| games.join(name)) {
        let expected: Json = serde_json::from_slice(&std::fs::read(game.join("expected.json")).unwrap()).unwrap();
        let mut report = Report::default();
        for track in list(&expected["tracks"]) {
            check_track(&game, track, &mut report);
        }
        check_car(&game, &expected["car"], &mut report);
        assert_eq!(report.warnings, []);
    }
}
