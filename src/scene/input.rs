//! The values that the scene supplies to uniforms.
//!
//! Each front end points its own uniforms at these, and the renderer writes them where reflection says. No Rust
//! structure mirrors a shader's, so the two cannot drift apart. A format may define further inputs of its own.

use glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec4};

use super::{FogCurve, Light, Lighting, StepCamera};

/// What all objects in one step share.
#[derive(Clone, Copy, Debug)]
pub struct FrameInputs {
    pub lighting: Lighting,
    pub camera: StepCamera,
    pub eye: Vec3,
    pub near_far: Vec2,
    pub time: f32,
    /// The whole picture's size in pixels.
    pub size: Vec2,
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
    /// How far the object is under cover, from 0 to 1.
    pub cover: f32,
    pub fog_strength: f32,
    pub lit: bool,
    pub has_colors: bool,
}

/// Up to 16 numbers: a scalar, a vector or a matrix's columns.
pub struct Numbers(pub [f32; 16]);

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

/// A named value that the scene supplies.
#[derive(Debug)]
pub struct Input {
    pub name: &'static str,
    /// If not, `read` ignores the object, and all objects can share the uniform.
    pub per_object: bool,
    pub read: fn(&FrameInputs, &ObjectInputs) -> Numbers,
}

impl PartialEq for Input {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Input {
    /// For a name that a shader declares. Rust code takes the constants of this module.
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().copied().find(|input| input.name == name)
    }
}

macro_rules! inputs {
    ($($per_object:literal, |$frame:pat_param, $object:pat_param| { $($constant:ident $name:literal: $value:expr,)* })*) => {
        $(inputs!(@group $per_object, $frame, $object, $($constant $name $value,)*);)*
        const ALL: &[&Input] = &[$($($constant,)*)*];
    };
    (@group $per_object:literal, $frame:pat_param, $object:pat_param, $($constant:ident $name:literal $value:expr,)*) => {
        $(pub const $constant: &Input = &Input { name: $name, per_object: $per_object, read: |$frame, $object| $value.into() };)*
    };
}

/// From clip depths of 0 to 1 to OpenGL's, which start at -1.
pub const SIGNED_DEPTH: Mat4 = Mat4::from_cols(Vec4::X, Vec4::Y, vec4(0.0, 0.0, 2.0, 0.0), vec4(0.0, 0.0, -1.0, 1.0));

/// To Direct3D's view space, which looks along +z.
const LEFT_HANDED: Mat4 = Mat4::from_diagonal(vec4(1.0, 1.0, -1.0, 1.0));

inputs! {
    false, |f, _| {
        VIEW "view": f.camera.view,
        VIEW_INVERSE "view_inverse": f.camera.view.inverse(),
        PROJECTION "projection": f.camera.projection,
        PROJECTION_INVERSE "projection_inverse": f.camera.projection.inverse(),
        VIEW_PROJECTION "view_projection": f.camera.view_projection(),
        VIEW_PROJECTION_INVERSE "view_projection_inverse": f.camera.view_projection().inverse(),
        LEFT_VIEW "left_view": left_view(f),
        LEFT_VIEW_INVERSE "left_view_inverse": left_view(f).inverse(),
        LEFT_PROJECTION "left_projection": f.camera.projection * LEFT_HANDED,
        LEFT_PROJECTION_INVERSE "left_projection_inverse": (f.camera.projection * LEFT_HANDED).inverse(),
        GL_PROJECTION "gl_projection": SIGNED_DEPTH * f.camera.projection,
        GL_VIEW_PROJECTION "gl_view_projection": SIGNED_DEPTH * f.camera.projection * f.camera.view,
        CAMERA_POSITION "camera_position": f.eye,
        HIGHLIGHT_EYE "highlight_eye": f.eye + f.lighting.highlights.eye_lift * Vec3::Y,
        HIGHLIGHT_SCALE "highlight_scale": f.lighting.highlights.scale,
        NEAR_FAR "near_far": f.near_far,
        TIME "time": f.time,
        FRAME "frame": (f.time * super::Frame::TICK_RATE).round(),
        SCREEN_SIZE "screen_size": vec4(f.size.x, f.size.y, f.size.x.recip(), f.size.y.recip()),
        RESOLUTION "resolution": f.size.extend(1.0),
        TARGET_HEIGHT "target_height": f.size.y,
        CROP "crop": f.camera.crop,
        TILE_CORNER "tile_corner": tile_corner(f),
        SHADOW_MATRIX "shadow_matrix": f.shadow,
        SUN_DIRECTION "sun_direction": f.lighting.sun_direction,
        FOG_COLOR "fog_color": f.lighting.fog.color,
        LINEAR_FOG_COLOR "linear_fog_color": f.lighting.fog.color.powf(2.0),
        FOG_CURVE "fog_curve": fog_curve(f),
    }
    true, |_, o| {
        WORLD "world": o.world,
        WORLD_INVERSE "world_inverse": o.world.inverse(),
        WORLD_INVERSE_TRANSPOSE "world_inverse_transpose": inverse_transpose(o.world),
        TO_LIGHT "to_light": o.light.direction,
        FROM_LIGHT "from_light": -o.light.direction,
        TO_HIGHLIGHT "to_highlight": o.light.specular_direction,
        AMBIENT "ambient": o.light.ambient,
        DIFFUSE "diffuse": o.light.diffuse,
        SPECULAR "specular": o.light.specular,
        // In linear light, these give the same colour as the plain ones where a surface faces the light, or away.
        LINEAR_AMBIENT "linear_ambient": o.light.ambient.powf(2.0),
        LINEAR_DIFFUSE "linear_diffuse": o.light.diffuse * (o.light.diffuse + 2.0 * o.light.ambient),
        COVER "cover": o.cover,
        FOG_STRENGTH "fog_strength": o.fog_strength,
        LIT "lit": o.lit,
        HAS_COLORS "has_colors": o.has_colors,
    }
    true, |f, o| {
        FOG_RANGE "fog_range": f.fog_range(o.fog_strength),
        FOG_LINE "fog_line": fog_line(f, o),
        FOG_VECTOR "fog_vector": Vec4::W - (left_view(f) * o.world).row(2) * fog_line(f, o).x - Vec4::W * fog_line(f, o).y,
        LIGHT_POSITION "light_position": o.world.w_axis.truncate() + o.light.direction * 10.0 * f.eye.distance(o.world.w_axis.truncate()),
        LEFT_FROM_LIGHT "left_from_light": left_view(f).transform_vector3(-o.light.direction),
        LEFT_WORLD_VIEW "left_world_view": left_view(f) * o.world,
        LEFT_WORLD_VIEW_INVERSE "left_world_view_inverse": (left_view(f) * o.world).inverse(),
        WORLD_VIEW "world_view": f.camera.view * o.world,
        WORLD_VIEW_PROJECTION "world_view_projection": f.camera.view_projection() * o.world,
        WORLD_VIEW_PROJECTION_INVERSE "world_view_projection_inverse": (f.camera.view_projection() * o.world).inverse(),
        GL_WORLD_VIEW_PROJECTION "gl_world_view_projection": SIGNED_DEPTH * f.camera.projection * f.camera.view * o.world,
        NORMAL_MATRIX "normal_matrix": inverse_transpose(f.camera.view * o.world),
    }
}

fn left_view(frame: &FrameInputs) -> Mat4 {
    LEFT_HANDED * frame.camera.view
}

/// The top left corner of the tile that is drawn, in pixels from the picture's bottom left.
fn tile_corner(frame: &FrameInputs) -> Vec2 {
    let crop = frame.camera.crop;
    (frame.size / 2.0 * (Vec2::ONE + vec2(-1.0 - crop.z, 1.0 - crop.w) / vec2(crop.x, crop.y))).round()
}

/// Transforms normals. It is scaled to keep their length near 1, and survives a model that is squashed flat.
fn inverse_transpose(world: Mat4) -> Mat4 {
    let [x, y, z] = [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.truncate().as_dvec3());
    let cofactors = glam::DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let largest = cofactors.x_axis.length().max(cofactors.y_axis.length()).max(cofactors.z_axis.length());
    Mat4::from_mat3((cofactors * (x.dot(y.cross(z)).signum() / largest.max(f64::MIN_POSITIVE))).as_mat3())
}

/// At view depth `d`, linear fog is `d * x + y`, and a table's depth buffer holds `x / d + y`. The third number is 1
/// for a table, minus the exponent of the fog's share, an exponent above 1 of what it leaves, and else 0.
fn fog_curve(frame: &FrameInputs) -> Vec3 {
    let line = |start: f32, end: f32, exponent: f32| {
        // An end at or before the start is a wall of fog there.
        let slope = (end - start).max(1e-3).recip();
        Vec3::new(slope * frame.fog_scale, -start * slope, if exponent.abs() == 1.0 { 0.0 } else { exponent })
    };
    match frame.lighting.fog.curve {
        FogCurve::Linear { start, end } => line(start, end, -frame.lighting.fog.power.unwrap_or(1.0)),
        FogCurve::Remainder { start, end, power } => line(start, end, power),
        FogCurve::DepthTable { scale, bias, .. } => Vec3::new(scale / frame.fog_scale, bias, 1.0),
    }
}

impl FrameInputs {
    /// The start and end of the linear fog that is nearest to the scene's, for programs that know no other.
    pub fn fog_range(&self, strength: f32) -> Vec2 {
        let [start, end] = self.lighting.fog.curve.range().into();
        vec2(start, start + (end - start).max(1e-3) / strength.max(1e-12)) / self.fog_scale
    }
}

/// At view depth `d`, that fog leaves `d * x + y` of a colour, to the power of the third number.
fn fog_line(frame: &FrameInputs, object: &ObjectInputs) -> Vec3 {
    let range = frame.fog_range(object.fog_strength);
    let power = if let FogCurve::Remainder { power, .. } = frame.lighting.fog.curve { power } else { 1.0 };
    (Vec2::new(-1.0, range.y) / (range.y - range.x).max(f32::MIN_POSITIVE)).extend(power)
}
