//! A world's settings, lights and cameras as parameters: read from its objects, and written back to them.

use std::collections::HashSet;

use glam::{EulerRot, Mat4, Quat, Vec3, Vec4};
use serde_json::{Value as Json, json};

use super::fields::{self, DEFAULT_VISIBILITY, GLOBALS, POSITION, number, spelled};
use super::world::{Address, Component, Object, World};
use crate::params::{Kind, Param, Value, Values};

pub const SUN: &str = "cc.DirectionalLight";
/// The uuids of the new scene's cubes, for HDR and for LDR.
pub const DEFAULT_SKIES: [&str; 2] =
    ["d032ac98-05e1-4090-88bb-eb640dcb5fc1@b47c0", "6f01cf7f-81bf-4a7e-bd5d-0afc19696480@b47c0"];
const DIRECTION: &str = "direction";

/// The new value of one member of a file's object.
#[derive(Debug)]
pub struct Field {
    /// `None` if the file lacks the object.
    pub address: Option<Address>,
    pub class: String,
    pub key: &'static str,
    pub json: Json,
}

/// One object, whose parameters share the first part of their names.
#[derive(Debug)]
pub struct Group {
    name: String,
    pub class: String,
    /// A setting has no node.
    component: Component,
}

#[derive(Debug)]
pub struct Settings {
    groups: Vec<Group>,
    /// In the order of drawing. Only the main one has parameters.
    cameras: Vec<Group>,
    /// Each parameter's value in the file.
    pub stored: Values,
}

/// The settings and the sun of the editor's new scene.
fn new_scene() -> ([Json; 4], Component) {
    let vector = |[x, y, z]: [f64; 3]| json!({"x": x, "y": y, "z": z});
    let ambient = json!({
        "_skyColorHDR": vector([0.365754, 0.568107, 0.908079]), "_groundAlbedoHDR": vector([0.455624, 0.403274, 0.370948]),
        "_skyColorLDR": vector([0.452588, 0.607642, 0.755699]), "_groundAlbedoLDR": vector([0.618555, 0.577848, 0.544564]),
        "_skyIllumLDR": 0.8,
    });
    let [hdr, ldr] = DEFAULT_SKIES.map(|uuid| json!({"__uuid__": uuid}));
    let skybox = json!({"_enabled": true, "_envmapHDR": hdr, "_envmapLDR": ldr});
    let shadows = json!({"_shadowColor": {"r": 76, "g": 76, "b": 76, "a": 255}});
    let light = json!({"__type__": SUN, "_color": {"r": 255, "g": 250, "b": 240}});
    let node = json!({"_lrot": {"x": -0.06397657, "y": -0.44608233, "z": -0.82390288, "w": -0.34365914}});
    let [object, node] = [light, node].map(|json| Object { json, address: None });
    ([ambient, skybox, Json::Null, shadows], Component { object, node, parent: Mat4::IDENTITY })
}

fn vector(json: &Json, default: Vec4) -> Vec4 {
    Vec4::from_array([0, 1, 2, 3].map(|lane| number(&json[["x", "y", "z", "w"][lane]]).unwrap_or(default[lane])))
}

/// A node's name as the first part of a parameter's, which is not yet `taken`.
fn group_name(node: &Json, taken: &mut HashSet<String>) -> String {
    let name = node["_name"].as_str().filter(|name| !name.is_empty()).unwrap_or("light");
    let name: String = name.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
    let numbered = (taken.len()..).map(|number| format!("{name}_{number}"));
    [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}

fn class(light: &Component) -> &str {
    light.object.json["__type__"].as_str().unwrap_or_default()
}

/// The group of each light's parameters. The last directional light is the main one, and the others do nothing.
pub fn light_groups(lights: &[Component]) -> Vec<Option<String>> {
    let sun = lights.iter().rposition(|light| class(light) == SUN);
    let mut taken = GLOBALS.iter().map(|it| it.1).chain(["light", "camera", "material"]).map(String::from).collect();
    let name = |(index, light): (usize, &Component)| match class(light) {
        SUN => (Some(index) == sun).then(|| "light".into()),
        _ => Some(group_name(&light.node.json, &mut taken)),
    };
    lights.iter().enumerate().map(name).collect()
}

impl Settings {
    pub fn new(world: &World) -> Self {
        let (new_globals, new_sun) = new_scene();
        let mut groups = Vec::new();
        for (index, (class, name)) in GLOBALS.into_iter().enumerate() {
            let object = match &world.globals {
                Some(globals) => globals.get(class).cloned().unwrap_or_default(),
                None => Object { json: new_globals.get(index).cloned().unwrap_or_default(), address: None },
            };
            let component = Component { object, ..Component::default() };
            groups.push(Group { name: name.into(), class: class.into(), component });
        }
        let lent = (world.globals.is_none() && world.lights.is_empty()).then(|| ("light".into(), &new_sun));
        let lights = light_groups(&world.lights).into_iter().zip(&world.lights);
        let lights = lights.filter_map(|(name, light)| Some((name?, light))).chain(lent);
        groups.extend(lights.map(|(name, light)| Group { name, class: class(light).into(), component: light.clone() }));
        groups[GLOBALS.len()..].sort_by_key(|light| light.class != SUN);

        let camera = |(index, camera): (usize, &Component)| Group {
            name: if index == world.main_camera { "camera".into() } else { String::new() },
            class: "cc.Camera".into(),
            component: camera.clone(),
        };
        let mut cameras: Vec<_> = world.cameras.iter().enumerate().map(camera).collect();
        if !cameras.iter().any(Group::is_main_camera) {
            let object = Object { json: json!({"_clearFlags": 14, "_visibility": u32::MAX}), address: None };
            cameras.push(camera((world.main_camera, &Component { object, ..Component::default() })));
        }
        cameras.sort_by_key(|camera| camera.json()["_priority"].as_i64().unwrap_or(0));

        let mut settings = Self { groups, cameras, stored: Values::new() };
        settings.stored = settings.named().flat_map(Group::values).collect();
        settings
    }

    /// The groups that have parameters.
    fn named(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().chain(self.cameras.iter().filter(|camera| camera.is_main_camera()))
    }

    /// Of the twins for HDR and LDR, it has those in use.
    pub fn params(&self, is_hdr: bool) -> Vec<Param> {
        let mut params = Vec::new();
        for group in self.named() {
            let has_twin = |name| fields::of(&group.class).any(|it| it.name.strip_suffix("_ldr") == Some(name));
            let is_used = |name: &'static str| if is_hdr { !name.ends_with("_ldr") } else { !has_twin(name) };
            let (first, help) = (params.len(), "The way that its light travels.");
            params.extend(group.is_aimed().then(|| Param::new(group.param(DIRECTION), Kind::Direction, help)));
            params.extend(group.is_light().then(|| POSITION.param(&group.name)));
            params.extend(fields::of(&group.class).filter(|it| is_used(it.name)).map(|it| it.param(&group.name)));
            if group.class == SUN {
                params[first..].iter_mut().for_each(|param| param.section = "Sun".into());
            }
        }
        params
    }

    /// What a file must hold for the parameter `name` to have `value`. Empty if that is no setting.
    pub fn fields(&self, name: &str, value: &Value) -> Vec<Field> {
        let found =
            name.split_once('.').and_then(|(group, name)| Some((self.named().find(|it| it.name == group)?, name)));
        let Some((group, name)) = found else { return Vec::new() };
        let Component { object, node, .. } = &group.component;
        let of_node = |key, json| Field { address: node.address.clone(), class: "cc.Node".into(), key, json };
        match fields::of(&group.class).find(|field| field.name == name) {
            Some(field) => {
                let is_written = |key: &&&str| !object.json[**key].is_null() || Some(*key) == field.keys.last();
                let written = |&key: &&'static str| Field {
                    address: object.address.clone(),
                    class: group.class.clone(),
                    key,
                    json: field.write(&object.json[key], value),
                };
                field.keys.iter().filter(is_written).map(written).collect()
            }
            None if name == POSITION.name && group.is_light() => {
                vec![of_node("_lpos", POSITION.write(&node.json["_lpos"], value))]
            }
            None if name == DIRECTION && group.is_aimed() => {
                let turn = group.turned_to(value.vec3());
                let [x, y, z, w] = turn.to_array().map(spelled);
                let (yaw, roll, pitch) = turn.to_euler(EulerRot::YZX);
                let [pitch, yaw, roll] =
                    [pitch, yaw, roll].map(|angle| spelled((1e3 * angle.to_degrees()).round() / 1e3 + 0.0));
                vec![
                    of_node("_lrot", json!({"__type__": "cc.Quat", "x": x, "y": y, "z": z, "w": w})),
                    of_node("_euler", json!({"__type__": "cc.Vec3", "x": pitch, "y": yaw, "z": roll})),
                ]
            }
            None => Vec::new(),
        }
    }

    /// The settings with `values` over the file's.
    pub fn with<'a>(&'a self, values: &'a Values) -> State<'a> {
        State { settings: self, values }
    }
}

impl Group {
    fn param(&self, field: &str) -> String {
        format!("{}.{field}", self.name)
    }

    pub fn json(&self) -> &Json {
        &self.component.object.json
    }

    pub fn is_main_camera(&self) -> bool {
        self.name == "camera"
    }

    /// A camera has none if the world lacks one.
    pub fn has_node(&self) -> bool {
        !self.component.node.json.is_null()
    }

    fn is_light(&self) -> bool {
        self.class.ends_with("Light")
    }

    fn is_aimed(&self) -> bool {
        self.class.ends_with("DirectionalLight") || self.class == "cc.SpotLight"
    }

    /// Whether it sees, or lights, a node on `layer`.
    pub fn reaches(&self, layer: u32) -> bool {
        self.json()["_visibility"].as_i64().map_or(DEFAULT_VISIBILITY, |mask| mask as u32) & layer == layer
    }

    fn values(&self) -> Vec<(String, Value)> {
        let own = fields::of(&self.class).map(|field| (field.name, field.read(self.json())));
        let position = self.is_light().then(|| (POSITION.name, POSITION.read(&self.component.node.json)));
        let direction = self.is_aimed().then(|| (DIRECTION, self.direction().to_array().into()));
        own.chain(position).chain(direction).map(|(name, value)| (self.param(name), value)).collect()
    }

    fn local_rotation(&self) -> Quat {
        Quat::from_vec4(vector(&self.component.node.json["_lrot"], Vec4::W).normalize_or(Vec4::W))
    }

    fn parent_rotation(&self) -> Quat {
        let (_, rotation, _) = self.component.parent.to_scale_rotation_translation();
        Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W))
    }

    fn direction(&self) -> Vec3 {
        self.parent_rotation() * self.local_rotation() * Vec3::NEG_Z
    }

    /// Its node's rotation in its parent, when it is aimed along `direction` by yaw and pitch. It keeps its roll.
    fn turned_to(&self, direction: Vec3) -> Quat {
        let (parent, local, old) = (self.parent_rotation(), self.local_rotation(), self.direction());
        if direction == old {
            return local;
        }
        let aimed = |direction: Vec3| {
            let Vec3 { x, y, z } = parent.inverse() * direction;
            Quat::from_rotation_y((-x).atan2(-z)) * Quat::from_rotation_x(y.atan2(x.hypot(z)))
        };
        (aimed(direction.normalize_or(old)) * aimed(old).inverse() * local).normalize()
    }
}

/// The settings at one moment.
#[derive(Clone, Copy)]
pub struct State<'a> {
    settings: &'a Settings,
    values: &'a Values,
}

/// One group at that moment.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub group: &'a Group,
    state: State<'a>,
}

impl<'a> State<'a> {
    fn reading(self, group: &'a Group) -> Reading<'a> {
        Reading { group, state: self }
    }

    /// A group of [`GLOBALS`].
    pub fn global(self, name: &str) -> Reading<'a> {
        self.reading(&self.settings.groups[GLOBALS.iter().position(|it| it.1 == name).unwrap_or_default()])
    }

    pub fn is_hdr(self) -> bool {
        self.global("skybox").flag("use_hdr")
    }

    pub fn sun(self) -> Option<Reading<'a>> {
        self.settings.groups.get(GLOBALS.len()).filter(|it| it.class == SUN).map(|sun| self.reading(sun))
    }

    /// All lights but the sun.
    pub fn lights(self) -> impl Iterator<Item = Reading<'a>> {
        self.settings.groups.iter().filter(|it| it.is_light() && it.class != SUN).map(move |it| self.reading(it))
    }

    /// In the order of drawing.
    pub fn cameras(self) -> impl Iterator<Item = Reading<'a>> {
        self.settings.cameras.iter().map(move |it| self.reading(it))
    }
}

impl Reading<'_> {
    /// Zero for a field that its class lacks.
    fn value(self, field: &str) -> Value {
        let name = self.group.param(field);
        let stored = || Some(fields::of(&self.group.class).find(|it| it.name == field)?.read(self.group.json()));
        let known = self.state.values.get(&name).or_else(|| self.state.settings.stored.get(&name));
        known.cloned().or_else(stored).unwrap_or(Value::Int(0))
    }

    pub fn number(self, field: &str) -> f32 {
        self.value(field).component(0)
    }

    pub fn whole(self, field: &str) -> u32 {
        self.number(field) as u32
    }

    pub fn flag(self, field: &str) -> bool {
        self.number(field) != 0.0
    }

    pub fn vector(self, field: &str) -> Vec4 {
        let value = self.value(field);
        value.vec3().extend(value.component(3))
    }

    /// That of `field` and its twin for LDR which is in use.
    pub fn in_use(self, field: &str) -> Vec3 {
        if self.state.is_hdr() { self.value(field) } else { self.value(&format!("{field}_ldr")) }.vec3()
    }

    /// An intensity, which in HDR is scaled by `exposure`.
    pub fn exposed(self, field: &str, exposure: f32) -> f32 {
        self.in_use(field).x * if self.state.is_hdr() { exposure } else { 1.0 }
    }

    /// Its node's rotation in its parent.
    pub fn local_rotation(self) -> Quat {
        self.group.turned_to(self.value(DIRECTION).vec3())
    }

    /// From its node to the world, without scale.
    pub fn placement(self) -> Mat4 {
        let Component { node, parent, .. } = &self.group.component;
        let position = if self.group.is_light() { self.value(POSITION.name) } else { POSITION.read(&node.json) };
        let rotation = self.group.parent_rotation() * self.local_rotation();
        Mat4::from_rotation_translation(rotation, parent.transform_point3(position.vec3()))
    }

    /// Its node's, in the world.
    pub fn scale(self) -> Vec3 {
        let Component { node, parent, .. } = &self.group.component;
        let local = Mat4::from_quat(self.local_rotation())
            * Mat4::from_scale(vector(&node.json["_lscale"], Vec4::ONE).truncate());
        (*parent * local).to_scale_rotation_translation().0
    }
}
