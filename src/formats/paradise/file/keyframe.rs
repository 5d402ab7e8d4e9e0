//! EnvironmentKeyframe: the sky, haze and light at one time of day.

use super::constant::{Constant, ConstantStage, Scope, Stored};
use crate::codecs::bytes::Bytes;
use crate::diag::{Report, Result};

pub const VERSION: u32 = 8;

/// A value of a keyframe.
pub struct Field {
    pub offset: usize,
    pub name: &'static str,
    /// 3 for a colour.
    pub count: usize,
    /// The upper end of its slider. Zero for a value that is listed and saved, but not rendered.
    pub usual: f32,
    pub help: &'static str,
}

const fn field(offset: usize, name: &'static str, count: usize, usual: f32, help: &'static str) -> Field {
    Field { offset, name, count, usual, help }
}

pub const FIELDS: [Field; 27] = [
    field(0x010, "bloom.luminance", 1, 0.0, "The brightness that bloom adapts to."),
    field(0x014, "bloom.threshold", 1, 0.0, "The brightness at which bloom starts."),
    field(0x020, "bloom.scale", 3, 0.0, "The tint of bloom."),
    field(0x090, "sky.top", 3, 1.0, "The sky overhead."),
    field(0x0A0, "sky.horizon", 3, 1.0, "The sky at the horizon."),
    field(0x0B0, "sky.sun", 3, 1.0, "The sun, and the sky near it."),
    field(0x0C0, "sky.horizon_power", 1, 0.0, "Shapes the sky from the horizon up."),
    field(0x0C4, "sky.sun_power", 1, 0.0, "Shapes the glow around the sun."),
    field(0x0E0, "fog.top", 3, 0.0, "The haze overhead."),
    field(0x0F0, "fog.color", 3, 1.0, "The haze at the horizon, which distance fades to."),
    field(0x100, "fog.sun", 3, 0.0, "The haze near the sun."),
    field(0x128, "fog.start", 1, 500.0, "The distance at which fog begins, in metres."),
    field(0x12C, "fog.end", 1, 3000.0, "The distance at which fog is strongest, in metres."),
    field(0x130, "fog.power", 1, 4.0, "The exponent of the fog's curve."),
    field(0x134, "fog.strength", 1, 1.0, "The share of fog colour at fog.end."),
    field(0x140, "light.color", 3, 1.0, "The key light."),
    field(0x150, "light.specular", 3, 1.0, "The colour of highlights."),
    field(0x160, "fill.key", 3, 1.0, "Ambient light on the sun's side."),
    field(0x170, "fill.shadow", 3, 1.0, "Ambient light on the shaded side."),
    field(0x180, "fill.right", 3, 1.0, "Ambient light to the right."),
    field(0x190, "fill.left", 3, 1.0, "Ambient light to the left."),
    field(0x1A0, "fill.up", 3, 1.0, "Ambient light that travels up."),
    field(0x1B0, "fill.down", 3, 1.0, "Ambient light that travels down."),
    field(0x1C0, "fill.scale", 1, 1.0, "Multiplies the six fill colours. Their mean is the ambient light."),
    field(0x1D0, "clouds.lit", 3, 1.0, "The lit side of the first layer of cloud."),
    field(0x1F0, "clouds.shade", 3, 1.0, "Its shaded side."),
    field(0x210, "clouds.density", 1, 1.0, "From a clear sky to overcast."),
];

/// Its values, in the order of [`FIELDS`].
pub fn read(block: Bytes, report: &mut Report) -> Result<Vec<Constant>> {
    let version = block.u32(0, "the keyframe's version")?;
    if version != VERSION {
        return Err(block.error(0, format!("the keyframe's version is {version}, but must be {VERSION}")));
    }
    let constant = |field: &Field| {
        let value = Some(Stored::read(block, field.offset, field.count, field.name, report)?);
        Ok(Constant { value, ..Constant::named(field.name.into(), ConstantStage::Both, Scope::Internal) })
    };
    FIELDS.iter().map(constant).collect()
}
