//! A WMO building: its groups, and what furnishes them.

mod doodads;
mod fog;
mod liquids;
mod materials;
mod rooms;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::Vec3;

use self::liquids::Liquids;
use self::materials::{colors, material, zone};
use self::rooms::Rooms;
use super::file::wmo::{self, Group, GroupInfo, Root};
use super::m2::Loader;
use super::textures::Textures;
use super::{UPRIGHT, compact, stem};
use crate::asset::undrawn::Undrawn;
use crate::asset::{Model, ModelNode, ModelPart, Surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::options::ModelRequest;
use crate::scene::{Bounds, MeshBuilder, Vertex, shapes};

/// The flags of a group that is outdoors, or lit as if it were.
const OUTDOORS: u32 = 0x48;

/// The root file, and the number of the one group that is wanted if `path` is a group's file.
pub fn root(files: &Files, path: &Path, bytes: &[u8]) -> Result<(PathBuf, Root, Option<usize>)> {
    if !wmo::is_group(bytes) {
        return Ok((path.into(), Root::read(path, bytes)?, None));
    }
    let name = stem(path);
    let (building, number) = name.rsplit_once('_').unwrap_or((&name, ""));
    let found = files.find(files::folder_of(path), &format!("{building}.wmo")).ok().zip(number.parse().ok());
    let (root, number) = found.ok_or_else(|| {
        Diagnostic::error("this is one group of a building, and its materials are in the building's root file")
            .in_file(path)
            .help("a group NAME_000.wmo needs NAME.wmo beside it")
    })?;
    let building = Root::read(&root, &files.read(&root)?)?;
    if number >= building.groups.len() {
        let message = format!("this is group {number}, but {} has {}", root.display(), building.groups.len());
        return Err(Diagnostic::error(message).in_file(path));
    }
    Ok((root, building, Some(number)))
}

/// The file of a group, by its name or its ID, found or not.
pub fn find_group(files: &Files, root: &Path, number: usize, info: &GroupInfo) -> PathBuf {
    let named = files.resolve(files::folder_of(root), &format!("{}_{number:03}.wmo", stem(root)));
    let id = match info.file_id {
        Some(id) if !files.is_file(&named) => Some(id),
        _ => None,
    };
    id.and_then(|id| files.find(files::folder_of(root), &format!("{id}.wmo")).ok()).unwrap_or(named)
}

pub fn load(files: &Files, path: &Path, bytes: &[u8], request: &ModelRequest, report: &mut Report) -> Result<Model> {
    let (given, (path, root, only)) = (path, root(files, path, bytes)?);
    let (mut model, mut textures, mut known) =
        (Model::default(), Textures::new(files, &path, &request.roots), HashMap::new());
    let (mut undrawn, mut groups, mut liquids) = (Undrawn::default(), Vec::new(), Liquids::new(files, &path, request));
    undrawn.add_present([("a skybox", root.has_skybox)]);
    for (number, info) in root.groups.iter().enumerate().filter(|(number, _)| only.is_none_or(|only| only == *number)) {
        let path = if only.is_some() { given.into() } else { find_group(files, &path, number, info) };
        let group = match files.read(&path) {
            Ok(bytes) => Group::read(&path, &bytes, root.materials.len())?,
            Err(problem) => {
                report.missing(Diagnostic {
                    message: format!("group {number} is missing: {}", problem.message),
                    ..problem
                })?;
                model.join(outline(Bounds::around(info.corners)));
                continue;
            }
        };
        let name = if info.name.is_empty() { format!("group {number}") } else { info.name.clone() };
        let node = Some(add_node(&mut model, &name, None));
        let (colors, has_colors) = (colors(&root, &group), !group.colors[0].is_empty());
        for batch in group.batches.iter().filter(|batch| !batch.indices.is_empty()) {
            let key = (batch.material, zone(&root, &group, batch.zone), has_colors);
            if !known.contains_key(&key) {
                model.surfaces.push(material(&root, key, &mut textures, report)?);
            }
            let surface = *known.entry(key).or_insert(model.surfaces.len() - 1);
            let mesh = compact(&group.indices[batch.indices.clone()], true, |index| {
                let uv = group.uvs[0].get(index).copied().unwrap_or_default();
                Vertex {
                    position: group.positions[index],
                    normal: group.normals.get(index).copied().unwrap_or(Vec3::Z),
                    uv,
                    uv1: group.uvs[1].get(index).copied().unwrap_or(uv),
                    color: colors[index].map(|byte| f32::from(byte) / 255.0),
                    second_color: group.colors[1].get(index).copied().unwrap_or([255; 4]),
                }
            });
            model.parts.push(ModelPart { node, ..ModelPart::new(mesh, surface, UPRIGHT) });
        }
        liquids.add(&root, &group, report)?;
        groups.push(group);
    }
    liquids.add_to(&mut model, &mut textures, report)?;
    let overstated = groups.iter().filter(|group| group.is_overstated).count();
    if overstated > 0 {
        let message =
            format!("MOGP's size runs past the end of {overstated} of its group files; each is read to its end");
        report.warn(Diagnostic::error(message).in_file(given));
    }
    let rooms = Rooms::new(groups);
    let mut loader = Loader { files, request, is_doodad: true, textures: &mut textures, undrawn: &mut undrawn, report };
    doodads::add(&mut model, (&path, &root), &rooms, only.is_some(), &mut loader)?;
    rooms.add_camera(&mut model, &root);
    model.fogs.extend(fog::of(root, rooms));
    undrawn.report(given, &model, report)?;
    Ok(model)
}

/// The edges of the box that a missing group would fill, so that the rest of the building can still be seen.
fn outline(bounds: Bounds) -> Model {
    let (corners, mut mesh) = (bounds.corners(), MeshBuilder::default());
    let thickness = 0.004 * bounds.size().length();
    for (corner, axis) in
        (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, axis))).filter(|(at, axis)| at & axis == 0)
    {
        if corners[corner] != corners[corner | axis] {
            mesh.append(&shapes::beam(corners[corner], corners[corner | axis], thickness));
        }
    }
    let surface =
        Surface { name: "missing group".into(), color: [1.0, 0.0, 1.0, 1.0], unlit: true, ..Surface::default() };
    let parts = (!mesh.indices.is_empty()).then(|| ModelPart::new(mesh, 0, UPRIGHT));
    Model { surfaces: vec![surface], parts: parts.into_iter().collect(), ..Model::default() }
}

/// Returns its index.
fn add_node(model: &mut Model, name: &str, parent: Option<usize>) -> usize {
    model.nodes.push(ModelNode { name: name.into(), parent, light: None });
    model.nodes.len() - 1
}

fn rgb([red, green, blue, _]: [u8; 4]) -> Vec3 {
    Vec3::new(red.into(), green.into(), blue.into()) / 255.0
}
