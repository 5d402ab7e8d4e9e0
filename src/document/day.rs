//! The time of day, and the choice of a light, under an environment that is a row of a game's tables.

use super::Document;
use crate::asset::{Choice, HOUR, NOON, Selector, hour_param};
use crate::params::Param;

impl Document {
    pub fn hour(&self) -> f32 {
        self.setup.scene.hour.unwrap_or(NOON)
    }

    /// The hour as a parameter, if there is a day and `name` means that.
    pub(super) fn hour_named(&self, name: &str) -> Option<Param> {
        (self.environment.has_day() && name.eq_ignore_ascii_case(HOUR)).then(hour_param)
    }

    /// What else the open files could show.
    pub fn choices(&self) -> impl Iterator<Item = &Choice> {
        self.environment.choices().iter().chain(&self.bundles.choices)
    }

    /// Whether another choice for `selector` has other values of the parameter `name`.
    pub fn belongs_to(&self, selector: Selector, name: &str) -> bool {
        match selector {
            Selector::Light | Selector::Weather => {
                self.homes.get(name).is_some_and(|home| Some(&home.file) == self.environment_path.as_ref())
            }
            _ => self.bundles.has_param(name),
        }
    }
}
