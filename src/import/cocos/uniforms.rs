//! Where an effect's uniforms get their numbers: from the scene for the engine's, from properties for the rest.

use std::collections::BTreeMap;

use super::source::numbers;
use crate::diag::{Diagnostic, Result};
use crate::format::cocos::{EffectFile, Property};
use crate::model::{Fill, Input, Source};
use crate::params::{Kind, Param, Value};
use crate::shader::{Global, Member, Shape};

/// An engine uniform, the input that fills it, how many numbers that gives, and the constants after them.
const ENGINE: [(&str, &str, u32, &[f32]); 22] = [
    ("cc_time", "time", 1, &[]),
    ("cc_screenSize", "screen_size", 4, &[]),
    ("cc_nativeSize", "screen_size", 4, &[]),
    ("cc_matView", "view", 16, &[]),
    ("cc_matViewInv", "view_inverse", 16, &[]),
    ("cc_matProj", "projection", 16, &[]),
    ("cc_matProjInv", "projection_inverse", 16, &[]),
    ("cc_matViewProj", "view_projection", 16, &[]),
    ("cc_matViewProjInv", "view_projection_inverse", 16, &[]),
    ("cc_cameraPos", "camera_position", 3, &[1.0]),
    ("cc_surfaceTransform", "", 0, &[0.0, 0.0, 1.0, 0.0]),
    ("cc_screenScale", "", 0, &[1.0; 4]),
    ("cc_exposure", "", 0, &[1.0, 1.0, 0.0, 1.0]),
    ("cc_mainLitDir", "from_light", 3, &[]),
    ("cc_mainLitColor", "diffuse", 3, &[1.0]),
    ("cc_ambientSky", "ambient", 3, &[1.0]),
    ("cc_ambientGround", "ambient", 3, &[1.0]),
    ("cc_fogColor", "fog_color", 3, &[1.0]),
    ("cc_fogBase", "fog_range", 2, &[]),
    ("cc_nearFar", "near_far", 2, &[]),
    ("cc_matWorld", "world", 16, &[]),
    ("cc_matWorldIT", "world_inverse_transpose", 16, &[]),
];

/// The properties of one pass that reach a uniform.
pub struct Properties {
    pub values: Vec<(Param, Value)>,
    /// For each value: the member that it fills, its first component there, and how many.
    targets: Vec<(String, u32, u32)>,
}

impl Properties {
    pub fn new(file: &EffectFile, properties: &BTreeMap<String, Property>, globals: &[Global]) -> Result<Self> {
        let members = globals
            .iter()
            .flat_map(|global| if let Shape::Block { members, .. } = &global.shape { &members[..] } else { &[] });
        let mut all = Self { values: Vec::new(), targets: Vec::new() };
        for (name, property) in properties {
            let error =
                |problem: String| Diagnostic::error(format!("property `{name}` {problem}")).at(file.place_of(name));
            let target = property.target.as_deref().unwrap_or(name);
            let (uniform, lanes) = target.split_once('.').unwrap_or((target, ""));
            // Its uniform may be a texture, or behind a switch that is off.
            let Some(member) = members.clone().find(|member| member.name == uniform) else { continue };
            let first = ["xyzw", "rgba"]
                .iter()
                .find_map(|all| all.find(lanes))
                .ok_or_else(|| error(format!("targets `{target}`, whose components are not consecutive")))?;
            let count = if lanes.is_empty() { member.count as usize } else { lanes.len() };
            let mut value = numbers(&property.value)
                .filter(|value| value.is_empty() || value.len() == count)
                .ok_or_else(|| error(format!("needs {count} numbers as its value")))?;
            if value.is_empty() {
                value = if count == 16 { glam::Mat4::IDENTITY.to_cols_array().into() } else { vec![0.0; count] };
            }
            let kind = match count {
                1 => Kind::Float,
                3 | 4 if property.editor["type"] == "color" => Kind::Color(count),
                _ => Kind::Vector(count),
            };
            let mut param =
                Param::new(name, kind, property.editor["tooltip"].as_str().unwrap_or("A property of the effect."));
            if let Some([low, high, ..]) = numbers(&property.editor["range"]).as_deref() {
                param.range = *low..=*high;
            }
            all.values.push((param, if count == 1 { value[0].into() } else { Value::Floats(value) }));
            all.targets.push((uniform.into(), first as u32, count as u32));
        }
        Ok(all)
    }

    pub fn fills(&self, member: &Member) -> Vec<Fill> {
        if let Some(input) = member.name.strip_prefix("sl_").and_then(Input::named) {
            return vec![member.fill(0, member.count, Source::Input(input))];
        }
        if let Some(&(_, input, count, constants)) = ENGINE.iter().find(|row| row.0 == member.name) {
            let supplied = Input::named(input).map(|input| member.fill(0, count, Source::Input(input)));
            return supplied
                .into_iter()
                .chain([member.fill(count, constants.len() as u32, Source::Constant(Value::Floats(constants.into())))])
                .collect();
        }
        let aimed = self.values.iter().zip(&self.targets).filter(|(_, target)| target.0 == member.name);
        aimed
            .map(|((param, _), &(_, first, count))| member.fill(first, count, Source::Value(param.name.clone())))
            .collect()
    }
}
