//! A pass's properties, as parameters that fill its uniforms.

use serde_json::Value as Yaml;

use super::effect::CocosEffect;
use super::syntax::{Pass, numbers};
use crate::diag::{DECIMAL_COMMA, Diagnostic, Report, Result};
use crate::params::{Kind, Param, Value};
use crate::scene::{Fill, Source};
use crate::shader::{Member, Translated};

pub struct Property {
    pub param: Param,
    pub value: Value,
    uniform: String,
    /// Its first component in the uniform.
    first: u32,
    linear: bool,
}

impl Property {
    /// Puts its numbers among a member's initial ones, if they are for that.
    pub fn initialize(&self, member: &mut Member) {
        if member.name != self.uniform {
            return;
        }
        member.default.resize(member.count() as usize, 0.0);
        let own = member.default.iter_mut().skip(self.first as usize).take(self.param.kind.components());
        for (index, number) in own.enumerate() {
            *number = self.value.component(index).powi(if self.linear && index < 3 { 2 } else { 1 });
        }
    }

    pub fn fills(&self, member: &Member) -> Vec<Fill> {
        let source = if self.linear { Source::Squared } else { Source::Value }(self.param.name.clone());
        if member.name == self.uniform {
            member.fill(self.first, self.param.kind.components() as u32, source)
        } else {
            Vec::new()
        }
    }
}

/// The numeric properties of `owner`, typed by `program`. `given` holds a material's values.
pub fn read(
    effect: &CocosEffect,
    owner: &Pass,
    program: &Translated,
    given: &Yaml,
    report: &mut Report,
) -> Result<Vec<Property>> {
    let members = || program.blocks.iter().flat_map(|block| &block.members).chain(program.stages.members());
    let (mut valued, mut bare) = (Vec::<Property>::new(), Vec::new());
    for (name, property) in owner.properties() {
        let error =
            |problem: String| Diagnostic::error(format!("property `{name}` {problem}")).at(effect.file.place_of(name));
        let (target, editor) = (property["target"].as_str().unwrap_or(name), &property["editor"]);
        let (uniform, lanes) = target.split_once('.').unwrap_or((target, ""));
        let member = members().find(|member| member.name == uniform);
        if member.is_none() && !effect.mentions(owner, uniform) {
            let known = members().map(|member| &*member.name).chain(program.samplers.iter().map(|(name, _)| &**name));
            let help = crate::diag::suggestion(uniform, known);
            report.warn(Diagnostic {
                help,
                ..error("matches no uniform, so it has no effect, and Cocos would refuse it".into())
            });
            continue;
        }
        // In braces, YAML reads `value: 0,5` as the value 0 and a key `5`.
        let mut keys = property.as_object().into_iter().flat_map(|entries| entries.keys());
        if let Some(key) = keys.find(|key| key.parse::<u64>().is_ok()) {
            report.warn(error(format!("has the stray key `{key}`, which Cocos ignores too")).help(DECIMAL_COMMA));
        }
        let written = numbers(&property["value"]);
        // Its uniform may be a texture, or behind a switch that is off.
        let count = if lanes.is_empty() {
            member.map(|member| member.count() as usize).or(written.as_ref().map(Vec::len)).unwrap_or(0)
        } else {
            lanes.len()
        };
        if count == 0 {
            continue;
        }
        let first = ["xyzw", "rgba"]
            .iter()
            .find_map(|all| all.find(lanes))
            .ok_or_else(|| error(format!("targets `{target}`, whose components are not consecutive")))?;
        if let Some(member) = member.filter(|member| first + count > member.count() as usize) {
            return Err(error(format!("targets `{target}`, but `{uniform}` is a {}", member.ty)));
        }
        let length = member.and_then(|member| member.ty.split(['[', ']']).nth(1)?.trim().parse::<usize>().ok());
        let is_array = member.is_some_and(|member| member.ty.contains('['));
        let mut value = written
            .filter(|value| value.is_empty() || value.len() == count || is_array && value.len() < count)
            .ok_or_else(|| error(format!("needs {count} numbers as its value")).doubting_commas())?;
        let (linear, from_material) =
            (property["linear"] == true, numbers(&given[name]).filter(|from_material| !from_material.is_empty()));
        let has_value = !value.is_empty() || from_material.is_some();
        if value.is_empty() && member.is_some_and(|member| member.ty == "mat4") {
            value = glam::Mat4::IDENTITY.to_cols_array().into();
        }
        value.resize(count, 0.0);
        // Cocos squares a material's value but not the effect's default, so the parameter starts at the default's
        // square root.
        if linear {
            for channel in value.iter_mut().take(3) {
                *channel = channel.max(0.0).sqrt();
            }
        }
        for (number, from_material) in value.iter_mut().zip(from_material.into_iter().flatten()) {
            *number = from_material;
        }
        let kind = match count {
            1 if member.is_some_and(|member| member.ty == "bool") || property["value"].is_boolean() => Kind::Bool,
            1 => Kind::Float,
            3 | 4 if editor["type"] == "color" => Kind::Color(count),
            _ => Kind::Vector(count),
        };
        let hints = ["displayName", "tooltip"]
            .map(|key| editor[key].as_str().filter(|hint| !hint.starts_with("i18n:")).map(str::to_owned));
        let parent = editor["parent"].as_str().map(|parent| format!("It needs {parent}."));
        let help = hints.into_iter().chain([parent]).flatten().collect::<Vec<_>>().join(" ");
        let mut param = Param::new(name, kind, if help.is_empty() { "A property of the effect." } else { &help });
        let text = |entry: &Yaml| entry.as_str().filter(|text| !text.starts_with("i18n:")).map(str::to_owned);
        param.label = text(&editor["displayName"]).unwrap_or_default();
        param.section = text(&editor["group"]).or_else(|| text(&editor["group"]["name"])).unwrap_or_default();
        param.element = length.and_then(|length| count.checked_div(length)).filter(|&size| size > 0);
        param.needs = text(&editor["parent"]);
        param.range = match numbers(&editor["range"]).as_deref() {
            Some(&[low, high, ..]) if low < high => low..=high,
            _ if kind == Kind::Float => (2.0 * value[0]).min(0.0)..=(2.0 * value[0]).max(1.0),
            _ => param.range,
        };
        let value = match kind {
            Kind::Bool => Value::Bool(value[0] != 0.0),
            Kind::Float => Value::Float(value[0]),
            _ => Value::Floats(value),
        };
        if has_value { &mut valued } else { &mut bare }.push(Property {
            param,
            value,
            uniform: uniform.into(),
            first: first as u32,
            linear,
        });
    }
    // A property with no value is often a legacy alias of another, whose components it must not clear.
    let span = |property: &Property| property.first..property.first + property.param.kind.components() as u32;
    bare.retain(|bare| {
        !valued.iter().any(|other| other.uniform == bare.uniform && span(other).any(|lane| span(bare).contains(&lane)))
    });
    valued.extend(bare);
    Ok(valued)
}
