//! The macros and uniforms that a scene's settings give every effect.

use glam::{Vec2, Vec3, Vec4};

use super::fields::{APERTURES, SHUTTERS, STANDARD_EXPOSURE};
use super::lights;
use super::settings::{Reading, State};
use crate::formats::cocos::engine::macros;
use crate::formats::cocos::switches::Defines;
use crate::formats::cocos::uniforms::vectors;
use crate::params::Values;

pub fn exposure(camera: Reading) -> f32 {
    // Each label ends in its number.
    let number = |labels: &[&str], field| labels.get(camera.whole(field) as usize)?[2..].parse::<f32>().ok();
    let (stop, speed) = (number(APERTURES, "aperture").unwrap_or(16.0), number(SHUTTERS, "shutter").unwrap_or(125.0));
    camera.number("iso").exp2() / (1.2 * stop * stop * speed)
}

impl State<'_> {
    pub fn has_shadow_maps(self) -> bool {
        self.global("shadows").flag("enabled") && self.global("shadows").whole("type") == 1
    }

    pub fn has_planar_shadows(self) -> bool {
        self.global("shadows").flag("enabled") && !self.has_shadow_maps()
    }

    /// All but those of image-based light.
    pub fn macros(self) -> Defines {
        let (fog, sun) = (self.global("fog"), self.sun().filter(|sun| sun.flag("shadow_enabled")));
        let is_cascaded = |sun: Reading| !sun.flag("shadow_fixed_area") && sun.whole("csm_level") > 1;
        let blends = |sun: Reading| is_cascaded(sun) && sun.flag("csm_layers_transition");
        macros(&[
            ("CC_USE_HDR", self.is_hdr().into()),
            ("CC_TONE_MAPPING_TYPE", self.global("post").whole("tone_mapping")),
            ("CC_USE_FOG", if fog.flag("enabled") { fog.whole("type") } else { 4 }),
            ("CC_USE_ACCURATE_FOG", fog.whole("accurate")),
            ("CC_SHADOW_TYPE", if self.has_shadow_maps() { 2 } else { self.has_planar_shadows().into() }),
            ("CC_DIR_LIGHT_SHADOW_TYPE", sun.map_or(0, |sun| 1 + u32::from(is_cascaded(sun)))),
            ("CC_DIR_SHADOW_PCF_TYPE", sun.map_or(0, |sun| sun.whole("shadow_pcf"))),
            ("CC_CASCADED_LAYERS_TRANSITION", sun.is_some_and(blends).into()),
        ])
    }

    /// What `camera` draws with, under a sky that has `sky_levels` mipmaps. Shadow maps add to these.
    pub fn uniforms(self, camera: Reading, sky_levels: u32) -> Values {
        let [ambient, skybox, fog, shadows] = ["ambient", "skybox", "fog", "shadows"].map(|name| self.global(name));
        let (exposure, fog_color) = (exposure(camera), fog.vector("color").truncate().powf(2.0));
        let (direction, color) = self.sun().map_or((Vec4::Z, Vec4::ZERO), |sun| {
            let direction = sun.placement().transform_vector3(Vec3::NEG_Z);
            let is_shadowed = sun.flag("shadow_enabled") && self.has_shadow_maps();
            (direction.extend(is_shadowed.into()), lights::color(sun).extend(sun.exposed("illuminance", exposure)))
        });
        let turn = Vec2::from_angle(skybox.number("rotation_angle").to_radians());
        let fog_numbers = |fields: [&str; 3]| Vec3::from(fields.map(|field| fog.number(field))).extend(0.0);
        let plane = shadows.vector("plane_direction").truncate().normalize_or_zero();
        vectors([
            ("cc_exposure", Vec4::new(exposure, exposure.recip(), self.is_hdr().into(), STANDARD_EXPOSURE.recip())),
            ("cc_mainLitDir", direction),
            ("cc_mainLitColor", color),
            ("cc_ambientSky", ambient.in_use("sky_color").extend(ambient.exposed("sky_illum", exposure))),
            ("cc_ambientGround", ambient.in_use("ground_albedo").extend(sky_levels as f32)),
            ("cc_surfaceTransform", Vec4::new(0.0, 100.0, turn.x, turn.y)),
            // The engine repeats blue in place of alpha.
            ("cc_fogColor", fog_color.extend(fog_color.z)),
            ("cc_fogBase", fog_numbers(["start", "end", "density"])),
            ("cc_fogAdd", fog_numbers(["top", "range", "atten"])),
            ("cc_shadowColor", shadows.vector("color")),
            ("cc_planarNDInfo", plane.extend(-shadows.number("plane_height"))),
            ("cc_shadowWHPBInfo", Vec4::W * if self.has_planar_shadows() { shadows.number("plane_bias") } else { 0.0 }),
        ])
    }
}
