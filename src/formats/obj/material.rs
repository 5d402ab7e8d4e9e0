//! An MTL material as a surface.

use glam::{Affine2, Vec2};

use super::library::Statements;
use super::map::{Channel, Images, Map};
use super::physical::Physical;
use crate::asset::pbr::Slot;
use crate::asset::undrawn::Undrawn;
use crate::asset::{Alpha, Surface};
use crate::diag::{Report, Result};
use crate::scene::{Mesh, MeshBuilder, srgb};

pub struct Material {
    pub surface: Surface,
    /// For the first and the second texture coordinates.
    transforms: [Affine2; 2],
}

impl Material {
    /// For faces that have no material.
    pub fn plain(has_colors: bool) -> Self {
        let color = if has_colors { [1.0; 4] } else { Surface::default().color };
        Self { surface: Surface { color, ..Surface::default() }, transforms: [Affine2::IDENTITY; 2] }
    }

    pub fn read(
        statements: &Statements,
        images: &mut Images,
        undrawn: &mut Undrawn,
        report: &mut Report,
    ) -> Result<Self> {
        let mut surface = Surface { color: [1.0; 4], gloss: 0.0, ..Surface::default() };
        let (mut diffuse, mut glow, mut dissolve, mut ambient) = (None, None, None, None);
        let mut physical = Physical::default();
        let stored = |color: [f32; 3]| if statements.is_from_blender { color.map(srgb::encode) } else { color };
        for &line in &statements.lines {
            let first = line.words().next().unwrap_or_default();
            let is_all = |value: f32| line.color().is_ok_and(|color| color == [value; 3]);
            match line.keyword.to_lowercase().as_str() {
                "newmtl" => surface.name = line.rest.into(),
                "kd" | "ke" | "ks" if matches!(first, "spectral" | "xyz") => undrawn.add("spectral and XYZ colours"),
                "kd" => surface.color[..3].copy_from_slice(&stored(line.color()?)),
                "ke" => surface.emissive = stored(line.color()?),
                "ks" => surface.gloss = line.color()?.into_iter().fold(0.0, f32::max).min(1.0),
                "ns" => surface.power = line.scalar()?.clamp(1.0, 256.0),
                "d" if first.starts_with('-') => undrawn.add("`d -halo`"),
                "d" => surface.color[3] = line.scalar()?,
                // Some exporters write `Tr 1` for opaque, and nobody means a wholly invisible material.
                "tr" if line.scalar()? < 1.0 => surface.color[3] = 1.0 - line.scalar()?,
                "map_kd" => diffuse = Some(Map::parse(line, undrawn)),
                "map_ke" => glow = Some(Map::parse(line, undrawn)),
                "map_d" => dissolve = Some(Map::parse(line, undrawn)),
                "map_ka" => ambient = Some(Map::parse(line, &mut Undrawn::default())),
                "map_ns" if statements.is_from_blender => _ = physical.read("map_pr", line, undrawn)?,
                "map_refl" | "refl" if statements.is_from_blender => _ = physical.read("map_pm", line, undrawn)?,
                // Exporters write these whether or not they are used.
                "tr" | "ka" | "ni" | "illum" | "sharpness" | "map_aat" => {}
                "tf" if is_all(1.0) || is_all(0.0) => {}
                keyword if physical.read(keyword, line, undrawn)? => {}
                _ => undrawn.add(&line.quoted_keyword()),
            }
        }
        // Exporters also write a map's keyword alone, where there is no map.
        let [diffuse, glow, dissolve, ambient] =
            [diffuse, glow, dissolve, ambient].map(|map| map.filter(|map| !map.name.is_empty()));
        if ambient.is_some_and(|ambient| diffuse.as_ref().is_none_or(|diffuse| diffuse.name != ambient.name)) {
            undrawn.add("`map_Ka`");
        }
        if let Some(map) = &diffuse {
            surface.texture = Some(map.texture(images.adjusted(map, None, report)?.to_srgb()));
            whiten(&mut surface.color[..3]);
        }
        if let Some(map) = &glow {
            surface.glow = Some(map.texture(images.adjusted(map, None, report)?.to_srgb()));
            whiten(&mut surface.emissive);
        }
        if let Some(map) = &dissolve {
            whiten(&mut surface.color[3..]);
            add_dissolve(&mut surface, map, diffuse.as_ref(), images, report)?;
        }
        if surface.color[3] < 1.0 {
            surface.alpha = Alpha::Blend;
        }
        let transforms = [diffuse, glow].map(|map| map.as_ref().map_or(Affine2::IDENTITY, Map::transform));
        surface.pbr = physical.pbr(&surface, transforms[0].inverse(), images, report)?.map(Into::into);
        Ok(Self { surface, transforms })
    }

    /// Bakes the maps' scales and offsets into the coordinates that they are read with, and adds tangents if needed.
    pub fn finish(&self, mut mesh: MeshBuilder) -> Mesh {
        if self.transforms != [Affine2::IDENTITY; 2] {
            for vertex in &mut mesh.vertices {
                let uv = Vec2::from(vertex.uv);
                [vertex.uv, vertex.uv1] = self.transforms.map(|transform| transform.transform_point2(uv).into());
            }
        }
        let mut mesh = Mesh::from(mesh);
        if let Some((pbr, uvs)) = self.surface.pbr.as_ref().filter(|pbr| pbr.needs_tangents()).zip(mesh.uvs.as_ref()) {
            let transform = pbr.maps.get(&Slot::Normal).map_or(Affine2::IDENTITY, |map| map.transform);
            mesh.add_tangents(&Vec::from_iter(uvs.iter().map(|&uv| transform.transform_point2(uv.into()).to_array())));
        }
        mesh
    }
}

/// Exporters write zero, or nothing, for a factor that a map replaces.
fn whiten(factor: &mut [f32]) {
    if factor.iter().all(|&channel| channel == 0.0) {
        factor.fill(1.0);
    }
}

/// The specification takes `map_d`'s luminance. Exporters mean its alpha if it has any, or if it is also `map_Kd`.
fn add_dissolve(
    surface: &mut Surface,
    map: &Map,
    diffuse: Option<&Map>,
    images: &mut Images,
    report: &mut Report,
) -> Result<()> {
    let path = images.locate(map);
    let twin = diffuse.filter(|diffuse| images.locate(diffuse) == path);
    let is_alpha = twin.is_some() || images.read(&path, report)?.to_rgba8().pixels().any(|texel| texel[3] < 255);
    let channel = map.channel.unwrap_or(if is_alpha { Channel::ALPHA } else { Channel::Luminance });
    let image = images.adjusted(map, Some(channel), report)?;
    surface.alpha = Alpha::for_map(&image.to_rgba8(), 3);
    let is_in_texture = channel == Channel::ALPHA
        && map.base_gain == [0.0, 1.0]
        && twin.is_some_and(|twin| (twin.transform(), twin.clamp) == (map.transform(), map.clamp));
    if !is_in_texture {
        let to_mesh = diffuse.map_or(Affine2::IDENTITY, |diffuse| diffuse.transform().inverse());
        let transform = Some(map.transform() * to_mesh).filter(Affine2::is_finite).unwrap_or_default();
        surface.opacity = Some((map.texture(image), transform));
    }
    Ok(())
}
