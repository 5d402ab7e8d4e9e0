//! The models that furnish a building. Each is loaded once, and its copies share its meshes and its materials.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::super::file::m2::M2;
use super::super::file::wmo::{Doodad, Root};
use super::super::m2::Loader;
use super::super::{UPRIGHT, game_path, stem};
use super::rooms::Rooms;
use super::{add_node, rgb};
use crate::asset::{MaterialVariant, Model, ModelPart, check_parts};
use crate::diag::{Cause, Diagnostic, Result};
use crate::scene::Light;

/// The most particles and ribbon edges of all doodads at a time.
const MAX_SPRITES: usize = 1 << 20;
/// A warning names this many missing models.
const NAMED: usize = 5;

/// The numbers of the doodads in the first set, which is always there, and in the chosen one. Without a choice, that is
/// the first that has any.
fn chosen(root: &Root, wanted: Option<usize>) -> impl Iterator<Item = usize> {
    let sets = &root.doodad_sets;
    let chosen = wanted.or_else(|| sets.iter().position(|set| !set.doodads.is_empty())).unwrap_or(0);
    (0..root.doodads.len())
        .filter(move |index| sets.is_empty() || [0, chosen].iter().any(|&it| sets[it].doodads.contains(index)))
}

/// Indoors a doodad's colour is both its ambient light, which is kept dim, and a light from above, which is kept bright.
fn own_light(color: [u8; 4]) -> Light {
    let (color, direction) = (rgb(color), UPRIGHT.transform_vector3(Vec3::new(0.308, 0.308, 0.9).normalize()));
    let value = color.max_element();
    let hue = if value > 0.0 { color / value } else { Vec3::ONE };
    let (ambient, diffuse) = (hue * value.min(96.0 / 255.0), hue * value.max(112.0 / 255.0));
    Light { direction, ambient, diffuse, specular: Vec3::ZERO, specular_direction: direction }
}

/// With `is_one_group`, only the doodads that the group lists are added.
pub fn add(
    model: &mut Model,
    (path, root): (&Path, &Root),
    rooms: &Rooms,
    is_one_group: bool,
    loader: &mut Loader,
) -> Result<()> {
    model.variants.extend(root.doodad_sets.iter().map(|set| MaterialVariant::named(set.name.clone())));
    let wanted = loader.request.variant.as_deref().and_then(|wanted| MaterialVariant::find(&model.variants, wanted));
    let mut is_outdoors = HashMap::<usize, bool>::new();
    for room in &rooms.0 {
        room.doodads.iter().for_each(|&index| *is_outdoors.entry(index.into()).or_default() |= room.is_outdoors);
    }
    let (mut paths, mut loaded, mut lights) = (HashMap::new(), HashMap::new(), HashMap::new());
    let (mut missing, mut sprites, all) = (BTreeSet::new(), 0, add_node(model, "doodads", None));
    for index in chosen(root, wanted).filter(|index| !is_one_group || is_outdoors.contains_key(index)) {
        let Doodad { model: name, position, rotation, scale, color } = &root.doodads[index];
        let placed = UPRIGHT * Mat4::from_scale_rotation_translation(Vec3::splat(*scale), *rotation, *position);
        if name.is_empty() || !placed.abs().to_cols_array().iter().all(|&number| number < 1e9) {
            continue;
        }
        let find = || game_path::find(loader.files, path, &loader.request.roots, name, &["m2"]);
        let Some(found) = paths.entry(name.to_lowercase()).or_insert_with(find) else {
            missing.insert(name);
            continue;
        };
        if !loaded.contains_key(found) {
            loaded.insert(found.clone(), load(model, all, found, loader)?);
        }
        let (parts, own_sprites) = &loaded[found];
        check_parts(model.parts.len() + parts.len()).map_err(|error| error.in_file(path))?;
        sprites += own_sprites;
        let is_indoors = is_outdoors.get(&index) == Some(&false);
        let light = is_indoors.then(|| Arc::clone(lights.entry(*color).or_insert_with(|| Arc::new(own_light(*color)))));
        for part in parts {
            let mut part = ModelPart { light: light.clone(), ..part.placed(placed * UPRIGHT.transpose()) };
            match &mut part.motion {
                Some(motion) if motion.emitter.is_some() && sprites > MAX_SPRITES => continue,
                Some(motion) => motion.seed = index as u32,
                None => {}
            }
            model.parts.push(part);
        }
    }
    loader
        .undrawn
        .add_present([(&*format!("doodads' particles past the limit of {MAX_SPRITES}"), sprites > MAX_SPRITES)]);
    if missing.is_empty() {
        return Ok(());
    }
    let (count, names) = (missing.len(), Vec::from_iter(missing.into_iter().take(NAMED).cloned()).join(", "));
    let more = if count > NAMED { format!(" and {} more", count - NAMED) } else { String::new() };
    let message = format!("these doodads are not under a folder above the building or on -I: {names}{more}");
    let problem = Diagnostic { cause: Cause::MissingFile, ..Diagnostic::error(message).in_file(path) };
    loader.report.tolerate(problem, "they are left out")
}

/// Adds the surfaces of the model at `path` to the `building`, and a node below `parent` for all its copies. Returns
/// its parts, and the most sprites that they have.
fn load(building: &mut Model, parent: usize, path: &Path, loader: &mut Loader) -> Result<(Vec<ModelPart>, usize)> {
    let (model, sprites) = match loader.files.read(path).and_then(|bytes| loader.load(&M2::read(path, &bytes)?)) {
        Ok(loaded) => loaded,
        Err(problem) => return loader.report.tolerate(problem, "this doodad is left out").map(|()| Default::default()),
    };
    let (first, node) = (building.surfaces.len(), Some(add_node(building, &stem(path), Some(parent))));
    building.surfaces.extend(model.surfaces);
    Ok((
        model.parts.into_iter().map(|part| ModelPart { surface: first + part.surface, node, ..part }).collect(),
        sprites,
    ))
}
