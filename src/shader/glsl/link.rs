//! What OpenGL's linker demands of a vertex and a fragment stage.

use crate::shader::token::{Fault, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Uniform,
    /// An output of the vertex stage, or an input of the fragment stage.
    Varying,
}

/// A variable that a stage declares, and that the other may declare too.
#[derive(Clone, Debug)]
pub struct Port {
    pub name: Token,
    pub role: Role,
    /// With a structure's members spelt out.
    pub ty: String,
    pub location: Option<i64>,
    /// Known where the stage declares a version of GLSL ES.
    pub precision: Option<&'static str>,
    pub flat: bool,
    pub invariant: bool,
    pub used: bool,
}

/// What one stage brings to the link.
#[derive(Clone, Debug)]
pub struct Side {
    pub ports: Vec<Port>,
    /// The number after its `#version`.
    pub version: Option<Token>,
    pub is_es: bool,
    /// Its first `attribute` or `varying`.
    pub old_storage: Option<Token>,
}

pub fn check(vertex: &Side, fragment: &Side) -> Result<(), Fault> {
    versions(vertex, fragment)?;
    let es = fragment.version.filter(|_| vertex.is_es && fragment.is_es).map(|number| number.str());
    for port in &fragment.ports {
        let peers = || vertex.ports.iter().filter(|other| other.role == port.role);
        let by_location = peers()
            .find(|other| port.role == Role::Varying && port.location.is_some() && other.location == port.location);
        let Some(other) = by_location.or_else(|| peers().find(|other| other.name.text == port.name.text)) else {
            if port.role == Role::Varying && port.used {
                let message = format!("`{}` is read here, but the vertex stage has no such output", port.name.text);
                let known = peers().map(|other| other.name.str());
                return Err(port.name.fault(message).help(crate::diag::suggestion(port.name.str(), known)));
            }
            continue;
        };
        let differs = |ours: &str, theirs: &str| {
            Err(port.name.fault(format!("`{}` is {ours} here, but {theirs} in the vertex stage", port.name.text)))
        };
        let whether = |holds: bool, word: &str| format!("{}{word}", if holds { "" } else { "not " });
        if port.ty != other.ty {
            return differs(&format!("a {}", port.ty), &format!("a {}", other.ty));
        }
        if es.is_some() && port.flat != other.flat {
            return differs(&whether(port.flat, "flat"), &whether(other.flat, "flat"));
        }
        if es == Some("100") && port.invariant != other.invariant {
            return differs(&whether(port.invariant, "invariant"), &whether(other.invariant, "invariant"));
        }
        if let (Role::Uniform, Some(ours), Some(theirs)) = (port.role, port.precision, other.precision)
            && ours != theirs
            && (es != Some("100") || port.used && other.used)
        {
            return differs(ours, theirs);
        }
    }
    Ok(())
}

/// A stage of GLSL ES links only with one of its own version.
fn versions(vertex: &Side, fragment: &Side) -> Result<(), Fault> {
    for (side, other) in [(fragment, vertex), (vertex, fragment)] {
        let Some(theirs) = other.version.filter(|_| other.is_es) else { continue };
        match (side.version, side.old_storage) {
            (Some(ours), _) if ours.text != theirs.text => {
                return Err(
                    ours.fault(format!("this stage is version {}, but the other is {}", ours.text, theirs.text))
                );
            }
            // With no `#version`, the host may put one in front; but only 1.00 has these words.
            (None, Some(word)) if !theirs.is("100") => {
                return Err(word.fault(format!("this stage is version 100, but the other is {}", theirs.text)));
            }
            _ => {}
        }
    }
    Ok(())
}
