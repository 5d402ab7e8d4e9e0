//! A user's own track for the `drive` stage.

use std::path::PathBuf;
use std::str::FromStr;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::quantity::Point;
use crate::params::parse_floats;

#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Track {
    /// Use this model as the track
    #[arg(id = "track.model", long = "track", value_name = "FILE", help_heading = "Your own track")]
    pub model: Option<PathBuf>,
    /// The next point on its road; repeating the first makes a loop [default: straight through its middle]
    #[arg(id = "track.route", long = "route", value_name = "X,Y,Z", allow_hyphen_values = true)]
    #[arg(help_heading = "Your own track")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub route: Vec<Point>,
    /// Metres a second along the route [default: 24]
    #[arg(id = "track.speed", long = "speed", value_name = "N", help_heading = "Your own track")]
    pub speed: Option<f32>,
    /// A box in which the vehicle takes tunnel light: its centre, its size, and degrees about Y
    #[arg(id = "track.tunnels", long = "tunnel", value_name = "X,Y,Z,W,H,L,YAW", allow_hyphen_values = true)]
    #[arg(help_heading = "Your own track")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tunnels: Vec<Tunnel>,
}

impl Track {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// These options laid over `under`. A list replaces the other's.
    pub fn over(self, under: Self) -> Self {
        Self {
            model: self.model.or(under.model),
            route: if self.route.is_empty() { under.route } else { self.route },
            speed: self.speed.or(under.speed),
            tunnels: if self.tunnels.is_empty() { under.tunnels } else { self.tunnels },
        }
    }

    /// In a scene file it is a table, or the model's path alone.
    pub(super) fn table_or_path<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Track;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a model's path, or a table with `model` and `route`")
            }

            fn visit_str<E>(self, path: &str) -> Result<Track, E> {
                Ok(Track { model: Some(path.into()), ..Track::default() })
            }

            /// Earlier journals hold `null`.
            fn visit_unit<E>(self) -> Result<Track, E> {
                Ok(Track::default())
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Track, A::Error> {
                Track::deserialize(MapAccessDeserializer::new(table))
            }
        }
        from.deserialize_any(Either)
    }
}

/// A box under which the vehicle takes tunnel light.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tunnel {
    pub center: Point,
    pub size: Point,
    /// Degrees about Y.
    #[serde(default)]
    pub yaw: f32,
}

impl FromStr for Tunnel {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = parse_floats(text, 7).or_else(|| parse_floats(text, 6));
        let numbers = numbers.ok_or("expected a centre, a size and perhaps a yaw: X,Y,Z,W,H,L,YAW")?;
        let [center, size] = [0, 3].map(|first| Point::try_from(numbers[first..first + 3].to_vec()));
        Ok(Self { center: center?, size: size?, yaw: numbers.get(6).copied().unwrap_or_default() })
    }
}
