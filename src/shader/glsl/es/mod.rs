//! What a declared version of GLSL ES forbids, of all that the translator takes.
//!
//! The rules that need no types are here. Those that do are in `lower`, which asks [`Es`] for the version.

mod declarations;
mod scopes;
mod words;

use std::fmt;

pub use self::scopes::check;
use crate::shader::preprocess::Expanded;
use crate::shader::token::{Fault, Token};

/// A version of GLSL ES that a stage declares.
#[derive(Clone, Debug)]
pub struct Es {
    /// 100, 300, 310 or 320.
    pub version: u32,
    extensions: Vec<&'static str>,
    /// How many of the stage's tokens are the author's. Ours follow them, and keep to no version.
    pub own_tokens: usize,
}

impl Es {
    /// The version that the `#version` of `source` declares, if it is one of GLSL ES.
    pub fn declared(source: &Expanded) -> Result<Option<Self>, Fault> {
        let Some([_, number, profile @ ..]) =
            source.pragmas.iter().find(|line| line[0].is("version")).map(Vec::as_slice)
        else {
            return Ok(None);
        };
        let version = match (number.str().parse().unwrap_or(0), profile) {
            (100, []) => 100,
            (version @ (300 | 310 | 320), [profile]) if profile.is("es") => version,
            (version @ (300 | 310 | 320), _) => return Err(number.fault(format!("expected `#version {version} es`"))),
            (100, _) => return Err(number.fault("expected `#version 100`, with nothing after it")),
            (_, [profile]) if profile.is("es") => {
                return Err(number.fault("GLSL ES has the versions 100, 300 es, 310 es and 320 es"));
            }
            _ => return Ok(None),
        };
        let es = Self { version, extensions: source.extensions.clone(), own_tokens: source.tokens.len() };
        source.forbidden_in_es.clone().map_or(Ok(Some(es)), Err)
    }

    /// Whether an extension is enabled, given its name without `GL_` and the vendor.
    pub fn enables(&self, name: &str) -> bool {
        self.extensions.iter().any(|extension| extension.splitn(3, '_').nth(2) == Some(name))
    }

    /// Fails at `token` unless this is at least `version`, which brought `what`.
    pub fn needs(&self, version: u32, token: Token, what: impl fmt::Display) -> Result<(), Fault> {
        if self.version >= version {
            return Ok(());
        }
        Err(self.has_no(token, what).help(format!("it needs `#version {version} es`")))
    }

    pub fn has_no(&self, token: Token, what: impl fmt::Display) -> Fault {
        token.fault(format!("{self} has no {what}"))
    }
}

impl fmt::Display for Es {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "GLSL ES {}.{:02}", self.version / 100, self.version % 100)
    }
}
