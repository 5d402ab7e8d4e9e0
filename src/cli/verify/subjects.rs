//! The shaders that the paths name.

use std::path::{Path, PathBuf};

use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};
use crate::import::{FileKind, Input, Setup};
use crate::verify::Subject;

fn read(files: &Files, path: impl AsRef<Path>) -> Result<Input> {
    let path = path.as_ref();
    let input = Input::read(files, path)?;
    match crate::document::role(&input) {
        "material" => Ok(input),
        _ => Err(Diagnostic::error("this is not a shader, an effect or a Cocos material").in_file(path)),
    }
}

/// Whether two files are the stages of one program.
fn are_stages(a: &Input, b: &Input) -> bool {
    let is_pixel = |input: &Input| match (input.kind, &*files::extension(&input.path)) {
        (FileKind::Fragment, _) | (FileKind::Bytecode, "pso") => Some(true),
        (FileKind::Vertex, _) | (FileKind::Bytecode, "vso") => Some(false),
        _ => None,
    };
    a.kind.is_d3d9() == b.kind.is_d3d9() && is_pixel(a).zip(is_pixel(b)).is_some_and(|(a, b)| a != b)
}

pub fn port(files: &Files, paths: &[PathBuf], setup: &Setup) -> Result<Option<Subject>> {
    let inputs = paths.iter().map(|path| read(files, path)).collect::<Result<Vec<_>>>()?;
    match &inputs[..] {
        [] => Ok(None),
        [a, b] if !are_stages(a, b) => Err(Diagnostic::error("a port is one file, or a vertex and a pixel shader")),
        [_] | [_, _] => Ok(Some(Subject { inputs, setup: setup.clone() })),
        _ => Err(Diagnostic::error("--against is given more than twice")),
    }
}

/// Two stages make one subject if they have the same name, or if they are all that is given.
pub fn find(files: &Files, paths: &[PathBuf], has_port: bool, setup: &Setup) -> Result<Vec<Subject>> {
    let mut subjects = Vec::<Subject>::new();
    let are_all = paths.len() == 2 && paths.iter().all(|path| !path.is_dir());
    for path in paths {
        let inputs: Vec<_> = if path.is_dir() {
            let is_shader = |path: &&PathBuf| {
                matches!(
                    &*files::extension(path),
                    "effect" | "frag" | "vert" | "mtl" | "fx" | "hlsl" | "fxb" | "pso" | "vso" | "bls"
                )
            };
            let is_material = |path: &&PathBuf| files::extension(path) != "mtl" || read(files, path).is_ok();
            files::walk(path)
                .iter()
                .filter(is_shader)
                .filter(is_material)
                .map(|path| read(files, path))
                .collect::<Result<_>>()?
        } else {
            vec![read(files, path)?]
        };
        if inputs.is_empty() {
            return Err(Diagnostic::error("the folder has no shader or effect that is translated").in_file(path));
        }
        for input in inputs {
            if !has_port && matches!(input.kind, FileKind::Wgsl | FileKind::Wfx) {
                let error = Diagnostic::error("no driver takes this file as it is, so there is no original to draw");
                return Err(error.in_file(path).help("name a port of it with --against"));
            }
            let is_partner = |subject: &&mut Subject| {
                matches!(&subject.inputs[..], [other] if are_stages(other, &input)
                    && (are_all || other.path.with_extension("") == input.path.with_extension("")))
            };
            match subjects.iter_mut().find(is_partner) {
                Some(subject) => subject.inputs.push(input),
                None => subjects.push(Subject { inputs: vec![input], setup: setup.clone() }),
            }
        }
    }
    Ok(subjects)
}
