//! A user's program for one stage of a pass, and the WGSL that joins it to a stand-in for the other.

use std::path::PathBuf;
use std::sync::Arc;

use naga::ShaderStage;

use super::TEXTURES;
use crate::asset::InputFile;
use crate::asset::Surface;
use crate::asset::shader_material::ShaderMaterial;
use crate::codecs::text::{blank_comments, identifiers};
use crate::diag::{Report, Result};
use crate::formats::standalone::{FRAGMENT, WGSL};
use crate::formats::standalone::{Part, StandaloneShader};
use crate::options::CompileRequest;
use crate::params::Values;
use crate::scene::{self, Material, Program, Resource, Source};
use crate::shader::{Library, Location, stage_locations};

/// A named varying of the user's program, packed into some components of a location.
pub struct Varying {
    pub name: String,
    pub location: u32,
    /// Such as `xy` or `zw`; empty for a lone float.
    pub lanes: &'static str,
}

pub struct UserShader {
    pub path: PathBuf,
    /// Its one pass has the program. The other stage of that is not used.
    pub material: ShaderMaterial,
    /// What it writes, if it is a vertex program, or else reads.
    pub locations: Vec<Location>,
    pub varyings: Vec<Varying>,
    /// The permutation for surfaces that are not lit, if it has one.
    pub unlit: Option<Arc<UserShader>>,
}

impl UserShader {
    /// Translates the files of the vertex and the pixel stage. Two GLSL files are linked to each other by name.
    pub fn open(
        library: &Library,
        [vertex, pixel]: [Option<InputFile>; 2],
        request: &CompileRequest,
        report: &mut Report,
    ) -> Result<[Option<Arc<Self>>; 2]> {
        let mut open = |inputs: &[&InputFile], stage: ShaderStage| -> Result<_> {
            let material = with_inputs(StandaloneShader::open(library, inputs, request, report)?.material()?);
            let locations = stage_locations(&material.passes[0].program, stage);
            let varying = |name: &str, location, first: usize, size: usize| {
                Some(Varying { name: name.into(), location, lanes: "xyzw".get(first..first + size)? })
            };
            let varyings = match inputs[0].is(&WGSL) {
                true => locations
                    .iter()
                    .filter_map(|at| varying(&at.name, at.number, 0, at.size.or((at.ty == "f32").then_some(0))?))
                    .collect(),
                false => (material.programs[0].varyings.iter())
                    .filter_map(|packed| {
                        let (slot, lane) = packed.place()?;
                        varying(&packed.name, slot as u32, lane, packed.ty.strip_prefix("vec")?.parse().ok()?)
                    })
                    .collect(),
            };
            Ok(Arc::new(Self { path: inputs[0].path.clone(), material, locations, varyings, unlit: None }))
        };
        let vertex = vertex.map(|input| match (input.is(&WGSL), &pixel) {
            (true, _) => open(&[&input], ShaderStage::Vertex),
            (_, Some(pixel)) if pixel.is(&FRAGMENT) => open(&[&input, pixel], ShaderStage::Vertex),
            _ => open(&[&input, &reader_of(&input)], ShaderStage::Vertex),
        });
        let vertex = vertex.transpose()?;
        Ok([vertex, pixel.map(|input| open(&[&input], ShaderStage::Fragment)).transpose()?])
    }

    pub fn permutation(&self, lit: bool) -> &Self {
        self.unlit.as_deref().filter(|_| !lit).unwrap_or(self)
    }

    pub fn program(&self) -> &Program {
        &self.material.passes[0].program
    }

    /// Gives `material` the program's own uniforms and textures. A uniform with the name of an effect's value takes
    /// that, and the textures are the stages', by their names or else in order.
    pub fn add_to(&self, mut material: Material, surface: &Surface) -> Material {
        let staged = self.material.slots.iter().zip(TEXTURES).filter_map(|(slot, stage)| {
            let name = if TEXTURES.contains(&&*slot.name) { &slot.name } else { stage };
            Some((slot.name.clone(), material.textures.get(&slot.name).or(material.textures.get(name))?.clone()))
        });
        let user_material = self.material.for_surface(&material.name, surface, &staged.collect());
        for (param, _) in &self.material.values {
            let taken = |values: &Values| values.contains_key(&param.name);
            if !taken(&material.values) && !material.passes.iter().any(|pass| taken(&pass.values)) {
                material = material.with_param(param.clone(), user_material.values[&param.name].clone());
            }
        }
        material.textures.extend(user_material.textures);
        material
    }

    /// Each varying with a recognised name, paired with the equivalent member of our `Varyings`.
    pub fn meanings(&self) -> impl Iterator<Item = (&Varying, String)> {
        let mut next_uv = 0;
        self.varyings.iter().filter_map(move |varying| {
            match (&*varying.name, varying.lanes) {
                ("world" | "specular", "xyz") | ("depth" | "second_alpha", "") => {
                    return Some((varying, varying.name.clone()));
                }
                (_, "") => return None,
                _ => {}
            }
            let member = match Part::named(&varying.name, varying.lanes.len())? {
                Part::Position => "world".into(),
                Part::Normal => "normal".into(),
                Part::Color => "color".into(),
                Part::Tangent => return None,
                Part::Uv => {
                    let stage = varying.name.chars().last().and_then(|digit| digit.to_digit(8)).unwrap_or(next_uv);
                    next_uv = (stage + 1).min(7);
                    format!("uv{stage}")
                }
            };
            Some((varying, member))
        })
    }

    /// Generates the entry point that wraps our function for the other stage, `ours`, whose `Varyings` has `members`.
    pub fn adapter(&self, ours: ShaderStage, members: &[String]) -> String {
        let fields: String = self.locations.iter().map(|location| location.member()).collect();
        let mut lines = String::new();
        for (Varying { location, lanes, .. }, member) in self.meanings().filter(|(_, member)| members.contains(member))
        {
            match (*lanes, ours) {
                ("", ShaderStage::Vertex) => lines += &format!("    link.v{location} = own.{member};\n"),
                ("", _) => lines += &format!("    own.{member} = link.v{location};\n"),
                _ => {}
            }
            for (theirs, lane) in lanes.chars().zip("xyzw".chars()) {
                let theirs = format!("link.v{location}.{theirs}");
                lines += &match (ours, lane, &*member) {
                    (ShaderStage::Vertex, 'x' | 'y', _) if member.starts_with("uv") => {
                        format!("    {theirs} = projected(own.{member}).{lane};\n")
                    }
                    (ShaderStage::Vertex, 'z', _) if member.starts_with("uv") => format!("    {theirs} = 1.0;\n"),
                    (ShaderStage::Vertex, 'w', name) if name != "color" => format!("    {theirs} = 1.0;\n"),
                    (ShaderStage::Vertex, ..) => format!("    {theirs} = own.{member}.{lane};\n"),
                    (_, 'z' | 'w', name) if name.starts_with("uv") => continue,
                    (_, 'w', name) if name != "color" => continue,
                    _ => format!("    own.{member}.{lane} = {theirs};\n"),
                };
            }
        }
        let entry = if ours == ShaderStage::Vertex {
            format!(
                "@vertex\nfn link_vertex(in: Vertex, more: More) -> Link {{\n    let own = vs_main(in, more);\n    \
                 var link: Link;\n    link.position = own.position;\n{lines}    return link;\n}}"
            )
        } else {
            let start = |member: &String| match &**member {
                "color" => "    own.color = vec4f(1.0);\n".into(),
                "second_alpha" => "    own.second_alpha = 1.0;\n".into(),
                _ if member.starts_with("uv") => format!("    own.{member}.z = 1.0;\n"),
                _ => String::new(),
            };
            format!(
                "@fragment\nfn link_fragment(link: Link) -> @location(0) vec4f {{\n    var own: Varyings;\n    \
                 own.position = link.position;\n{}{lines}    return fs_main(own);\n}}",
                members.iter().map(start).collect::<String>()
            )
        };
        format!("\nstruct Link {{ @builtin(position) position: vec4f, {fields}}}\n\n{entry}\n")
    }
}

/// Fills the blocks `frame` and `object` as in our own programs, so that what `translate` wrote can be used.
fn with_inputs(mut material: ShaderMaterial) -> ShaderMaterial {
    let (globals, program) = (&material.programs[0].stages.globals, Arc::make_mut(&mut material.passes[0].program));
    for (global, binding) in globals.iter().zip(&mut program.bindings) {
        let ("frame" | "object", Resource::Uniforms { fills, .. }) = (&*global.name, &mut binding.resource) else {
            continue;
        };
        for fill in fills {
            if let Source::Value(name) = &fill.source
                && let Some(input) = scene::Input::named(name)
            {
                material.values.retain(|(param, _)| param.name != input.name);
                fill.source = Source::Input(input);
            }
        }
    }
    material
}

/// A fragment shader that reads every vector that a GLSL vertex shader writes, so that none is left out.
fn reader_of(vertex: &InputFile) -> InputFile {
    let (code, mut inputs, mut sum) = (blank_comments(&vertex.text()), String::new(), String::new());
    for declaration in code.split([';', '}']).filter(|declaration| !declaration.contains('{')) {
        let mut words = identifiers(declaration).skip_while(|word| !matches!(*word, "out" | "varying"));
        let Some(ty) = words.find(|word| matches!(*word, "vec2" | "vec3" | "vec4")) else { continue };
        if declaration.contains('[') || declaration.trim_end().ends_with(')') {
            continue;
        }
        for name in words {
            inputs += &format!("in {ty} {name};\n");
            sum += &format!("{name}.x + ");
        }
    }
    let text = format!("{inputs}void main() {{ gl_FragColor = vec4({sum}0.0); }}");
    InputFile { path: vertex.path.with_extension("outputs"), format: &FRAGMENT, bytes: text.into() }
}
