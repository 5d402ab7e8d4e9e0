//! Shadow maps, fitted and described to effects as the engine does.

use glam::camera::rh;
use glam::{Mat4, Quat, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4, uvec2, vec3};

use super::settings::Reading;
use crate::formats::cocos::uniforms::vectors;
use crate::params::{Value, Values};
use crate::scene::input::SIGNED_DEPTH;
use crate::scene::{Bounds, Camera, StepCamera, Tile};

/// Each names a target, and the texture that reads it.
pub const SUN_MAP: &str = "cc_shadowMap";
pub const SPOT_MAP: &str = "cc_spotShadowMap";

/// Where the first cascade begins, and each light camera's depth.
const NEAR: f32 = 0.1;
const MAX_FAR: f32 = 2000.0;

/// A light's view of the casters.
#[derive(Clone, Copy, Debug)]
pub struct LightCamera {
    camera: StepCamera,
    near_far: Vec2,
}

impl LightCamera {
    fn orthographic(placement: Mat4, half: Vec2, near: f32, far: f32) -> Self {
        let projection = rh::proj::directx::orthographic(-half.x, half.x, -half.y, half.y, near, far);
        Self { camera: StepCamera::new(placement.inverse(), projection), near_far: Vec2::new(near, far) }
    }

    pub fn spot(placement: Mat4, degrees: f32, range: f32) -> Self {
        let projection =
            rh::proj::directx::perspective(degrees.clamp(0.01, 179.9).to_radians(), 1.0, 0.001, range.max(0.002));
        Self { camera: StepCamera::new(placement.inverse(), projection), near_far: Vec2::new(0.01, range) }
    }

    /// With clip depths from 0 to 1.
    pub fn view_projection(self) -> Mat4 {
        self.camera.view_projection()
    }

    pub fn sees(self, bounds: Bounds) -> bool {
        bounds.visible(self.view_projection())
    }

    /// Whether an orthographic one sees all of `bounds`.
    pub fn holds(self, bounds: Bounds) -> bool {
        let Bounds { min, max } = bounds.transformed(SIGNED_DEPTH * self.view_projection());
        min.min_element() >= -1.0 && max.max_element() <= 1.0
    }

    /// The numbers of its projection that effects undo it with: those for depth, their inverse, and those for X and Y.
    fn projection_info(self) -> [Vec4; 3] {
        let projection = SIGNED_DEPTH * self.camera.projection;
        let depth = |it: Mat4| Vec4::new(it.z_axis.z, it.w_axis.z, it.z_axis.w, it.w_axis.w);
        let (x, y) = (projection.x_axis.x, projection.y_axis.y);
        [depth(projection), depth(projection.inverse()), Vec4::new(x, y, x.recip(), y.recip())]
    }
}

/// One light's map.
#[derive(Clone, Debug)]
pub struct ShadowMap {
    pub side: u32,
    /// Several are cascades, in the quarters of the map.
    pub cameras: Vec<LightCamera>,
    /// Whether a caster that one cascade holds is left out of the later ones.
    pub removes_duplicates: bool,
    /// The distances from the camera between which each cascade lies.
    splits: Vec<Vec2>,
    is_spot: bool,
    /// PCF, bias, normal bias, saturation and the range of transitions.
    filter: [f32; 5],
}

impl ShadowMap {
    fn of(light: Reading, side: u32, cameras: Vec<LightCamera>) -> Self {
        let filter = ["shadow_pcf", "shadow_bias", "shadow_normal_bias", "shadow_saturation", "csm_transition_range"];
        let filter = filter.map(|field| light.number(field));
        Self { side, cameras, removes_duplicates: false, splits: Vec::new(), is_spot: false, filter }
    }

    pub fn of_spot(light: Reading, side: u32, cone: LightCamera) -> Self {
        Self { is_spot: true, ..Self::of(light, side, vec![cone]) }
    }

    /// A soft map of all within `bounds`, for light that comes from `direction`.
    pub fn around(bounds: Bounds, direction: Vec3, side: u32, saturation: f32) -> Self {
        let radius = Some(0.51 * bounds.size().length()).filter(|radius| radius.is_normal()).unwrap_or(1.0);
        let facing = Camera::new(direction, Vec3::ZERO, 0.0).view().inverse();
        let placement = Mat4 { w_axis: bounds.center().extend(1.0), ..facing };
        let cameras = vec![LightCamera::orthographic(placement, Vec2::splat(radius), -radius, radius)];
        let filter = [2.0, 0.01 * radius, 0.0, saturation, 0.0];
        Self { side, cameras, removes_duplicates: false, splits: Vec::new(), is_spot: false, filter }
    }

    /// The sun's, for a camera with `view`. `slopes` are the tangents of half its fields of view.
    pub fn of_sun(sun: Reading, side: u32, view: Mat4, slopes: Vec2) -> Self {
        let reach = |field| sun.number(field).min(MAX_FAR);
        if sun.flag("shadow_fixed_area") {
            let half = Vec2::splat(sun.number("shadow_ortho_size"));
            let camera =
                LightCamera::orthographic(sun.placement(), half, sun.number("shadow_near"), reach("shadow_far"));
            return Self::of(sun, side, vec![camera]);
        }
        let (count, far, mode) =
            (sun.whole("csm_level").clamp(1, 4), reach("shadow_distance"), sun.whole("csm_optimization_mode"));
        let split = |index: u32| {
            let (share, lambda) = (index as f32 / count as f32, sun.number("csm_layer_lambda"));
            lambda * NEAR * (far / NEAR).powf(share) + (1.0 - lambda) * (NEAR + (far - NEAR) * share)
        };
        let splits: Vec<_> =
            (1..=count).map(|it| Vec2::new(split(it - 1), if it < count { 1.005 * split(it) } else { far })).collect();
        // The engine takes the light's rotation in its parent here, and not in the world.
        let fit = Fit {
            rotation: sun.local_rotation(),
            texels: if count > 1 { side / 2 } else { side } as f32,
            behind: reach("shadow_invisible_occlusion_range"),
        };
        let to_light = Mat4::from_quat(fit.rotation.inverse()) * view.inverse();
        let slice = |split: Vec2| {
            let corner = |index: usize| {
                let side = Vec2::new([1.0, -1.0][index & 1], [1.0, -1.0][index >> 1 & 1]);
                to_light.transform_point3((side * slopes).extend(-1.0) * split[index >> 2])
            };
            (Bounds::around((0..8).map(corner)), corner(0).distance(corner(7)))
        };
        let (last, _) = slice(splits[splits.len() - 1]);
        let removes_duplicates = mode == 1;
        let camera = |(index, &split): (usize, &Vec2)| {
            let (bounds, diagonal) = slice(split);
            let (center, mut half) = (bounds.center(), bounds.size() / 2.0);
            if removes_duplicates && index + 1 < splits.len() {
                half.z = center.z.max((center.z - last.center().z).abs() + last.size().z / 2.0);
            }
            fit.camera(center, if mode == 2 { half } else { vec3(diagonal / 2.0, diagonal / 2.0, half.z) })
        };
        let cameras = splits.iter().enumerate().map(camera).collect();
        Self { removes_duplicates, splits, ..Self::of(sun, side, cameras) }
    }

    /// The part of the map that a camera draws. Rows count as OpenGL's do, since effects read them so.
    pub fn tile(&self, index: usize) -> Tile {
        if self.cameras.len() == 1 {
            return Tile { origin: UVec2::ZERO, size: UVec2::splat(self.side) };
        }
        Tile {
            origin: uvec2(index as u32 % 2, 1 - index as u32 / 2) * (self.side / 2),
            size: UVec2::splat(self.side / 2),
        }
    }

    /// Scale and offset from a camera's clip space to the map's.
    fn atlas(&self, index: usize) -> Vec4 {
        let Tile { origin, size } = self.tile(index);
        let offset = (2 * origin + size).as_vec2() / self.side as f32 - 1.0;
        (size.as_vec2() / self.side as f32).extend(offset.x).extend(offset.y)
    }

    /// What one camera's uniforms are, with `clip` after its projection.
    fn describe(&self, index: usize, clip: Mat4) -> Values {
        let (light, [pcf, bias, normal_bias, saturation, _]) = (self.cameras[index], self.filter);
        let ([depth, inverse, scale], side) = (light.projection_info(), self.side as f32);
        let (kind, lit) = if self.is_spot { (2.0, 0.0) } else { (0.0, 1.0 - saturation) };
        let mut values = vectors([
            ("cc_shadowProjDepthInfo", depth),
            ("cc_shadowInvProjDepthInfo", inverse),
            ("cc_shadowProjInfo", scale),
            ("cc_shadowNFLSInfo", light.near_far.extend(0.0).extend(lit)),
            ("cc_shadowWHPBInfo", Vec4::new(side, side, pcf, bias)),
            ("cc_shadowLPNNInfo", Vec4::new(kind, 1.0, normal_bias, self.splits.len() as f32)),
        ]);
        let matrices = [
            ("cc_matLightView", light.camera.view),
            ("cc_matLightViewProj", clip * SIGNED_DEPTH * light.view_projection()),
        ];
        values.extend(matrices.map(|(name, matrix)| (name.to_owned(), matrix.to_cols_array().into())));
        values
    }

    /// The uniforms that draw casters into a camera's [tile](Self::tile), upside down.
    pub fn for_casters(&self, index: usize) -> Values {
        let place = StepCamera::new(Mat4::IDENTITY, Mat4::IDENTITY).cropped(self.atlas(index)).projection;
        self.describe(index, Mat4::from_scale(vec3(1.0, -1.0, 1.0)) * place)
    }

    pub fn for_receivers(&self) -> Values {
        let mut values = self.describe(0, Mat4::IDENTITY);
        if self.cameras.len() == 1 {
            return values;
        }
        values.insert("cc_csmSplitsInfo".into(), self.filter[4].into());
        let margin = 2.0 * self.filter[0] / self.side as f32;
        for (index, (light, split)) in self.cameras.iter().zip(&self.splits).enumerate() {
            let ([depth, _, scale], row) = (light.projection_info(), |row, w| light.camera.view.row(row).with_w(w));
            let arrays = [
                ("cc_csmViewDir0", row(0, margin)),
                ("cc_csmViewDir1", row(1, split.x)),
                ("cc_csmViewDir2", row(2, split.y)),
                ("cc_csmAtlas", self.atlas(index)),
                ("cc_csmProjDepthInfo", depth),
                ("cc_csmProjInfo", scale),
            ];
            let columns =
                [0, 1, 2, 3].map(|at| ("cc_matCSMViewProj", (SIGNED_DEPTH * light.view_projection()).col(at)));
            for (name, element) in arrays.into_iter().chain(columns) {
                if let Value::Floats(array) = values.entry(name.into()).or_insert(Value::Floats(Vec::new())) {
                    array.extend(element.to_array());
                }
            }
        }
        values
    }
}

/// What the cameras of all cascades share.
struct Fit {
    rotation: Quat,
    texels: f32,
    /// How far they stand back, for casters outside the view.
    behind: f32,
}

impl Fit {
    /// For a box in the light's axes. It moves by whole texels, so that edges do not shimmer.
    fn camera(&self, center: Vec3, half: Vec3) -> LightCamera {
        let texel = 2.0 * half.xy() / self.texels;
        let eye = ((center.xy() / texel).trunc() * texel).extend(center.z + half.z + self.behind);
        let placement = Mat4::from_rotation_translation(self.rotation, self.rotation * eye);
        LightCamera::orthographic(placement, half.xy(), NEAR, 2.0 * half.z + self.behind)
    }
}
