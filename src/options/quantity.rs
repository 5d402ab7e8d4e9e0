//! Points, colours and sizes, as flags and scene files spell them.

use std::str::FromStr;

use glam::{UVec2, Vec3, uvec2};
use serde::{Deserialize, Serialize};

use crate::params::{parse_color, parse_floats};

/// `X,Y,Z` on the command line and `[x, y, z]` in a file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f32>", into = "[f32; 3]")]
pub struct Point(pub Vec3);

impl TryFrom<Vec<f32>> for Point {
    type Error = &'static str;

    fn try_from(floats: Vec<f32>) -> Result<Self, Self::Error> {
        let point = <[f32; 3]>::try_from(floats).ok().map(Vec3::from_array);
        point
            .filter(|point| point.abs().cmplt(Vec3::splat(1e15)).all())
            .map(Self)
            .ok_or("expected three finite numbers: X,Y,Z")
    }
}

impl From<Point> for [f32; 3] {
    fn from(point: Point) -> Self {
        point.0.to_array()
    }
}

impl FromStr for Point {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse_floats(text, 3).unwrap_or_default().try_into()
    }
}

/// A colour from 0 to 1: `R,G,B` or `#RRGGBB`, and in a file also `[r, g, b]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "[f32; 3]")]
pub struct Rgb(pub Vec3);

impl FromStr for Rgb {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let color = parse_color(text, 3).filter(|color| color.iter().all(|channel| (0.0..=1.0).contains(channel)));
        color.map(|color| Self(Vec3::from_slice(&color))).ok_or("expected R,G,B from 0 to 1, or #RRGGBB")
    }
}

impl TryFrom<toml::Value> for Rgb {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Rgb> for [f32; 3] {
    fn from(color: Rgb) -> Self {
        color.0.to_array()
    }
}

/// `WxH`, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Size(pub UVec2);

impl Size {
    /// The longest side of a picture.
    pub const MAX_SIDE: u32 = 32768;
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=Self::MAX_SIDE).contains(side));
        let size = text
            .split_once(['x', 'X', '×', ','])
            .and_then(|(width, height)| Some(Self(uvec2(side(width)?, side(height)?))));
        size.ok_or_else(|| format!("expected a size such as 1280x720, with sides from 1 to {}", Self::MAX_SIDE))
    }
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Size> for String {
    fn from(Size(size): Size) -> Self {
        format!("{}x{}", size.x, size.y)
    }
}

/// A switch that is off is left out of a scene file.
pub(super) fn is_false(flag: &bool) -> bool {
    !flag
}

/// In a scene file, a number needs no quotes.
pub(super) fn name_or_number<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    match Option::<toml::Value>::deserialize(from)? {
        None => Ok(None),
        Some(toml::Value::String(name)) => Ok(Some(name)),
        Some(toml::Value::Integer(number)) => Ok(Some(number.to_string())),
        _ => Err(serde::de::Error::custom("expected a name or a whole number")),
    }
}
