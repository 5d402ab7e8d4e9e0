//! Each layer against the formulas of the glTF specification and of its extensions.

use std::f32::consts::PI;

use glam::{FloatExt, Quat};

use super::*;

const COLOR: Vec3 = vec3(0.6, 0.3, 0.1);

/// The directions to a light and to the eye, on a surface whose normal is +Z.
#[derive(Clone, Copy)]
pub struct Angles {
    pub l: Vec3,
    pub v: Vec3,
}

impl Angles {
    fn h(self) -> Vec3 {
        (self.l + self.v).normalize()
    }

    fn fresnel(self, f0: Vec3) -> Vec3 {
        f0 + (1.0 - f0) * (1.0 - self.v.dot(self.h())).powi(5)
    }

    fn ggx(self, roughness: f32) -> f32 {
        let a2 = roughness.powi(4);
        let masking = |a: f32, b: f32| a * (b * b * (1.0 - a2) + a2).sqrt();
        let visibility = 0.5 / (masking(self.l.z, self.v.z) + masking(self.v.z, self.l.z));
        visibility * a2 / (PI * (self.h().z.powi(2) * (a2 - 1.0) + 1.0).powi(2))
    }

    fn dielectric(self, color: Vec3, roughness: f32, f0: Vec3, weight: f32) -> Vec3 {
        let fresnel = weight * self.fresnel(f0);
        (1.0 - fresnel) * color / PI + fresnel * self.ggx(roughness)
    }

    pub fn brdf(self, color: Vec3, metallic: f32, roughness: f32) -> Vec3 {
        self.dielectric(color, roughness, Vec3::splat(0.04), 1.0)
            .lerp(self.fresnel(color) * self.ggx(roughness), metallic)
    }
}

/// Holds a wall of `material` under a directional light against `brdf`: in the highlight, beside it, and at a grazing angle.
#[track_caller]
fn check(material: Json, tolerance: f32, brdf: impl Fn(Angles) -> Vec3) {
    let folder = lab();
    let pairs =
        [([0.5, 0.1, 1.0], [-0.4, 0.0, 1.0]), ([0.2, 0.9, 1.0], [0.5, -0.1, 1.0]), ([-1.0, 1.5, 1.0], [2.0, 1.0, 1.0])];
    for (l, v) in pairs {
        let angles = Angles { l: Vec3::from(l).normalize(), v: Vec3::from(v).normalize() };
        // As bright as stays well within the picture's range.
        let expected = brdf(angles) * angles.l.z;
        let intensity = 0.6 / expected.max_element();
        let gltf =
            with_light(wall_of(material.clone()), json!({"type": "directional", "intensity": intensity}), angles.l);
        let found = middle(&shoot(&folder, &gltf, "@black.hdr", 5.0 * angles.v));
        assert_near(found, stored(intensity * expected), tolerance, &format!("{material} from {l:?} to {v:?}"));
    }
}

#[test]
fn metallic_roughness() {
    for (metallic, roughness) in [(0.0, 0.3), (1.0, 0.5), (0.4, 1.0)] {
        check(material(COLOR, metallic, roughness, json!({})), 1.0, |at| at.brdf(COLOR, metallic, roughness));
    }
}

#[test]
fn ior_and_specular() {
    check(material(COLOR, 0.0, 0.4, json!({"ior": {"ior": 2.5}})), 1.0, |at| {
        at.dielectric(COLOR, 0.4, Vec3::splat((1.5_f32 / 3.5).powi(2)), 1.0)
    });
    let specular = json!({"specular": {"specularFactor": 0.6, "specularColorFactor": [0.5, 4, 30]}});
    check(material(COLOR, 0.0, 0.4, specular), 1.0, |at| at.dielectric(COLOR, 0.4, vec3(0.02, 0.16, 1.0), 0.6));
}

#[test]
fn specular_glossiness() {
    let older =
        json!({"diffuseFactor": [0.1, 0.2, 0.5, 1], "specularFactor": [0.5, 0.2, 0.1], "glossinessFactor": 0.55});
    check(material(COLOR, 1.0, 1.0, json!({"pbrSpecularGlossiness": older})), 1.0, |at| {
        at.dielectric(vec3(0.1, 0.2, 0.5), 0.45, vec3(0.5, 0.2, 0.1), 1.0)
    });
}

#[test]
fn clearcoat() {
    let coat = json!({"clearcoat": {"clearcoatFactor": 0.8, "clearcoatRoughnessFactor": 0.3}});
    check(material(COLOR, 0.0, 0.9, coat), 1.0, |at| {
        at.brdf(COLOR, 0.0, 0.9).lerp(Vec3::splat(at.ggx(0.3)), 0.8 * (0.04 + 0.96 * (1.0 - at.v.z).powi(5)))
    });
}

fn charlie(at: Angles, alpha: f32) -> f32 {
    let between = |a: f32, b: f32| a.lerp(b, (1.0 - alpha).powi(2));
    let fit = |x: f32| {
        between(21.5473, 25.3245) / (1.0 + between(3.82987, 3.32435) * x.powf(between(0.19823, 0.16801)))
            + between(-1.9776, -1.27393) * x
            + between(-4.32054, -4.85967)
    };
    let lambda = |x: f32| if x < 0.5 { fit(x).exp() } else { (2.0 * fit(0.5) - fit(1.0 - x)).exp() };
    let distribution = (2.0 + 1.0 / alpha) * (1.0 - at.h().z.powi(2)).max(0.0).powf(0.5 / alpha) / (2.0 * PI);
    distribution * ((1.0 + lambda(at.v.z) + lambda(at.l.z)) * 4.0 * at.v.z * at.l.z).recip().min(1.0)
}

#[test]
fn sheen() {
    let (tint, alpha) = (vec3(0.2, 0.5, 0.9), 0.36);
    let albedo = |v: Vec3| {
        let light = |index: u32| {
            let z = ((index / 100) as f32 + 0.5) / 100.0;
            (Vec2::from_angle((index % 100) as f32 * PI / 50.0) * (1.0 - z * z).sqrt()).extend(z)
        };
        (0..10_000).map(light).map(|l| charlie(Angles { l, v }, alpha) * l.z).sum::<f32>() * 2.0 * PI / 1e4
    };
    let sheen = json!({"sheen": {"sheenColorFactor": tint.to_array(), "sheenRoughnessFactor": 0.6}});
    check(material(COLOR, 0.0, 0.9, sheen), 1.5, |at| {
        tint * charlie(at, alpha) + at.brdf(COLOR, 0.0, 0.9) * (1.0 - 0.9 * albedo(at.v).max(albedo(at.l)))
    });
}

#[test]
fn anisotropy() {
    let grain = json!({"anisotropy": {"anisotropyStrength": 0.7, "anisotropyRotation": 0.5}});
    check(material(COLOR, 1.0, 0.4, grain), 1.0, |at| {
        let [l, v, h] = [at.l, at.v, at.h()].map(|it| Quat::from_rotation_z(-0.5) * it);
        let alphas = vec3(0.16.lerp(1.0, 0.49), 0.16, 1.0);
        let distribution = (PI * alphas.x * alphas.y * (h / alphas).length_squared().powi(2)).recip();
        at.fresnel(COLOR) * distribution * (0.5 / (l.z * (alphas * v).length() + v.z * (alphas * l).length())).min(1.0)
    });
}

/// The Fresnel term of a film of index 1.3, in the form of the extension's text.
fn thin_film(thickness: f32, f0: Vec3, cosine: f32) -> Vec3 {
    let (ior, schlick) = (1.3_f32, |f0: f32, cosine: f32| f0 + (1.0 - f0) * (1.0 - cosine).powi(5));
    let inside = (1.0 - (1.0 - cosine * cosine) / (ior * ior)).sqrt();
    let r12 = schlick(((ior - 1.0) / (ior + 1.0)).powi(2), cosine);
    let base = f0.map(|f0| (1.0 + f0.sqrt()) / (1.0 - f0.sqrt()));
    let r23 = base.map(|base| schlick(((base - ior) / (base + ior)).powi(2), inside));
    let (phi, path) = (base.map(|base| if base < ior { 2.0 * PI } else { PI }), 2.0 * ior * thickness * inside);
    let sensitivity = |path: f32, shift: Vec3| {
        let phase = 2.0 * PI * path * 1e-9;
        let lobe = |value: f32, at: f32, variance: f32, shift: f32| {
            value * (2.0 * PI * variance).sqrt() * (at * phase + shift).cos() * (-phase * phase * variance).exp()
        };
        let x = lobe(5.4856e-13, 1.681e6, 4.3278e9, shift.x) + lobe(9.747e-14, 2.2399e6, 4.5282e9, shift.x);
        let xyz = vec3(x, lobe(4.4201e-13, 1.7953e6, 9.3046e9, shift.y), lobe(5.2481e-13, 2.2084e6, 6.6121e9, shift.z));
        let rows = [vec3(3.2405, -1.5371, -0.4985), vec3(-0.9693, 1.876, 0.0416), vec3(0.0556, -0.204, 1.0572)];
        Vec3::from(rows.map(|row| row.dot(xyz) / 1.0685e-7))
    };
    let rs = (1.0 - r12).powi(2) * r23 / (1.0 - r12 * r23);
    let order = |m: f32| (rs - (1.0 - r12)) * (r12 * r23).powf(m / 2.0) * 2.0 * sensitivity(m * path, m * phi);
    (r12 + rs + order(1.0) + order(2.0)).max(Vec3::ZERO)
}

#[test]
fn iridescence() {
    let film = json!({"iridescence": {"iridescenceFactor": 0.9, "iridescenceThicknessMaximum": 320}});
    check(material(COLOR, 1.0, 0.5, film.clone()), 1.0, |at| {
        at.brdf(COLOR, 1.0, 0.5).lerp(thin_film(320.0, COLOR, at.v.z) * at.ggx(0.5), 0.9)
    });
    check(material(0.02 * COLOR, 0.0, 0.5, film), 1.0, |at| {
        let fresnel = thin_film(320.0, Vec3::splat(0.04), at.v.z);
        let filmed = (1.0 - fresnel.max_element()) * 0.02 * COLOR / PI + fresnel * at.ggx(0.5);
        at.brdf(0.02 * COLOR, 0.0, 0.5).lerp(filmed, 0.9)
    });
}

#[test]
fn emissive_strength() {
    let mut lamp = material(COLOR, 0.0, 1.0, json!({"emissive_strength": {"emissiveStrength": 8}}));
    lamp["emissiveFactor"] = json!([0.5, 0.2, 0.05]);
    let found = middle(&shoot(&lab(), &wall_of(lamp), "@black.hdr --set panorama.exposure=-3", 5.0 * Vec3::Z));
    assert_near(found, stored(vec3(0.5, 0.2, 0.05)), 1.0, "8 times as bright, and 3 stops down");
}

/// A pane of `glass` at the origin, and 1 behind it a wall that is white for x < `edge`.
fn behind(glass: Json, edge: f32) -> Json {
    let mut gltf = wall_of(glass);
    gltf["materials"].as_array_mut().unwrap().push(material(Vec3::splat(0.8), 0.0, 1.0, json!({"unlit": {}})));
    let mut wall = gltf["meshes"][0].clone();
    wall["primitives"][0]["material"] = 1.into();
    gltf["meshes"].as_array_mut().unwrap().push(wall);
    add_node(&mut gltf, json!({"mesh": 1, "translation": [edge - 9.0, 0, -1], "scale": [9, 9, 1]}));
    gltf
}

#[test]
fn transmission_and_volume() {
    let (folder, tint) = (lab(), vec3(0.9, 0.6, 0.3));
    let volume = json!({"thicknessFactor": 0.5, "attenuationColor": [0.9, 0.5, 0.2], "attenuationDistance": 0.25});
    let cases = [
        (json!({"transmission": {"transmissionFactor": 0.5}}), 0.5 * tint),
        (json!({"transmission": {"transmissionFactor": 1}, "volume": volume}), tint * vec3(0.81, 0.25, 0.04)),
    ];
    for (extensions, passed) in cases {
        for samples in [1, 4] {
            let gltf = behind(material(tint, 0.0, 0.0, extensions.clone()), 3.0);
            let found = middle(&shoot(&folder, &gltf, &format!("@black.hdr --samples {samples}"), 5.0 * Vec3::Z));
            // The rest is reflected.
            assert_near(found, stored(0.8 * passed * 0.96), 1.5, &extensions.to_string());
        }
    }
}

#[test]
fn a_volume_refracts_by_snell_s_law_and_a_rough_pane_blurs() {
    let folder = lab();
    let through = |roughness: f32, thickness: f32, edge: f32, eye: Vec3| {
        let extensions = json!({"transmission": {"transmissionFactor": 1}, "volume": {"thicknessFactor": thickness}});
        middle(&shoot(
            &folder,
            &behind(material(Vec3::ONE, 0.0, roughness, extensions), edge),
            "@black.hdr --fov 3 --size 129x129",
            eye,
        ))[0]
    };
    // From 30 degrees, a ray bends to a sine of 1/3, and this thickness takes it to the wall.
    let (eye, length) = (vec3(-25.0, 0.0, 43.3), 3.0 / 8_f32.sqrt());
    assert!(
        through(0.0, length, length / 3.0 + 0.05, eye) > 200.0 && through(0.0, length, length / 3.0 - 0.05, eye) < 5.0
    );
    assert!(through(0.0, 0.0, length / 3.0 + 0.05, eye) < 5.0);
    let [sharp, blurred] = [0.0, 0.8].map(|roughness| through(roughness, 0.0, -0.1, 50.0 * Vec3::Z));
    assert!(sharp < 5.0 && (90.0..170.0).contains(&blurred), "{sharp} {blurred}");
}

#[test]
fn point_and_spot_lights_fall_off() {
    let (folder, position) = (lab(), vec3(0.0, 1.2, 1.6));
    let lit = Angles { l: position / 2.0, v: Vec3::Z }.brdf(COLOR, 0.0, 0.7) * 0.8 * vec3(1.0, 0.5, 1.0) * 12.0 / 4.0;
    let cone = ((0.3_f32.cos() - 0.4_f32.cos()) / (0.1_f32.cos() - 0.4_f32.cos())).powi(2);
    let spot = json!({"type": "spot", "spot": {"innerConeAngle": 0.1, "outerConeAngle": 0.4}});
    for (mut light, share) in
        [(json!({"type": "point"}), 1.0), (json!({"type": "point", "range": 2.5}), 1.0 - 0.8_f32.powi(4)), (spot, cone)]
    {
        (light["intensity"], light["color"]) = (12.into(), json!([1, 0.5, 1]));
        let mut gltf = with_light(wall_of(material(COLOR, 0.0, 0.7, json!({}))), light.clone(), position);
        let aside = Quat::from_rotation_arc(Vec3::Z, position / 2.0) * Quat::from_rotation_y(0.3);
        gltf["nodes"][1]["rotation"] = json!(aside.to_array());
        assert_near(
            middle(&shoot(&folder, &gltf, "@black.hdr", 5.0 * Vec3::Z)),
            stored(share * lit),
            1.0,
            &light.to_string(),
        );
    }
}

/// In uniform light, what absorbs nothing cannot be seen.
#[test]
fn a_white_furnace_conserves_energy() {
    let (folder, [grey, ..]) = (lab(), stored(Vec3::splat(0.5)));
    let range = |metallic: f32, roughness: f32, extensions: &Json| {
        let light = format!("@grey.hdr --background {0},{0},{0}", grey / 255.0);
        let image = shoot(
            &folder,
            &ball_of(material(Vec3::ONE, metallic, roughness, extensions.clone())),
            &light,
            vec3(1.0, 2.0, 4.0),
        );
        let levels = || image.pixels().flat_map(|pixel| &pixel.0[..3]).map(|&level| f32::from(level) - grey);
        (levels().fold(0.0, f32::min), levels().fold(0.0, f32::max))
    };
    // Each with the levels that it may lose. The extension dims all that is under a film by its brightest channel.
    let layers = [
        (json!({}), 1.5),
        (json!({"clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.4}}), 1.5),
        (json!({"anisotropy": {"anisotropyStrength": 0.8}}), 1.5),
        (json!({"specular": {"specularFactor": 0.5}, "ior": {"ior": 2}}), 1.5),
        (json!({"sheen": {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.5}}), 1.5),
        (json!({"iridescence": {"iridescenceFactor": 1}}), 17.0),
        (json!({"transmission": {"transmissionFactor": 1}}), 1.5),
    ];
    let mut wrong = Vec::new();
    for (extensions, lost) in layers {
        for (metallic, roughness) in
            [(0.0, 0.0), (0.0, 0.6), (0.0, 1.0), (1.0, 0.0), (1.0, 0.4), (1.0, 1.0), (0.5, 0.7)]
        {
            let (least, most) = range(metallic, roughness, &extensions);
            if least < -lost || most > 1.5 {
                wrong.push(format!("{extensions} {metallic} {roughness}: {least} to {most}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
