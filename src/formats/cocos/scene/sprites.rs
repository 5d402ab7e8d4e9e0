//! Each `cc.Sprite` as a mesh in world space: simple, sliced, tiled or filled.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, Mat4, Vec3, dvec2};
use serde_json::json;

use super::canvas::Rect;
use super::loader::{Loader, SpriteFrame};
use super::parts::Parts;
use super::tree::{Item, Tree, number};
use crate::asset::ModelPart;
use crate::diag::{Diagnostic, Result};
use crate::formats::cocos::assets::uuid_of;
use crate::formats::cocos::mtl::MaterialFile;
use crate::formats::cocos::runtime::world::Renderer;
use crate::formats::cocos::stock;
use crate::scene::{MeshBuilder, Vertex};

/// Along each axis of one sprite.
const MAX_TILES: usize = 256;

/// A point from a sprite's bottom left corner, and the share of its frame from the same corner that it shows.
type Corner = (DVec2, DVec2);

/// A stretch along one axis: from and to, each a distance and a share of the frame.
type Span = [(f64, f64); 2];

impl SpriteFrame {
    fn pair(&self, keys: [&str; 2], absent: DVec2) -> DVec2 {
        dvec2(number(&self.settings[keys[0]], absent.x), number(&self.settings[keys[1]], absent.y))
    }

    /// That of its trimmed rectangle, in texels.
    fn size(&self) -> DVec2 {
        self.pair(["width", "height"], self.texture_size.into()).max(DVec2::ONE)
    }

    /// The low and the high border along `axis`.
    fn borders(&self, axis: usize) -> DVec2 {
        self.pair([["borderLeft", "borderRight"], ["borderBottom", "borderTop"]][axis], DVec2::ZERO)
    }

    fn uv(&self, share: DVec2) -> [f32; 2] {
        let size = self.size();
        let within = match self.settings["rotated"] == true {
            true => dvec2(share.y * size.y, share.x * size.x),
            false => dvec2(share.x, 1.0 - share.y) * size,
        };
        ((self.pair(["trimX", "trimY"], DVec2::ZERO) + within) / DVec2::from(self.texture_size)).as_vec2().into()
    }

    /// Untrimmed, the frame takes only its share of the sprite's `length`.
    fn simple(&self, axis: usize, length: f64, is_trimmed: bool) -> Vec<Span> {
        let (size, whole) = (self.size()[axis], self.pair(["rawWidth", "rawHeight"], self.size())[axis].max(1.0));
        let start = self.pair(["offsetX", "offsetY"], DVec2::ZERO)[axis] + (whole - size) / 2.0;
        let [from, to] = if is_trimmed { [0.0, 1.0] } else { [start / whole, (start + size) / whole] };
        vec![[(from * length, 0.0), (to * length, 1.0)]]
    }

    /// The borders keep their size if they fit. What lies between is stretched, or repeated if `is_tiled`.
    fn sliced(&self, axis: usize, length: f64, is_tiled: bool) -> Vec<Span> {
        let (size, borders) = (self.size()[axis], self.borders(axis));
        let shown = borders * (length / borders.element_sum()).min(1.0);
        let shown = if shown.is_finite() { shown } else { DVec2::ZERO };
        let (start, end) = ((shown.x, borders.x / size), (length - shown.y, 1.0 - borders.y / size));
        let (tile, mut spans) = (size - borders.element_sum(), vec![[(0.0, 0.0), start]]);
        if is_tiled && tile > 0.0 {
            let starts = (0..MAX_TILES).map(|index| start.0 + index as f64 * tile).take_while(|&from| from < end.0);
            spans.extend(starts.map(|from| {
                let shown = tile.min(end.0 - from);
                [(from, start.1), (from + shown, start.1 + shown / size)]
            }));
        } else {
            spans.push([start, end]);
        }
        spans.push([end, (length, 1.0)]);
        spans.retain(|[from, to]| from.0 != to.0);
        spans
    }
}

/// The start and the end of the filled part, as shares of the whole.
fn filled(sprite: &Item) -> [f64; 2] {
    let (start, range) = (sprite.number("_fillStart", 0.0), sprite.number("_fillRange", 0.0));
    [start.min(start + range), start.max(start + range)]
}

/// The triangles of a sector of the rectangle, anticlockwise from +X about the sprite's `_fillCenter`.
fn sector(sprite: &Item, size: DVec2) -> Vec<Vec<Corner>> {
    let center = DVec2::from(sprite.numbers("_fillCenter", ["x", "y"], [0.0; 2])).clamp(DVec2::ZERO, DVec2::ONE) * size;
    let [start, end] = filled(sprite).map(|share| share * TAU);
    let sweep = (end - start).min(TAU);
    let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|corner| (corner * size - center).to_angle());
    let mut turns = Vec::from_iter(corners.map(|angle| (angle - start).rem_euclid(TAU)));
    turns.retain(|&turn| turn < sweep);
    turns.extend([0.0, sweep]);
    turns.sort_by(f64::total_cmp);
    let on_edge = |turn: f64| {
        let along = DVec2::from_angle(start + turn);
        let edges = DVec2::select(along.cmpgt(DVec2::ZERO), size - center, center);
        let reach = DVec2::select(along.abs().cmpgt(DVec2::splat(1e-9)), edges / along.abs(), DVec2::INFINITY);
        center + along * reach.min_element()
    };
    let triangle = |turns: &[f64]| [center, on_edge(turns[0]), on_edge(turns[1])].map(|at| (at, at / size)).into();
    turns.windows(2).map(triangle).collect()
}

fn polygons(sprite: &Item, frame: &SpriteFrame, size: DVec2) -> Vec<Vec<Corner>> {
    let (kind, fill) = (sprite.bits("_type", 0), sprite.bits("_fillType", 0) as usize);
    if (kind, fill) == (3, 2) {
        return sector(sprite, size);
    }
    let [columns, rows] = [0, 1].map(|axis| match kind {
        1 | 2 => frame.sliced(axis, size[axis], kind == 2),
        3 if fill == axis => vec![filled(sprite).map(|share| share.clamp(0.0, 1.0)).map(|it| (it * size[axis], it))],
        _ => frame.simple(axis, size[axis], kind == 3 || sprite.flag("_isTrimmedMode", true)),
    });
    let quad = |x: &Span, y: &Span| {
        [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| (dvec2(x[i].0, y[j].0), dvec2(x[i].1, y[j].1))).into()
    };
    rows.iter().flat_map(|row| columns.iter().map(|column| quad(column, row))).collect()
}

/// What a node multiplies its own opacity and its children's by.
fn opacity_of(tree: &Tree, node: usize) -> f64 {
    let factor = |item: &Item| match item.class() {
        "cc.UIOpacity" => item.number("_opacity", 255.0) / 255.0,
        // Each of the engine's 2D renderers has blend factors.
        class if class == "cc.Sprite" || !item.get("_srcBlendFactor").is_null() => {
            number(&item.get("_color")["a"], 255.0) / 255.0
        }
        _ => 1.0,
    };
    tree.components_of(node).map(|component| factor(&component.item)).product()
}

impl Parts {
    /// In a scene, only sprites below a Canvas or another 2D root are drawn.
    pub fn add_sprites(&mut self, tree: &Tree, active: &[usize], loader: &mut Loader) -> Result<()> {
        let (mut opacities, is_prefab) = (vec![None; tree.nodes.len()], tree.nodes[0].item.class() != "cc.Scene");
        for &node in active {
            let is_root =
                || is_prefab || ["cc.Canvas", "cc.RenderRoot2D"].iter().any(|it| tree.find(node, it).is_some());
            let above = tree.nodes[node].parent.and_then(|parent| opacities[parent]);
            opacities[node] = above.or_else(|| is_root().then_some(1.0)).map(|above| above * opacity_of(tree, node));
            if let (Some(sprite), Some(opacity @ 1e-6..)) = (tree.find(node, "cc.Sprite"), opacities[node]) {
                self.add_sprite(tree, node, sprite, opacity, loader)?;
            }
        }
        Ok(())
    }

    fn add_sprite(&mut self, tree: &Tree, node: usize, sprite: &Item, opacity: f64, loader: &mut Loader) -> Result<()> {
        let (Some(uuid), Some(rect)) = (uuid_of(sprite.get("_spriteFrame")), Rect::of(tree, node)) else {
            return Ok(());
        };
        let Some(frame) = loader.sprite_frame(uuid, &|| sprite.place("_spriteFrame"))? else { return Ok(()) };
        let [r, g, b] = sprite.numbers("_color", ["r", "g", "b"], [255.0; 3]).map(|channel| channel as f32 / 255.0);
        let vertex = |(point, share): Corner| {
            let position = tree.nodes[node].world.transform_point3((rect.min() + point).extend(0.0)).as_vec3();
            let uv = frame.uv(share);
            Vertex { normal: Vec3::Z, uv, uv1: uv, color: [r, g, b, opacity as f32], ..Vertex::at(position) }
        };
        let mut mesh = MeshBuilder { has_colors: true, ..MeshBuilder::default() };
        polygons(sprite, &frame, rect.size).into_iter().for_each(|it| mesh.push_polygon(it.into_iter().map(vertex)));
        self.budget.spend(size_of_val(&mesh.vertices[..]))?;
        if mesh.vertices.iter().any(|vertex| !vertex.position.is_finite()) {
            let message = "the sprite is too large for a float, so it is left out";
            return loader.fault(|| Diagnostic::error(message).at(sprite.place("__type__")));
        }
        let custom = loader.material(sprite.get("_customMaterial"), &|| sprite.place("_customMaterial"))?;
        let renderer = Renderer {
            material: custom.unwrap_or_else(|| stock_material(sprite, loader)),
            layer: tree.nodes[node].layer(),
            casts_shadow: false,
            receives_shadow: false,
            shadow_bias: [0.0; 2],
            priority: 0,
            is_sprite: true,
        };
        if !mesh.indices.is_empty() {
            let surface = self.surface(renderer, Some(&frame.texture));
            self.model.parts.push(ModelPart { node: Some(node), ..ModelPart::new(mesh, surface, Mat4::IDENTITY) });
        }
        Ok(())
    }
}

/// The engine's own, with the sprite's blend factors.
fn stock_material(sprite: &Item, loader: &mut Loader) -> Arc<MaterialFile> {
    let is_gray = sprite.flag("_useGrayscale", false);
    let (source, destination) = (sprite.bits("_srcBlendFactor", 2), sprite.bits("_dstBlendFactor", 4));
    let blend = if (source, destination) == (2, 4) { String::new() } else { format!("-{source}-{destination}") };
    loader.built_in_material(&format!("ui-sprite{}{blend}", if is_gray { "-gray" } else { "" }), || {
        let mut material = stock::material(stock::SPRITE, json!({"USE_TEXTURE": true, "IS_GRAY": is_gray}), json!({}));
        material["_states"][0] = json!({"blendState": {"targets": [{"blendSrc": source, "blendDst": destination}]}});
        material
    })
}
