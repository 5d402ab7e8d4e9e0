//! Both stages in one file, under `VERTEX` and `FRAGMENT`; and what RetroArch gives such a shader as its only pass.

use glam::{Mat4, vec3};
use wgpu_types::FilterMode;

use super::{Initial, Supplies, sample_slot, tested};
use crate::asset::InputFile;
use crate::asset::shader_material::Slot;
use crate::codecs::text::identifiers;
use crate::diag::Result;
use crate::formats::standalone::draft::{Draft, Slider};
use crate::formats::standalone::stage::Sources;
use crate::params::{Kind, Param, Value};
use crate::scene::{Input, Sampler, input};

/// `VertexCoord` runs from 0 to 1.
pub static MVP: Input = Input {
    name: "unit_world_view_projection",
    per_object: true,
    read: |frame, object| {
        let matrix = Mat4::from_cols_array(&(input::GL_WORLD_VIEW_PROJECTION.read)(frame, object).0);
        (matrix * Mat4::from_translation(vec3(-1.0, -1.0, 0.0)) * Mat4::from_scale(vec3(2.0, 2.0, 2.0))).into()
    },
};

/// `code` has no comments.
pub fn has_both_stages(code: &str) -> bool {
    let [vertex, fragment] = ["VERTEX", "FRAGMENT"].map(|stage| tested(code).any(|word| word == stage));
    let mains = || identifiers(code).filter(|&word| word == "main").count();
    (vertex || fragment) && mains() + usize::from(vertex && fragment) >= 2
}

/// RetroArch also knows each name with the prefix `ruby`.
fn plain(name: &str) -> &str {
    name.strip_prefix("ruby").unwrap_or(name)
}

pub fn draft(sources: Sources, input: &InputFile, code: &str) -> Result<Draft> {
    let is_libretro =
        identifiers(code).any(|word| matches!(plain(word), "VertexCoord" | "TextureSize" | "InputSize" | "OutputSize"));
    // On the desktop, a source that states no version is GLSL 1.10.
    let stage = |name| sources.stage(input, name, &[name, "PARAMETER_UNIFORM"], is_libretro.then_some(110));
    let mut supplies = if is_libretro { supplies(sources, code)? } else { Supplies::default() };
    supplies.initial.extend(input.text().lines().filter_map(parameter));
    Ok(Draft { vertex: Some(stage("VERTEX")?), fragment: Some(stage("FRAGMENT")?), supplies, ..Draft::default() })
}

/// Reads `#pragma parameter NAME "Label" initial minimum maximum [step]`.
fn parameter(line: &str) -> Option<Initial> {
    let mut parts = line.trim_start().strip_prefix("#pragma parameter")?.splitn(3, '"');
    let (name, label) = (parts.next()?.trim(), parts.next()?.trim());
    let numbers = parts.next()?.split_whitespace().map_while(|word| word.trim_end_matches('f').parse().ok());
    let [initial, low, high, ref rest @ ..] = numbers.collect::<Vec<f32>>()[..] else { return None };
    let slider = Slider { label: label.into(), range: low.min(high)..=high.max(low), step: rest.first().copied() };
    Some(Initial { slider: Some(slider), ..Initial::new(name, &[initial]) })
}

/// Whether `prefix` names the input of an earlier frame or pass, such as `Prev2` in `Prev2Texture`.
fn is_frame(prefix: &str) -> bool {
    matches!(
        prefix.trim_end_matches(|c: char| c.is_ascii_digit()),
        "" | "Orig" | "Prev" | "Pass" | "PassPrev" | "Feedback"
    )
}

fn supplies(sources: Sources, code: &str) -> Result<Supplies> {
    let help = "Filters the input linearly, as a preset's `filter_linear0` does.";
    let linear = Param { is_switch: true, ..Param::new("filter_linear", Kind::Bool, help) };
    let is_linear = sources.request.value("material.filter_linear").map(|text| linear.parse(text)).transpose()?;
    let filter = if is_linear == Some(Value::Bool(true)) { FilterMode::Linear } else { FilterMode::Nearest };
    let sampler = Sampler { magnify: filter, minify: filter, ..Sampler::FLAT };
    let image = Slot { from_surface: true, ..sample_slot("Texture", Some(sampler), false) };
    let mut supplies = Supplies {
        host: Some("libretro"),
        switches: vec![(linear, Value::Bool(false))],
        slots: vec![image.clone()],
        upside_down: Some(false),
        flat: true,
        ..Supplies::default()
    };
    for name in identifiers(code).collect::<indexmap::IndexSet<_>>() {
        let own = plain(name);
        match own {
            "MVPMatrix" if code.contains("VertexCoord") => supplies.inputs.push((name.into(), &MVP)),
            "OutputSize" | "FinalViewportSize" => supplies.inputs.push((name.into(), input::RESOLUTION)),
            "FrameCount" => supplies.inputs.push((name.into(), input::FRAME)),
            "FrameDirection" => supplies.initial.push(Initial::new(name, &[1.0])),
            "OriginalFPS" => supplies.initial.push(Initial::new(name, &[60.0])),
            "FrameTimeDelta" => supplies.initial.push(Initial::new(name, &[16667.0])),
            "OriginalAspect" | "OriginalAspectRotated" => supplies.initial.push(Initial::new(name, &[4.0 / 3.0])),
            _ if own.ends_with("TextureSize") || own.ends_with("InputSize") => {
                supplies.sizes.push((name.into(), "Texture".into()))
            }
            _ if name != "Texture" && own.strip_suffix("Texture").is_some_and(is_frame) => {
                supplies.slots.push(Slot { name: name.into(), ..image.clone() });
                supplies.aliases.push(("Texture".into(), name.into()));
            }
            _ => {}
        }
    }
    // A sampler that RetroArch does not know stays on unit 0, which holds the input.
    supplies.sampler = Some(sampler);
    Ok(supplies)
}
