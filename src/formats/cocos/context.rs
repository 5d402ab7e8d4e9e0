//! What a material is compiled for.

use super::engine;
use super::switches::Defines;
use super::uniforms::Feed;

/// The phases besides the main one that the engine's forward pipeline draws.
pub const CASTER: &str = "shadow-caster";
pub const ADDED: &str = "forward-add";
pub const PLANAR: &str = "planar-shadow";
pub const PHASES: [&str; 3] = [CASTER, ADDED, PLANAR];
/// Stands for the main passes while they receive shadows.
pub const SHADOWED: &str = "shadowed";

/// What draws with a material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Whatever the user shows it on. It is told from the effect what that should be.
    #[default]
    Any,
    /// A scene's mesh.
    Mesh,
    /// A sprite or a sky, which has only its main passes.
    Overlay,
}

#[derive(Clone, Debug)]
pub struct Context {
    /// The engine's.
    pub macros: Defines,
    pub feed: Feed,
    /// Those that are drawn besides the main one.
    pub phases: Vec<&'static str>,
    /// A phase that is drawn by itself, in place of the main one.
    pub only: Option<&'static str>,
    pub role: Role,
}

/// The macros of the editor's new scene, with no pipeline.
impl Default for Context {
    fn default() -> Self {
        Self { macros: engine::macros(&[]), feed: Feed::Bare, phases: Vec::new(), only: None, role: Role::Any }
    }
}

impl Context {
    /// Splits `TECHNIQUE/PHASE`, and narrows the context to that phase, with all shadows on.
    pub fn choose<'a>(&mut self, technique: Option<&'a str>) -> Option<&'a str> {
        let known = |phase| PHASES.into_iter().chain([SHADOWED]).find(|&known| known == phase);
        let Some((technique, Some(phase))) = technique?.rsplit_once('/').map(|(name, phase)| (name, known(phase)))
        else {
            return technique;
        };
        let shadows = [
            ("CC_RECEIVE_SHADOW", "1"),
            ("CC_SHADOW_TYPE", "2"),
            ("CC_DIR_LIGHT_SHADOW_TYPE", "2"),
            ("CC_DIR_SHADOW_PCF_TYPE", "1"),
        ];
        self.macros.extend(shadows.map(|(name, value)| (name.into(), value.into())));
        (self.feed, self.phases, self.only) = (Feed::Bare, Vec::new(), Some(phase).filter(|&phase| phase != SHADOWED));
        Some(technique)
    }
}
