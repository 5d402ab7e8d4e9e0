//! What a program needs before a mesh can be drawn with it. None of this is part of a translation.

use std::fmt::Write;

use naga::ShaderStage;
use wgpu_types::ShaderStages;

use super::attributes::{AttributeValue, COLUMN, MESH, mesh_location};
use super::reflect::plain_block;
use super::splice::rewritten;
use super::varyings::{Location, interface};
use super::{Block, Global, Shape, Stages, passes, validate};
use crate::codecs::text::identifiers;
use crate::diag::{Diagnostic, Result};
use crate::scene::EntryPoint;

#[derive(Clone, Copy, Debug, Default)]
pub struct Preview {
    /// With none, each attribute is the mesh's at its location.
    pub attribute: Option<AttributeValue>,
    /// Whether pixels have their centres at whole numbers, as in Direct3D 9.
    pub half_pixel: bool,
    /// Whether it is drawn with OpenGL's clip depth, from -1, although its translation takes WGSL's.
    pub signed_depth: bool,
    /// Whether the fragment stage's position counts from the top left of the whole picture, when a tile of that is drawn.
    pub untiled: bool,
}

const HALF_PIXEL: &str = "fn sl_half_pixel(clip: vec4f) -> vec4f {
    return clip + vec4f(vec2f(1.0, -1.0) * sl.sl_screen_size.zw * sl.sl_crop.xy * clip.w, 0.0, 0.0);
}";

const SIGNED_DEPTH: &str = "fn sl_signed_depth(clip: vec4f) -> vec4f {
    return vec4f(clip.xy, 0.5 * (clip.z + clip.w), clip.w);
}";

/// The tile's corner is counted from the picture's bottom.
const UNTILED: &str = "fn sl_untiled(at: vec4f) -> vec4f {
    return at + vec4f(sl.sl_tile_corner.x, sl.sl_screen_size.y - sl.sl_tile_corner.y, 0.0, 0.0);
}";

/// A block as the variable `sl`.
fn declaration(global: &Global) -> String {
    let Global { binding, shape: Shape::Block(Block { name, members, .. }), .. } = global else { return String::new() };
    let members: String = members.iter().map(|it| format!("{}: {}, ", it.name, it.ty)).collect();
    format!("struct {name} {{ {members}}} @group(0) @binding({binding}) var<uniform> sl: {name};\n")
}

fn parse(wgsl: &str) -> Result<naga::Module> {
    Ok(validate::parse_module(wgsl).map_err(|(_, message)| Diagnostic::error(message))?.0)
}

impl Location {
    /// Its type as GLSL spells it.
    pub fn glsl_type(&self) -> String {
        let (prefix, scalar) = match self.scalar.kind {
            naga::ScalarKind::Sint => ("i", "int"),
            naga::ScalarKind::Uint => ("u", "uint"),
            _ => ("", "float"),
        };
        if self.lanes == 1 { scalar.into() } else { format!("{prefix}vec{}", self.lanes) }
    }
}

/// Given an attribute's name and the preview's value for it, another value to draw it with.
pub type Substitute<'a> = &'a dyn Fn(&str, &str) -> Option<String>;

impl Stages {
    fn reads(&self, attribute: &Location) -> bool {
        self.vertex.info.inputs_read >> attribute.number.min(31) & 1 == 1
    }

    /// Each attribute with its value, unless the device can read them all straight from a mesh. A matrix is the identity.
    fn fed_attributes(&self, substitute: Substitute) -> Option<Vec<(Location, String)>> {
        let source = self.preview.attribute.filter(|_| !self.vertex.name.is_empty())?;
        let columns = [
            "vec4(1.0, 0.0, 0.0, 0.0)",
            "vec4(0.0, 1.0, 0.0, 0.0)",
            "vec4(0.0, 0.0, 1.0, 0.0)",
            "vec4(0.0, 0.0, 0.0, 1.0)",
        ];
        let (module, mut fed) = (self.vertex.module(), Vec::new());
        for attribute in interface(&module, &module.entry_points[self.vertex.index], false) {
            let column = attribute.name.rsplit_once(COLUMN).and_then(|(_, at)| columns.get(at.parse::<usize>().ok()?));
            let value = || source(&attribute.name, &attribute.glsl_type(), Some(attribute.number.into()));
            let value = column.copied().or_else(value).unwrap_or("vec4(0.0)");
            let value = substitute(&attribute.name, value).unwrap_or_else(|| value.into());
            fed.push((attribute, value));
        }
        let is_plain = |(it, value): &(Location, String)| {
            self.reads(it) && it.scalar == naga::Scalar::F32 && mesh_location(value, it.lanes) == Some(it.number)
        };
        (self.preview.half_pixel || self.preview.signed_depth || !fed.iter().all(is_plain)).then_some(fed)
    }

    /// The block of the renderer's inputs that drawing adds after [`Self::globals`], if it needs any.
    pub fn preview_block(&self) -> Option<Global> {
        self.block_for(&self.fed_attributes(&|_, _| None)?)
    }

    fn block_for(&self, fed: &[(Location, String)]) -> Option<Global> {
        let needs_world = fed.iter().any(|(_, value)| identifiers(value).any(|word| word == "sl_world"));
        let half_pixel = self.preview.half_pixel;
        let inputs = [("sl_world", 4, needs_world), ("sl_screen_size", 1, half_pixel), ("sl_crop", 1, half_pixel)];
        let members: Vec<_> = inputs.into_iter().filter(|it| it.2).map(|(name, columns, _)| (name, columns)).collect();
        (!members.is_empty()).then(|| plain_block("sl_Preview", self.free_binding(), ShaderStages::VERTEX, &members))
    }

    fn free_binding(&self) -> u32 {
        self.globals.iter().filter(|it| it.group == 0).map(|it| it.binding + 1).max().unwrap_or(0)
    }

    /// The block that drawing adds for the fragment stage, after all others.
    pub(super) fn tile_block(&self) -> Option<Global> {
        let members = [("sl_screen_size", 1), ("sl_tile_corner", 1)];
        self.preview.untiled.then(|| plain_block("sl_Tile", self.free_binding() + 1, ShaderStages::FRAGMENT, &members))
    }

    /// The vertex stage as it draws a mesh, and the block that it then needs.
    pub fn drawn_vertex(&self, substitute: Substitute) -> Result<(EntryPoint, Option<Global>)> {
        let Some(fed) = self.fed_attributes(substitute) else { return Ok((self.vertex.clone(), None)) };
        let block = self.block_for(&fed);
        let mut text = block.as_ref().map(declaration).unwrap_or_default();
        for (attribute, value) in fed {
            // The mesh then need not have that stream.
            let value = if self.reads(&attribute) { value } else { "vec4(0.0)".into() };
            let Location { number, ty, lanes, .. } = attribute;
            let mesh =
                MESH.iter().map(|(ty, name)| (*name, format!("{ty}f"))).chain([("gl_VertexIndex", "u32".into())]);
            let read = mesh.filter(|(name, _)| identifiers(&value).any(|word| word == *name));
            let parameters: String = read.map(|(name, ty)| format!("{name}: {ty}, ")).collect();
            let (value, lanes) = (value.replace("float(", "f32(").replace("sl_world", "sl.sl_world"), &"xyzw"[..lanes]);
            _ = writeln!(
                text,
                "fn sl_attribute{number}({parameters}) -> {ty} {{ let all: vec4f = {value}; return {ty}(all.{lanes}); }}"
            );
        }
        text += match self.preview {
            Preview { half_pixel: true, .. } => HALF_PIXEL,
            Preview { signed_depth: true, .. } => SIGNED_DEPTH,
            _ => "",
        };
        let values = parse(&text)?;
        Ok((rewritten(&self.vertex, |module| passes::feed(module, &values))?, block))
    }

    /// The fragment stage as it draws a picture.
    pub fn drawn_fragment(&self) -> Result<EntryPoint> {
        let (entry, module) = (&self.fragment, self.fragment.module());
        let is_fragment = module.entry_points.get(entry.index).is_some_and(|it| it.stage == ShaderStage::Fragment);
        let lacks_color = is_fragment && !entry.is_built_in && !passes::has_first_color(&module, entry.index);
        let untiled = self.tile_block().map(|block| parse(&(declaration(&block) + UNTILED))).transpose()?;
        if !lacks_color && untiled.is_none() {
            return Ok(entry.clone());
        }
        rewritten(entry, |module| {
            if lacks_color {
                passes::first_color(module);
            }
            if let Some(untiled) = &untiled {
                passes::change_position(module, untiled);
            }
        })
    }
}
