//! The shaders that the paths name.

use std::path::{Path, PathBuf};

use crate::asset::{Authority, Format, InputFile, Role};
use crate::cli::search;
use crate::diag::{Diagnostic, Result};
use crate::files::{Files, Found};
use crate::formats;
use crate::options::Setup;
use crate::verify::Subject;

fn read(files: &Files, path: impl AsRef<Path>) -> Result<InputFile> {
    let path = path.as_ref();
    let input = formats::read(files, path)?;
    match input.role() {
        Role::Material => Ok(input),
        _ => Err(Diagnostic::error("this is not a shader, an effect or a Cocos material").in_file(path)),
    }
}

pub fn port<'a>(files: &'a Files, paths: &[PathBuf], setup: &Setup) -> Result<Option<Subject<'a>>> {
    let inputs = paths.iter().map(|path| read(files, path)).collect::<Result<Vec<_>>>()?;
    match &inputs[..] {
        [] => Ok(None),
        [a, b] if !a.pairs_with(b) => Err(Diagnostic::error("a port is one file, or a vertex and a pixel shader")),
        [_] | [_, _] => Ok(Some(Subject::new(files, inputs, setup.clone()))),
        _ => Err(Diagnostic::error("--against is given more than twice")),
    }
}

/// What a folder holds that cannot be read, with the reason.
pub type Unreadable = Vec<(PathBuf, Diagnostic)>;

/// The shaders of a folder that have an original to draw.
fn below(files: &Files, folder: &Path, unreadable: &mut Unreadable) -> Result<Vec<InputFile>> {
    let (mut found, includes) =
        search::below(files, folder, |path| search::is_of(files, path, |format| format.material_source().is_some()));
    includes.iter().for_each(|path| search::left_out(path, "has no `main`"));
    let is_only_a_port =
        |format: &Format| format.material_source().is_some_and(|source| source.authority(format) == Authority::None);
    for port in found.extract_if(.., |it| it.problem.is_none() && formats::by_name(&it.path).all(is_only_a_port)) {
        search::left_out(&port.path, "has no original to draw");
    }
    if found.is_empty() {
        return Err(Diagnostic::error("the folder has no shader or effect that is translated").in_file(folder));
    }
    let mut inputs = Vec::new();
    for Found { path, problem } in found {
        match problem.map_or_else(|| read(files, &path), Err) {
            Ok(input) => inputs.push(input),
            Err(error) => unreadable.push((path, error)),
        }
    }
    Ok(inputs)
}

/// Two stages make one subject if they have the same name, or if they are all that is given.
pub fn find<'a>(
    files: &'a Files,
    paths: &[PathBuf],
    has_port: bool,
    setup: &Setup,
) -> Result<(Vec<Subject<'a>>, Unreadable)> {
    let (mut subjects, mut unreadable) = (Vec::<Subject>::new(), Vec::new());
    let are_all = paths.len() == 2 && paths.iter().all(|path| !files.is_folder(path));
    for path in paths {
        let inputs =
            if files.is_folder(path) { below(files, path, &mut unreadable)? } else { vec![read(files, path)?] };
        for input in inputs {
            if !has_port && input.authority() == Authority::None {
                let error = Diagnostic::error("no driver takes this file as it is, so there is no original to draw");
                return Err(error.in_file(path).help("name a port of it with --against"));
            }
            let name = search::program_name(&input.path);
            let is_partner = |subject: &&mut Subject| {
                matches!(&subject.inputs[..], [other] if other.pairs_with(&input)
                    && (are_all || search::program_name(&other.path) == name))
            };
            match subjects.iter_mut().find(is_partner) {
                Some(subject) => subject.inputs.push(input),
                None => subjects.push(Subject::new(files, vec![input], setup.clone())),
            }
        }
    }
    Ok((subjects, unreadable))
}
