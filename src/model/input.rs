//! The values that the renderer supplies to programs.
//!
//! Each front end maps its own uniforms onto these by name, and the renderer writes them where reflection says.
//! No Rust structure mirrors a shader's, so the two cannot drift apart.

use glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec4};

use super::{FogCurve, Light, Lighting};

/// What all objects in one pass share.
#[derive(Clone, Copy, Debug)]
pub struct FrameInputs<'a> {
    pub lighting: &'a Lighting,
    pub view: Mat4,
    pub projection: Mat4,
    pub eye: Vec3,
    pub near_far: Vec2,
    pub time: f32,
    /// The whole picture's size in pixels.
    pub size: Vec2,
    /// Scale and offset from the whole picture's device coordinates to those of the tile being drawn.
    pub crop: Vec4,
    /// The sun in the whole picture's device coordinates.
    pub sun_on_screen: Vec2,
    /// From the world to the shadow map's clip space.
    pub shadow: Mat4,
    /// Metres per unit of view depth, for fog.
    pub fog_scale: f32,
}

/// What differs from object to object.
#[derive(Clone, Copy, Debug)]
pub struct ObjectInputs {
    pub world: Mat4,
    pub light: Light,
    /// How far the object is under cover, from 0 to 1. Only the vehicle ever is.
    pub cover: f32,
    pub fog_strength: f32,
    pub lit: bool,
    pub has_colors: bool,
}

/// Up to 16 numbers: a scalar, a vector or a matrix's columns.
struct Numbers([f32; 16]);

macro_rules! numbers_from {
    ($($kind:ty: $array:expr;)*) => {$(
        impl From<$kind> for Numbers {
            fn from(value: $kind) -> Self {
                let array = $array(value);
                Self(std::array::from_fn(|index| array.get(index).copied().unwrap_or(0.0)))
            }
        }
    )*};
}

numbers_from! {
    f32: |value: f32| [value];
    bool: |value: bool| [f32::from(value)];
    Vec2: |value: Vec2| value.to_array();
    Vec3: |value: Vec3| value.to_array();
    Vec4: |value: Vec4| value.to_array();
    Mat4: |value: Mat4| value.to_cols_array();
}

/// A named value that the renderer supplies.
#[derive(Debug)]
pub struct Input {
    pub name: &'static str,
    pub per_object: bool,
    read: fn(&FrameInputs, &ObjectInputs) -> Numbers,
}

impl Input {
    pub fn named(name: &str) -> Option<&'static Self> {
        INPUTS.iter().find(|input| input.name == name)
    }

    pub fn read(&self, frame: &FrameInputs, object: &ObjectInputs) -> [f32; 16] {
        (self.read)(frame, object).0
    }
}

macro_rules! inputs {
    (|$frame:ident| { $($shared:ident: $from_frame:expr,)* } |$object:ident| { $($own:ident: $from_object:expr,)* } |$a:ident, $b:ident| { $($both:ident: $from_both:expr,)* }) => {&[
        $(Input { name: stringify!($shared), per_object: false, read: |$frame, _| $from_frame.into() },)*
        $(Input { name: stringify!($own), per_object: true, read: |_, $object| $from_object.into() },)*
        $(Input { name: stringify!($both), per_object: true, read: |$a, $b| $from_both.into() },)*
    ]};
}

/// Clouds go once round their texture in this many seconds.
const CLOUD_PERIOD: f32 = 240.0;

/// From clip depths of 0 to 1 to OpenGL's, which start at -1.
const SIGNED_DEPTH: Mat4 = Mat4::from_cols(Vec4::X, Vec4::Y, vec4(0.0, 0.0, 2.0, 0.0), vec4(0.0, 0.0, -1.0, 1.0));

/// To Direct3D's view space, which looks along +z.
const LEFT_HANDED: Mat4 = Mat4::from_diagonal(vec4(1.0, 1.0, -1.0, 1.0));

static INPUTS: &[Input] = inputs! {
    |f| {
        view: f.view,
        view_inverse: f.view.inverse(),
        projection: f.projection,
        projection_inverse: f.projection.inverse(),
        view_projection: f.projection * f.view,
        view_projection_inverse: (f.projection * f.view).inverse(),
        left_view: LEFT_HANDED * f.view,
        left_view_inverse: (LEFT_HANDED * f.view).inverse(),
        left_projection: f.projection * LEFT_HANDED,
        left_projection_inverse: (f.projection * LEFT_HANDED).inverse(),
        camera_position: f.eye,
        near_far: f.near_far,
        time: f.time,
        screen_size: vec4(f.size.x, f.size.y, f.size.x.recip(), f.size.y.recip()),
        crop: f.crop,
        resolution: f.size.extend(1.0),
        tile_corner: (f.size / 2.0 * (Vec2::ONE + vec2(-1.0 - f.crop.z, 1.0 - f.crop.w) / vec2(f.crop.x, f.crop.y))).round(),

        frame: (f.time * 60.0).round(),
        gl_projection: SIGNED_DEPTH * f.projection,
        gl_view_projection: SIGNED_DEPTH * f.projection * f.view,
        linear_fog_color: f.lighting.fog.color.powf(2.0),
        shadow_matrix: f.shadow,
        fog_color: f.lighting.fog.color,
        fog_curve: fog_curve(f),
        opaque_fog_color: f.lighting.fog.color.extend(1.0),
        packed_view_projection: packed_view_projection(f),

        sky_fog: vec2(f.lighting.fog.sky, f32::from(f.lighting.fog.on_horizon) * f.fog_scale.recip()),
        clouds: vec2((f.time / CLOUD_PERIOD).fract(), f.lighting.cloud_top),
        sun_direction: f.lighting.sun.direction,
        sun_on_screen: f.sun_on_screen,
        sun_color: f.lighting.sun.color,
        sun_core_color: f.lighting.sun.core_color,
        sun_size: f.lighting.sun.size,
        sun_copies: f.lighting.sun.copies as f32,
        sun_blur: f.lighting.sun.blur,
        sun_veil: f.lighting.sun.veil,
        moon: f.lighting.sun.moon,
        corona_color: f.lighting.corona.color,
        corona_radii: f.lighting.corona.radii * if f.lighting.corona.of_width { f.size.x / f.size.y } else { 1.0 },
        corona_opacity: f.lighting.corona.opacity,
        bloom_amount: f.lighting.bloom.amount,
        bloom_spread: f.lighting.bloom.spread,
        gain: f.lighting.gain_steps().1,
        stars: f.lighting.stars,
        rain: f.lighting.rain,
    }
    |o| {
        world: o.world,
        world_inverse: o.world.inverse(),
        world_inverse_transpose: inverse_transpose(o.world),
        to_light: o.light.direction,
        from_light: -o.light.direction,
        ambient: o.light.ambient,
        diffuse: o.light.diffuse,
        specular: o.light.specular,
        clamped_diffuse: o.light.diffuse.min(Vec3::ONE),
        irradiance: irradiance(o.light.ambient),
        cover: o.cover,
        fog_strength: o.fog_strength,
        lit: o.lit,
        has_colors: o.has_colors,
        // In linear light, these give the same colour as the plain ones where a surface faces the light, or away.
        linear_ambient: o.light.ambient.powf(2.0),
        linear_diffuse: o.light.diffuse * (o.light.diffuse + 2.0 * o.light.ambient),
    }
    |f, o| {
        fog_range: fog_range(f, o.fog_strength),
        scattering: scattering(f, o),
        object_fog: object_fog(f, o),
        fog_line: fog_line(f, o),
        fog_vector: Vec4::W - (LEFT_HANDED * f.view * o.world).row(2) * fog_line(f, o).x - Vec4::W * fog_line(f, o).y,
        light_position: o.world.w_axis.truncate() + o.light.direction * 10.0 * f.eye.distance(o.world.w_axis.truncate()),
        left_from_light: (LEFT_HANDED * f.view).transform_vector3(-o.light.direction),
        left_world_view: LEFT_HANDED * f.view * o.world,
        left_world_view_inverse: (LEFT_HANDED * f.view * o.world).inverse(),
        world_view_projection_inverse: (f.projection * f.view * o.world).inverse(),
        world_view: f.view * o.world,
        world_view_projection: f.projection * f.view * o.world,
        gl_world_view_projection: SIGNED_DEPTH * f.projection * f.view * o.world,
        normal_matrix: inverse_transpose(f.view * o.world),
    }
};

/// Turns normals. It is scaled to keep their length near 1, and survives a model that is squashed flat.
fn inverse_transpose(world: Mat4) -> Mat4 {
    let [x, y, z] = [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.truncate().as_dvec3());
    let cofactors = glam::DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let largest = cofactors.x_axis.length().max(cofactors.y_axis.length()).max(cofactors.z_axis.length());
    Mat4::from_mat3((cofactors * (x.dot(y.cross(z)).signum() / largest.max(f64::MIN_POSITIVE))).as_mat3())
}

/// With view depth `z`: linear fog is `z * x + y`, and the PS2's depth buffer holds `x / z + y`. `z` is 1 for PS2,
/// and minus the exponent of a curve that has one.
fn fog_curve(frame: &FrameInputs) -> Vec3 {
    match frame.lighting.fog.curve {
        FogCurve::Linear { start, end } => {
            // An end at or before the start is a wall of fog there.
            let (slope, power) = ((end - start).max(1e-3).recip(), frame.lighting.fog.power.unwrap_or(1.0));
            Vec3::new(slope * frame.fog_scale, -start * slope, if power == 1.0 { 0.0 } else { -power })
        }
        FogCurve::Ps2 { distance } => {
            let near = (0.0003 * distance).clamp(0.003, 0.4);
            let scale = 16_773_860.0 / (near.recip() - 1e-4);
            Vec3::new(scale / frame.fog_scale, 1678.0 - scale * 1e-4, 1.0)
        }
    }
}

/// The start and end of the nearest linear fog, for programs that know no other.
fn fog_range(frame: &FrameInputs, strength: f32) -> Vec2 {
    let (start, end) = match frame.lighting.fog.curve {
        FogCurve::Linear { start, end } => (start, end),
        FogCurve::Ps2 { distance } => (0.07 * distance, distance),
    };
    vec2(start, start + (end - start).max(1e-3) / strength.max(1e-12)) / frame.fog_scale
}

/// At view depth `z`, that fog leaves `z * x + y` of a colour, to the power of the third number.
fn fog_line(frame: &FrameInputs, object: &ObjectInputs) -> Vec3 {
    let range = fog_range(frame, object.fog_strength);
    Vec2::new(-1.0, range.y).extend(range.y - range.x) / (range.y - range.x).max(f32::MIN_POSITIVE)
}

/// Burnout Paradise's fog, which is `saturate(distance * x - y) ^ z * w`. It lies on vehicles too.
fn scattering(frame: &FrameInputs, object: &ObjectInputs) -> Vec4 {
    let (range, fog) = (fog_range(frame, 1.0), frame.lighting.fog);
    let slope = (range.y - range.x).max(1e-6).recip();
    vec4(slope, range.x * slope, fog.power.unwrap_or(1.0), if object.lit { fog.strength } else { 0.0 })
}

/// That fog at the object's origin: the colour to add, and the share of the object's own that is left.
fn object_fog(frame: &FrameInputs, object: &ObjectInputs) -> Vec4 {
    let (k, distance) = (scattering(frame, object), frame.eye.distance(object.world.w_axis.truncate()));
    let share = ((distance * k.x - k.y).clamp(0.0, 1.0).powf(k.z) * k.w).clamp(0.0, 1.0);
    (frame.lighting.fog.color * share).extend(1.0 - share)
}

/// Ambient light as Burnout Paradise packs it: a constant colour, then each channel's terms in the normal's x, y, z
/// and x squared. More of the sky reaches faces that look up.
fn irradiance(ambient: Vec3) -> Mat4 {
    let [red, green, blue] = ambient.to_array().map(|channel| 0.2 * channel * Vec4::Y);
    Mat4::from_cols(ambient.extend(0.0), red, green, blue)
}

/// The vectors that give clip X, clip Y and view Z; then the scale and bias from view Z to clip Z, and to clip W.
fn packed_view_projection(frame: &FrameInputs) -> Mat4 {
    let (whole, Mat4 { z_axis: z, w_axis: w, .. }) = (frame.projection * frame.view, frame.projection);
    Mat4::from_cols(whole.row(0), whole.row(1), frame.view.row(2), vec4(z.z, w.z, z.w, w.w))
}
