//! A building's materials choose their effects, blend modes and light as the game does.

use super::super::file::wmo::{Group, Root, Zone};
use super::super::surface;
use super::super::textures::Textures;
use super::super::wfx::{Blend, Light, WowMaterial};
use super::{OUTDOORS, rgb};
use crate::asset::Surface;
use crate::diag::{Diagnostic, Report, Result};
use crate::scene::TextureSource;

/// Flags of the root.
const UNIFIED: u16 = 0x2;
const COLORS_ARE_FINAL: u16 = 0x8;

/// Flags of a material.
const UNLIT: u32 = 0x1;
const UNFOGGED: u32 = 0x2;
const TWO_SIDED: u32 = 0x4;
const NIGHT_GLOW: u32 = 0x10;
const WINDOW: u32 = 0x20;
const CLAMPS: [u32; 2] = [0x40, 0x80];

/// Shader numbers.
const DIFFUSE: u32 = 0;
const OPAQUE: u32 = 4;
const WITH_SECOND_TEXTURE: [u32; 3] = [3, 5, 6];

/// In a unified building, an outdoor group's batches are lit as exterior ones even if it `counted` them as interior.
pub fn zone(root: &Root, group: &Group, counted: Zone) -> Zone {
    let is_outdoors = root.flags & UNIFIED != 0 && group.flags & OUTDOORS != 0;
    if is_outdoors && counted == Zone::Interior { Zone::Exterior } else { counted }
}

/// The vertex colours as the game loads them: at half brightness, which the effects double.
pub fn colors(root: &Root, group: &Group) -> Vec<[u8; 4]> {
    if group.colors[0].is_empty() {
        let grey = if root.flags & UNIFIED == 0 { 127 } else { 0 };
        return vec![[grey, grey, grey, 255]; group.positions.len()];
    }
    let transitions = group.batches.iter().filter(|batch| batch.zone == Zone::Transition);
    let last_transition = transitions.map(|batch| batch.last_vertex).max();
    let adjusted = group.colors[0].iter().enumerate().map(|(index, &[red, green, blue, alpha])| {
        let boosted =
            |level: u8| ((u32::from(level) + ((u32::from(level) * u32::from(alpha)) >> 6)) >> 1).min(255) as u8;
        match (root.flags & COLORS_ARE_FINAL, Some(index) <= last_transition) {
            (0, true) => [red / 2, green / 2, blue / 2, alpha],
            (0, false) => [boosted(red), boosted(green), boosted(blue), 255],
            _ => [red, green, blue, alpha],
        }
    });
    adjusted.collect()
}

pub fn material(
    root: &Root,
    (index, zone, has_colors): (usize, Zone, bool),
    textures: &mut Textures,
    report: &mut Report,
) -> Result<Surface> {
    let (material, unified, model) = (&root.materials[index], root.flags & UNIFIED != 0, &textures.model.clone());
    let has = |flag: u32| material.flags & flag != 0;
    let mut texture = |slot: usize, clamped| {
        let name = Some(&material.textures[slot]).filter(|name| !name.is_empty());
        name.map(|name| textures.texture(name, clamped, report)).transpose()
    };
    let first = texture(0, CLAMPS.map(has))?;
    let second = if WITH_SECOND_TEXTURE.contains(&material.shader) { texture(1, [false; 2])? } else { None };
    let mut warn =
        |message: String| report.warn(Diagnostic::error(format!("material {index} {message}")).in_file(model));

    let blend = Blend::numbered(material.blend).unwrap_or_else(|| {
        warn(format!("has the unknown blend mode {}, and is drawn as Opaque", material.blend));
        Blend::Opaque
    });
    let has_alpha = || match first.as_ref().map(|texture| &texture.source) {
        Some(TextureSource::Image(image)) => image.to_rgba8().pixels().any(|pixel| pixel[3] < 255),
        _ => false,
    };
    let shader =
        if material.shader == DIFFUSE && blend == Blend::Opaque && !has_alpha() { OPAQUE } else { material.shader };
    let effect = WowMaterial::map_object(shader, unified).or_else(|| {
        warn(format!("has shader {shader}, which this building's effects lack, and is drawn as Diffuse"));
        WowMaterial::map_object(DIFFUSE, unified)
    });

    let indoor = if unified { Light::Ambient(rgb(root.ambient).into()) } else { Light::None };
    let outdoor = match unified {
        _ if has(UNLIT) && (unified || !has_colors) => Light::None,
        false if has(WINDOW) => Light::Window,
        _ => Light::Sun,
    };
    let game = WowMaterial {
        effect,
        draws: match zone {
            Zone::Transition => vec![(Blend::SrcAlphaOpaque, outdoor), (Blend::InvSrcAlphaAdd, indoor)],
            Zone::Interior => vec![(blend, if unified && has(WINDOW) { Light::Window } else { indoor })],
            Zone::Exterior => vec![(blend, outdoor)],
        },
        fogged: !has(UNFOGGED),
        is_building: true,
        glow: if has(NIGHT_GLOW) { (0.5 * rgb(material.glow)).into() } else { [0.0; 3] },
        second_texture: second,
        ..WowMaterial::new(blend, outdoor)
    };
    Ok(surface(format!("material {index}, {zone:?}").to_lowercase(), game, first, has(TWO_SIDED)))
}
