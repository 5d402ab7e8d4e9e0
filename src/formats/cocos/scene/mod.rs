//! Cocos scenes and prefabs, as models that bring their own setting.

mod cameras;
mod canvas;
mod expand;
mod file;
mod left_out;
mod loader;
mod overrides;
mod parts;
mod rigs;
mod shapes;
mod sprites;
mod tree;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use self::file::{SceneFile, class_of, id_of};
use self::left_out::LIGHTS;
use self::loader::Loader;
use self::parts::Parts;
use self::tree::Tree;
use super::assets::uuid_of;
use super::project::Project;
use super::runtime::settings::{Settings, light_groups};
use super::runtime::world::{self, Address, Object, Renderer, World};
use crate::asset::{InputFile, Model, NodeLight};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::options::{CompileOptions, ModelRequest};

/// Of each, in a scene.
const MAX_LIGHTS_OR_CAMERAS: usize = 1024;

pub fn load(files: &Files, input: &InputFile, request: &ModelRequest, report: &mut Report) -> Result<Model> {
    let options =
        CompileOptions { include: request.roots.clone(), engine: request.engine.clone(), ..CompileOptions::default() };
    let project = Project::around(files, &input.path, &options.into())?;
    let settings =
        project.root.as_ref().map(|root| files.optional_json(&root.join("settings/v2/packages/project.json")));
    let mut loader = Loader::new(files, project, &input.path, report);
    let file = loader.open(input.text())?;
    let mut tree = expand::tree(&mut loader, &file)?;

    let (active, aspect) = (tree.active_nodes(), request.aspect());
    let design = &settings.unwrap_or_default()["general"]["designResolution"];
    let of_canvases = canvas::lay_out(&mut tree, &active, design, aspect);
    let enabled = || active.iter().flat_map(|&node| tree.components_of(node));
    let (nodes, lights): (Vec<_>, Vec<_>) =
        enabled().filter(|it| LIGHTS.contains(&it.item.class())).map(|it| (it.node, component(&tree, it))).unzip();
    let groups = light_groups(&lights);
    groups.iter().flatten().for_each(|group| loader.reserve(group));
    let mut parts = Parts::new(&tree);
    parts.add_meshes(&tree, &active, &mut loader).map_err(|error| error.in_file(&input.path))?;
    parts.add_sprites(&tree, &active, &mut loader).map_err(|error| error.in_file(&input.path))?;
    let mut model = parts.model;

    let draws_to_screen =
        |item: &tree::Item| item.class() == "cc.Camera" && uuid_of(item.get("_targetTexture")).is_none();
    let cameras = Vec::from_iter(enabled().filter(|component| draws_to_screen(&component.item)));
    if cameras.len().max(lights.len()) > MAX_LIGHTS_OR_CAMERAS {
        let message = format!("it has more than the limit of {MAX_LIGHTS_OR_CAMERAS} lights or cameras");
        return Err(Diagnostic::error(message).in_file(&input.path));
    }
    let main_camera = cameras::main(&cameras, &model);
    let is_of_canvas =
        |camera: &tree::Component| of_canvases.iter().any(|&it| std::ptr::eq(&tree.components[it], camera));
    let others = cameras.iter().enumerate().filter(|&(index, camera)| index != main_camera && !is_of_canvas(camera));
    let shots = cameras.get(main_camera).into_iter().chain(others.map(|(_, camera)| camera));
    model.cameras = shots.map(|camera| cameras::shot(&tree, camera, aspect)).collect();
    if cameras.is_empty() {
        model.cameras.extend(cameras::facing(&model, aspect));
    }

    let globals = globals(&file, &tree);
    let sky = globals.as_ref().and_then(|globals| globals.get("cc.SkyboxInfo"));
    let sky_material = match sky {
        Some(Object { json, address: Some(Address::Own(index)) }) => {
            loader.material(&json["_editableMaterial"], &|| file.place(*index, "_editableMaterial"))?
        }
        _ => None,
    };
    for (node, group) in nodes.into_iter().zip(groups) {
        model.nodes[node].light = group.map(NodeLight::Group);
    }
    let cameras = cameras.iter().map(|camera| component(&tree, camera)).collect();
    let world = World {
        path: input.path.clone(),
        project: loader.project,
        globals,
        sky_material,
        lights,
        cameras,
        main_camera,
    };
    model.homes = homes(&world, &model);
    model.setting = Some(Arc::new(world));
    if let Some(note) = left_out::note(&tree, &active) {
        report.warn(Diagnostic::error(note).in_file(&input.path));
    }
    Ok(model)
}

/// The settings that the opened file can store, and the materials that have a `.mtl` outside the engine.
fn homes(world: &World, model: &Model) -> BTreeMap<String, PathBuf> {
    let settings = Settings::new(world);
    let is_storable = |name: &str, value| {
        let is_global = |class: &str| world.globals.is_some() && class.ends_with("Info");
        settings.fields(name, value).iter().all(|field| field.address.is_some() || is_global(&field.class))
    };
    let stored = settings.stored.iter().filter(|(name, value)| is_storable(name, value));
    let renderers = model.surfaces.iter().filter_map(|surface| surface.native_as::<Renderer>());
    let materials = renderers.map(|renderer| &renderer.material).chain(&world.sky_material);
    let materials = materials.filter(|it| it.text.is_some() && !it.project.is_engine_file(&it.path));
    let of_materials = materials.map(|material| (material.name.clone(), material.path.clone()));
    stored.map(|(name, _)| (name.clone(), world.path.clone())).chain(of_materials).collect()
}

fn component(tree: &Tree, tree::Component { item, node, .. }: &tree::Component) -> world::Component {
    let parent = tree.parent_world(*node).as_mat4();
    world::Component { object: tree.object(item), node: tree.object(&tree.nodes[*node].item), parent }
}

/// The members of a scene's `cc.SceneGlobals`, by their classes.
fn globals(file: &SceneFile, tree: &Tree) -> Option<BTreeMap<String, Object>> {
    let root = &tree.nodes[0].item;
    let members = file.follow(root.get("_globals")).as_object().into_iter().flatten();
    let member = |(_, reference)| {
        let (index, json) = (id_of(reference)?, file.follow(reference));
        Some((class_of(json).to_owned(), Object { json: json.clone(), address: Some(Address::Own(index)) }))
    };
    (root.class() == "cc.Scene").then(|| members.filter_map(member).collect())
}
