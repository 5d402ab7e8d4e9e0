//! A skin's batches as parts: their meshes on the bones, and their changing colours and texture coordinates.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat4, Mat4, Vec3};
use indexmap::IndexSet;

use super::super::compact;
use super::super::file::m2::{Batch, Skin, Track};
use super::super::wfx::{Blend, WowMaterial};
use super::{Loader, Source, TWO_SIDED, moving_part};
use crate::asset::Model;
use crate::diag::Result;
use crate::params::Values;
use crate::scene::animation::{Deformable, Deformer, Influences, MaterialAnimator, Motion};
use crate::scene::{Mesh, Vertex};

/// Below this opacity a batch is not drawn, and below the next it is blended.
const UNSEEN: f32 = 0.0001;
const SOLID: f32 = 0.999;

/// The tracks of one batch.
#[derive(Debug)]
struct Looks {
    color: Option<Track>,
    /// They multiply, and so does the model's own.
    opacities: Vec<Track>,
    own_opacity: f32,
    /// For each layer.
    transforms: Vec<[Option<Track>; 3]>,
    /// Whether the colour and the opacity are left out of the material, because they change.
    animates_tint: bool,
    is_keyed: bool,
}

impl Looks {
    fn of(batch: &Batch, source: &Source, is_keyed: bool) -> Self {
        let (animation, color) = (&source.animation, source.animation.colors.get(batch.color));
        let weight = batch.weight.and_then(|index| animation.weights.get(index));
        let opacities: Vec<_> = color.map(|[_, alpha]| alpha).into_iter().chain(weight).cloned().collect();
        let color = color.map(|[color, _]| color.clone());
        // A reflection is not moved.
        let transforms = batch.layers.iter().map(|it| animation.transforms.get(it.coordinates.and(it.transform)?));
        Self {
            animates_tint: !source.is_at_rest && opacities.iter().chain(&color).any(Track::changes),
            transforms: transforms.map(|tracks| tracks.cloned().unwrap_or_default()).collect(),
            own_opacity: source.opacity,
            color,
            opacities,
            is_keyed,
        }
    }

    fn tint(&self, time: f32) -> [f32; 4] {
        let opacity: f32 = self.opacities.iter().map(|track| track.number(time).clamp(0.0, 1.0)).product();
        self.color.as_ref().map_or(Vec3::ONE, |track| track.vector(time)).extend(self.own_opacity * opacity).to_array()
    }

    fn is_ever_seen(&self) -> bool {
        let peak = || self.opacities.iter().map(|track| track.range().end().max(0.0)).product();
        (if self.animates_tint { peak() } else { self.tint(0.0)[3] }) >= UNSEEN
    }

    /// Whether it is ever partly transparent, and not only shown or hidden.
    fn fades(&self) -> bool {
        let is_partial = |opacity: &f32| (UNSEEN..SOLID).contains(opacity);
        let fades = |track: &Track| track.curve.values.iter().any(is_partial) || track.glides();
        is_partial(&self.tint(0.0)[3]) || self.animates_tint && self.opacities.iter().any(fades)
    }

    fn changes(&self) -> bool {
        self.animates_tint || self.transforms.iter().flatten().any(Option::is_some)
    }
}

impl MaterialAnimator for Looks {
    fn factors(&self, time: f32) -> Option<Values> {
        let mut factors = Values::new();
        if self.animates_tint {
            let tint = Some(self.tint(time)).filter(|tint| tint[3] >= UNSEEN)?;
            factors.insert("mat_diffuse".into(), tint.into());
            let thresholds = WowMaterial::THRESHOLDS.into_iter().filter(|_| self.is_keyed);
            factors.extend(thresholds.map(|name| (name.into(), tint[3].into())));
        }
        for (stage, [translation, rotation, scale]) in self.transforms.iter().enumerate() {
            let (vector, middle) =
                (|track: &Option<Track>| track.as_ref().map(|it| it.vector(time)), Vec3::new(0.5, 0.5, 0.0));
            let rotation = rotation.as_ref().map(|track| track.rotation(time)).unwrap_or_default();
            let matrix = Mat4::from_scale_rotation_translation(vector(scale).unwrap_or(Vec3::ONE), rotation, middle)
                * Mat4::from_translation(vector(translation).unwrap_or_default() - middle);
            factors.insert(format!("tex_matrix{stage}"), matrix.to_cols_array().into());
        }
        Some(factors)
    }
}

impl Loader<'_, '_> {
    pub(super) fn add_batches(&mut self, model: &mut Model, source: &Source, skin: &Skin) -> Result<()> {
        let mut batches: Vec<_> =
            skin.batches.iter().enumerate().filter(|(_, it)| !it.section.indices.is_empty()).collect();
        batches.sort_by_key(|(_, batch)| batch.order);
        // The layers of a section share one mesh, which is posed once.
        let mut meshes = HashMap::new();
        for (index, batch) in batches {
            let name = format!("batch {index}");
            let mut game = self.material(source, &name, batch.material);
            let blend = game.draws[0].0;
            let looks = Looks::of(batch, source, blend == Blend::AlphaKey);
            if !looks.is_ever_seen() {
                continue;
            }
            // The first texture of an opaque batch gives no alpha. Otherwise a texture multiplies, unless the model says how.
            let mut layers: Vec<_> = batch.layers.iter().map(|it| (it.combiner.unwrap_or(1), it.coordinates)).collect();
            layers.resize(layers.len().max(1), (1, Some(0)));
            layers[0].0 *= u16::from(blend != Blend::Opaque);
            game.effect = Some(WowMaterial::combiners(&layers));
            game.tint = if looks.animates_tint { [1.0; 4] } else { looks.tint(0.0) };
            if looks.is_keyed {
                game.threshold = Some(blend.threshold() * game.tint[3]);
            }
            if looks.fades() && matches!(blend, Blend::Opaque | Blend::AlphaKey) {
                game.draws[0].0 = Blend::Alpha;
            }
            let textures: Vec<_> = batch.layers.iter().map(|layer| layer.texture).collect();
            self.add_surface(model, source, name, (game, batch.material.flags & TWO_SIDED != 0), &textures)?;

            let indices = &batch.section.indices;
            let (mesh, motion) = meshes
                .entry(indices.clone())
                .or_insert_with(|| skinned(source, &skin.indices[indices.clone()]))
                .clone();
            let motion = Motion { material: looks.changes().then(|| Arc::new(looks) as _), ..motion };
            model.parts.push(moving_part(mesh, model.surfaces.len() - 1, motion));
        }
        Ok(())
    }
}

/// The triangles `indices`, and how they follow the bones. Those on a single bone need no deformer.
fn skinned(Source { file, rig, .. }: &Source, indices: &[u32]) -> (Arc<Mesh>, Motion) {
    let (mut bones, mut influences) = (IndexSet::new(), Influences::default());
    let mut is_loose = false;
    let mesh: Arc<Mesh> = Arc::new(compact(indices, false, |index| {
        let vertex = &file.vertices[index];
        let weighted = vertex.influences.into_iter().filter(|&(_, weight)| weight > 0);
        is_loose |= weighted.clone().next().is_none();
        influences.push(weighted.map(|(bone, weight)| (bones.insert_full(usize::from(bone)).0 as u32, weight.into())));
        Vertex { normal: vertex.normal, uv: vertex.uvs[0], uv1: vertex.uvs[1], ..Vertex::at(vertex.position) }
    }));
    if bones.len() + usize::from(is_loose) <= 1 {
        return (mesh, rig.motion(bones.first().copied()));
    }
    let shape = Deformable { mesh: Arc::clone(&mesh), morph_targets: Vec::new(), influences, is_faceted: false };
    let joints = bones.into_iter().map(|bone| (rig.joint_of(bone), DMat4::IDENTITY)).collect();
    (mesh, Motion { deformer: Some(Deformer::new(shape.into(), Some(joints), 0..0).into()), ..rig.motion(None) })
}
