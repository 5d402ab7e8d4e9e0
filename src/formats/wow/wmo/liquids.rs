//! The water, magma and slime in a building's groups.

use std::path::Path;
use std::sync::Arc;

use glam::{Vec3, Vec4, vec2};
use indexmap::IndexMap;

use super::super::file::dbc::Dbc;
use super::super::file::wmo::{Group, Liquid, Root};
use super::super::textures::Textures;
use super::super::wfx::{Blend, Light, Water, WowMaterial};
use super::super::{UPRIGHT, compact, game_path, surface, table};
use super::{OUTDOORS, rgb};
use crate::asset::{Model, ModelPart, REST_POSE};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::Files;
use crate::options::ModelRequest;
use crate::params::Values;
use crate::scene::animation::{Clip, Joint, MaterialAnimator, Motion, Skeleton, Transform};
use crate::scene::{Mesh, Texture, Vertex};

/// The root's flag for groups that name a row of `LiquidType.dbc`, and a group's for water that is the sea.
const NAMES_TYPES: u16 = 0x4;
const IS_OCEAN: u32 = 0x8_0000;
/// In yards.
const TILE: f32 = 25.0 / 6.0;
/// Of a tile, and of a group's basic kind.
const ABSENT: u8 = 15;
/// Up to this type, the four kinds take turns.
const LAST_BASIC: u32 = 20;
const INDOOR_WATER: u32 = 17;
/// The most textures that a liquid cycles through, and the seconds that they take.
const FRAMES: usize = 30;
const CYCLE: f64 = 1.25;

/// Water, ocean, magma and slime: each with the type that a building has, its textures, and its colour without them.
const KINDS: [(u32, &str, [f32; 4]); 4] = [
    (13, "XTextures\\river\\lake_a.%d.blp", [0.16, 0.36, 0.44, 0.7]),
    (14, "XTextures\\ocean\\ocean_h.%d.blp", [0.08, 0.24, 0.38, 0.85]),
    (19, "XTextures\\lava\\lava.%d.blp", [0.95, 0.38, 0.05, 1.0]),
    (20, "XTextures\\slime\\slime.%d.blp", [0.3, 0.55, 0.08, 1.0]),
];

/// Liquids that are drawn alike.
#[derive(PartialEq, Eq, Hash)]
struct Style {
    kind: usize,
    /// A game path, with `%d` for the number of a frame.
    textures: String,
    is_indoors: bool,
}

/// Shows one of a liquid's textures in its turn.
#[derive(Debug)]
struct Turn {
    frame: usize,
    frames: usize,
}

impl MaterialAnimator for Turn {
    fn factors(&self, time: f32) -> Option<Values> {
        let shown = (f64::from(time) / CYCLE).rem_euclid(1.0) * self.frames as f64;
        (shown as usize % self.frames == self.frame).then(Values::new)
    }
}

pub struct Liquids<'a> {
    files: &'a Files,
    building: &'a Path,
    request: &'a ModelRequest,
    /// It is looked for when the first liquid is met.
    types: Option<Option<Dbc>>,
    sheets: IndexMap<Style, Vec<Arc<Mesh>>>,
}

/// The row of `LiquidType.dbc` for a group's `liquid`.
fn type_of(root: &Root, group: &Group, liquid: &Liquid) -> Option<u32> {
    let named = match group.liquid_type {
        named if root.flags & NAMES_TYPES != 0 => named,
        basic => {
            if basic == u32::from(ABSENT) {
                0
            } else {
                basic.saturating_add(1)
            }
        }
    };
    let of_tiles = u32::from(*liquid.tiles.iter().find(|&&tile| tile != ABSENT)?) + 1;
    Some(match if named == 0 { of_tiles } else { named } {
        basic @ ..=LAST_BASIC => match (basic as usize - 1) % 4 {
            0 if group.flags & IS_OCEAN != 0 => KINDS[1].0,
            0 if group.flags & OUTDOORS == 0 => INDOOR_WATER,
            kind => KINDS[kind].0,
        },
        other => other,
    })
}

impl<'a> Liquids<'a> {
    pub fn new(files: &'a Files, building: &'a Path, request: &'a ModelRequest) -> Self {
        Self { files, building, request, types: None, sheets: IndexMap::new() }
    }

    pub fn add(&mut self, root: &Root, group: &Group, report: &mut Report) -> Result<()> {
        let liquid = match &group.liquid {
            Ok(Some(liquid)) => liquid,
            Ok(None) => return Ok(()),
            Err(problem) => return report.tolerate(problem.clone(), "the liquid is left out"),
        };
        let Some(id) = type_of(root, group, liquid) else { return Ok(()) };
        let read = || table(self.files, self.building, &self.request.roots, ("LiquidType", 16), report);
        let row = self.types.get_or_insert_with(read).as_ref().and_then(|types| types.row(id));
        let kind = if id <= LAST_BASIC { (id as usize - 1) % 4 } else { row.map_or(0, |row| row.u32(3) as usize % 4) };
        let textures = row.and_then(|row| row.text(15).ok()).filter(|name| name.to_lowercase().ends_with(".blp"));
        let style = Style { kind, textures: textures.unwrap_or(KINDS[kind].1.into()), is_indoors: id == INDOOR_WATER };
        let color = match (Vec4::from(KINDS[kind].2), root.materials.get(liquid.material)) {
            (usual, Some(material)) if style.is_indoors => rgb(material.color).extend(usual.w),
            (usual, _) => {
                if kind < 2 {
                    usual
                } else {
                    Vec4::ONE
                }
            }
        };
        self.sheets.entry(style).or_default().push(sheet(liquid, color, kind < 2).into());
        Ok(())
    }

    /// Each texture of a liquid has a surface of its own, which is shown in its turn.
    pub fn add_to(self, model: &mut Model, textures: &mut Textures, report: &mut Report) -> Result<()> {
        let (joints, clips) = (vec![Joint::new(None, Transform::IDENTITY)], vec![Clip::default()]);
        let still = Motion::on(&Arc::new(Skeleton { joints, clips, is_scenery: true, ..Skeleton::default() }), 0);
        let is_at_rest = self.request.animation.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(REST_POSE));
        for (Style { kind, textures: pattern, is_indoors }, sheets) in &self.sheets {
            let names = (1..=if is_at_rest || !pattern.contains("%d") { 1 } else { FRAMES })
                .map(|number| pattern.replace("%d", &number.to_string()))
                .take_while(|it| {
                    game_path::find(self.files, self.building, &self.request.roots, it, &["blp", "png"]).is_some()
                });
            let mut frames =
                names.map(|name| textures.texture(&name, [false; 2], report)).collect::<Result<Vec<_>>>()?;
            let water = [Water::River, Water::Ocean].get(*kind).copied();
            if frames.is_empty() {
                let message =
                    format!("a liquid is drawn in a plain colour, since {} is not found", pattern.replace("%d", "1"));
                report.warn(Diagnostic::error(message).in_file(self.building));
                frames.push(Texture::solid(if water.is_some() {
                    [0; 4]
                } else {
                    KINDS[*kind].2.map(|it| (255.0 * it) as u8)
                }));
            }
            let light = if water.is_some() && !is_indoors { Light::Sun } else { Light::None };
            let game = WowMaterial {
                effect: Some(WowMaterial::liquid(water)),
                is_furnishing: true,
                keeps_texture: true,
                depth_write: water.is_none(),
                ..WowMaterial::new(if water.is_some() { Blend::Alpha } else { Blend::Opaque }, light)
            };
            let (name, count) = (["water", "ocean", "magma", "slime"][*kind], frames.len());
            for (frame, texture) in frames.into_iter().enumerate() {
                let turn = (count > 1).then(|| Arc::new(Turn { frame, frames: count }) as _);
                let motion = Some(Motion { material: turn, ..still.clone() }.then(UPRIGHT.as_dmat4()).into());
                let part = |sheet: &Arc<Mesh>| ModelPart::new(Arc::clone(sheet), model.surfaces.len(), UPRIGHT);
                let parts: Vec<_> =
                    sheets.iter().map(|sheet| ModelPart { motion: motion.clone(), ..part(sheet) }).collect();
                model.parts.extend(parts);
                model.surfaces.push(surface(name.into(), game.clone(), Some(texture), true));
            }
        }
        Ok(())
    }
}

/// Water has a depth for each vertex, and its texture repeats with each tile. The others have texture coordinates.
fn sheet(liquid: &Liquid, color: Vec4, is_water: bool) -> Mesh {
    let (columns, mut indices) = (liquid.size[0], Vec::new());
    for (tile, _) in liquid.tiles.iter().enumerate().filter(|&(_, &kind)| kind != ABSENT) {
        let (first, above) = (tile + tile / columns, columns + 1);
        indices.extend([0, 1, above + 1, 0, above + 1, above].map(|step| (first + step) as u32));
    }
    compact(&indices, true, |index| {
        let (vertex, tile) =
            (&liquid.vertices[index], vec2((index % (columns + 1)) as f32, (index / (columns + 1)) as f32));
        let height = if vertex.height.abs() < 1e9 { vertex.height } else { liquid.corner.z };
        let uv = if is_water { tile.into() } else { vertex.uv };
        let position = (liquid.corner.truncate() + TILE * tile).extend(height);
        Vertex {
            position,
            normal: Vec3::Z,
            uv,
            uv1: uv,
            color: color.into(),
            second_color: [255, 255, 255, vertex.depth],
        }
    })
}
