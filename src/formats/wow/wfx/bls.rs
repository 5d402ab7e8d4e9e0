//! The game's own programs, from `.bls` files, with the constant registers that the game fills.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use naga::ShaderStage;

use super::TEXTURES;
use super::user_shader::{UserShader, Varying};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::formats::d3d9::{D3d9, Plan, Planned, pass_material};
use crate::options::CompileRequest;
use crate::scene::{Fill, Program, Resource, Source, input};
use crate::shader::d3d9::bytecode::{File, Instruction, Semantic, Shader};
use crate::shader::d3d9::{FixedFunction, Fog};
use crate::shader::{hlsl, stage_locations};

/// The profiles' folders, best first. The last holds OpenGL's programs, which cannot run and are only named in a
/// warning.
const VERTEX_PROFILES: [&str; 4] = ["vs_3_0", "vs_2_0", "vs_1_1", "arbvp1"];
const PIXEL_PROFILES: [&str; 5] = ["ps_3_0", "ps_2_0", "ps_1_4", "ps_1_1", "arbfp1"];

/// The first register of the matrix from a model to the view. Skinned models have one for each bone from there.
const MODEL_VIEW: u32 = 31;

/// Where the file for a shader may lie, from a folder: in it, or in the game's own folders around it.
fn places(name: &str, stage: ShaderStage) -> Vec<String> {
    let (kind, profiles) =
        if stage == ShaderStage::Vertex { ("Vertex", &VERTEX_PROFILES[..]) } else { ("Pixel", &PIXEL_PROFILES[..]) };
    let within = ["", "../", "Shaders/"]
        .into_iter()
        .flat_map(|root| profiles.iter().map(move |profile| format!("{root}{kind}/{profile}/{name}.bls")));
    [format!("{name}.bls")].into_iter().chain(within).collect()
}

/// The first file of that name that has programs of the stage. Files that have none are named in `report`.
pub fn find(
    files: &Files,
    folders: &[&Path],
    name: &str,
    stage: ShaderStage,
    report: &mut Report,
) -> Result<Option<D3d9>> {
    let places = places(name, stage);
    let paths: Vec<PathBuf> =
        folders.iter().flat_map(|folder| places.iter().filter_map(|place| files.find(folder, place).ok())).collect();
    let mut unusable = Vec::new();
    for path in paths {
        let mut file = D3d9::open(
            files,
            &crate::formats::read(files, &path)?,
            &CompileRequest::default(),
            &mut Report::default(),
        )?;
        unusable.extend(file.foreign_blocks());
        unusable.extend(
            (file.programs.is_empty() && file.foreign.is_empty())
                .then(|| Diagnostic::error("the file is empty").in_file(&path)),
        );
        file.programs.retain(|program| program.profile().pixel == (stage == ShaderStage::Fragment));
        if !file.programs.is_empty() {
            return Ok(Some(file));
        }
    }
    for problem in unusable {
        report.warn(problem.help(format!("the stand-in for {name} serves, if there is one")));
    }
    Ok(None)
}

/// The permutation with no point lights, bones or shadows. A vertex shader has one that is lit and one that is not.
pub fn user_shader(
    files: &Files,
    file: &D3d9,
    request: &CompileRequest,
    report: &mut Report,
) -> Result<Arc<UserShader>> {
    let (first, is_pixel) = (&file.programs[0], file.programs[0].profile().pixel);
    let lit = file.programs.iter().find(|program| program.name() == "1" && first.name() == "0" && !is_pixel);
    let unlit = lit.map(|_| permutation(files, file, first, None, request, report)).transpose()?;
    permutation(files, file, lit.unwrap_or(first), unlit, request, report)
}

fn permutation(
    files: &Files,
    file: &D3d9,
    program: &hlsl::Program,
    unlit: Option<Arc<UserShader>>,
    request: &CompileRequest,
    report: &mut Report,
) -> Result<Arc<UserShader>> {
    let hlsl::Program::Bytecode { name, path, shader } = program else {
        return Err(Diagnostic::error("this is not bytecode").in_file(&file.path));
    };
    // The game sets registers by their numbers, whatever a constant table calls them.
    let shader = Arc::new(Shader { constants: Vec::new(), ..(**shader).clone() });
    let named: Vec<_> = shader.instructions.iter().flat_map(Instruction::registers).collect();
    let semantics = [Semantic::new("COLOR", 0), Semantic::new("COLOR", 1)]
        .into_iter()
        .chain((0..8).map(|index| Semantic::new("TEXCOORD", index)));
    let fixed = FixedFunction { fog: Fog::FromDepth, varyings: semantics.collect(), ..FixedFunction::default() };
    let programs =
        vec![hlsl::Program::Bytecode { name: name.clone(), path: path.clone(), shader: Arc::clone(&shader) }];
    let plan = Plan { passes: vec![Planned { programs, ..Planned::default() }], ..Plan::default() };
    let mut material = pass_material(Some(files), path, &plan, &fixed, request, report)?;

    let (is_pixel, is_placed) = (shader.profile.pixel, named.contains(&File::Const.at(MODEL_VIEW)));
    for binding in &mut Arc::make_mut(&mut material.passes[0].program).bindings {
        match &mut binding.resource {
            Resource::Uniforms { fills, .. } => {
                *fills = fills.iter().flat_map(|fill| filled(fill, is_pixel, is_placed)).collect()
            }
            Resource::Texture { name, .. } | Resource::Sampler { name, .. } => *name = stage_texture(name),
            Resource::Storage => {}
        }
    }
    let bindings = &material.passes[0].program.bindings;
    let fills = || {
        bindings
            .iter()
            .flat_map(|binding| if let Resource::Uniforms { fills, .. } = &binding.resource { &fills[..] } else { &[] })
    };
    material
        .values
        .retain(|(param, _)| fills().any(|fill| matches!(&fill.source, Source::Value(name) if *name == param.name)));
    for slot in &mut material.slots {
        slot.name = stage_texture(&slot.name);
    }

    let inputs = crate::shader::d3d9::Simple::new(&shader)?.inputs;
    let varying = |(location, semantic): (u32, &Semantic)| {
        let (name, lanes) = match (semantic.usage, semantic.index) {
            ("COLOR", 0) => ("color".into(), "xyzw"),
            ("COLOR", _) => ("second_alpha".into(), "w"),
            (_, stage) => (format!("uv{stage}"), "xy"),
        };
        (!is_pixel || inputs.iter().any(|(read, ..)| read == semantic)).then_some(Varying { name, location, lanes })
    };
    let varyings = (0..).zip(&fixed.varyings).filter_map(varying).collect();
    let locations = stage_locations(
        &material.passes[0].program,
        if is_pixel { ShaderStage::Fragment } else { ShaderStage::Vertex },
    );
    Ok(Arc::new(UserShader { path: path.clone(), material, locations, varyings, unlit }))
}

/// The stage's name for the texture of a sampler register, such as `s1`.
fn stage_texture(register: &str) -> String {
    let stage = register.strip_prefix('s').and_then(|number| TEXTURES.get(number.parse::<usize>().ok()?));
    stage.map_or(register, |name| name).into()
}

/// What the game puts in the register that `fill` is for. One that it does not set stays a parameter.
fn filled(fill: &Fill, is_pixel: bool, is_placed: bool) -> Vec<Fill> {
    let Source::Value(name) = &fill.source else { return vec![fill.clone()] };
    let value = |name: &str| Source::Value(name.into());
    // Matrices are column-major, so a row takes one component from each column.
    let (source, first, stride) =
        match name.trim_start_matches("vs_").strip_prefix('c').and_then(|number| number.parse::<u32>().ok()) {
            Some(2) if is_pixel => {
                return vec![
                    Fill { count: 3, source: Source::Input(input::FOG_COLOR), ..fill.clone() },
                    Fill { offset: fill.offset + 12, count: 1, source: value(ALPHA_REFERENCE), ..fill.clone() },
                ];
            }
            _ if is_pixel => return vec![fill.clone()],
            Some(row @ 2..=5) => (
                Source::Input(if is_placed { input::LEFT_PROJECTION } else { input::WORLD_VIEW_PROJECTION }),
                row - 2,
                4,
            ),
            Some(row @ 6..=9) => (value(&format!("tex_matrix{}", (row - 6) / 2)), row % 2, 4),
            Some(10) => (Source::Input(input::DIFFUSE), 0, 1),
            Some(11) => (Source::Input(input::AMBIENT), 0, 1),
            Some(12) => (Source::Input(if is_placed { input::LEFT_FROM_LIGHT } else { input::FROM_LIGHT }), 0, 1),
            Some(17..=27) => return Vec::new(),
            Some(28) => (value("mat_diffuse"), 0, 1),
            Some(29) => (value("mat_emissive"), 0, 1),
            Some(30) => (Source::Input(input::FOG_LINE), 0, 1),
            Some(row @ MODEL_VIEW..) => (Source::Input(input::LEFT_WORLD_VIEW), (row - MODEL_VIEW) % 3, 4),
            _ => return vec![fill.clone()],
        };
    (0..4)
        .map(|lane| Fill {
            offset: fill.offset + 4 * lane,
            first: first + stride * lane,
            count: 1,
            source: source.clone(),
            ..fill.clone()
        })
        .collect()
}

/// The pass's value that holds its alpha threshold, from 0 to 1.
pub const ALPHA_REFERENCE: &str = "alpha_reference";

/// Gives a pass its blend mode's fog colour, if that is not the scene's, or takes its fog away.
pub fn set_fog(program: &mut Program, grey: Option<f32>, fogged: bool) {
    let fills = program.bindings.iter_mut().flat_map(|binding| {
        if let Resource::Uniforms { fills, .. } = &mut binding.resource { &mut fills[..] } else { &mut [] }
    });
    for fill in fills {
        fill.source = match (&fill.source, grey) {
            (Source::Input(input), Some(grey)) if *input == input::FOG_COLOR => Source::Constant([grey; 3].into()),
            (Source::Input(input), _) if *input == input::FOG_RANGE && !fogged => Source::Constant([1e12, 2e12].into()),
            (Source::Input(input), _) if *input == input::FOG_LINE && !fogged => {
                Source::Constant([0.0, 1.0, 1.0].into())
            }
            (other, _) => other.clone(),
        };
    }
}
