//! What the targets share. An input is one file, or several with `SEPARATOR` between them.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::LazyLock;

use slicelight::asset::{InputFile, SceneContents, Surface, Target};
use slicelight::diag::{Report, Result};
use slicelight::files::Files;
use slicelight::formats;
use slicelight::formats::wow::wfx::{Wfx, WowMaterial};
use slicelight::options::{CompileRequest, SceneOptions, StageKind};
use slicelight::stages::build_stage;

const SEPARATOR: &[u8] = b"\n-- next file --\n";

/// Two levels down, so that a search of the folders above finds nothing.
pub static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::temp_dir().join(format!("slicelight-fuzz/{}/files", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    folder
});

/// Writes the parts of `data` under `names`, and reads back those that Slicelight opens.
pub fn write(data: &[u8], names: &[&str]) -> Vec<InputFile> {
    let ends = memchr::memmem::find_iter(data, SEPARATOR).chain([data.len()]);
    let mut parts = ends.scan(0, |start, end| Some(&data[std::mem::replace(start, end + SEPARATOR.len())..end]));
    let mut put = |name: &&str| {
        let path = FOLDER.join(name);
        match parts.next() {
            Some(part) => std::fs::write(&path, part).unwrap(),
            None => _ = std::fs::remove_file(&path),
        }
        formats::read(&Files::default(), &path).ok()
    };
    names.iter().filter_map(&mut put).collect()
}

/// Runs `work`, and spells out its warnings and its error.
pub fn attempt<T>(work: impl FnOnce(&Files, &CompileRequest, &mut Report) -> Result<T>) -> Option<T> {
    let mut report = Report::default();
    let outcome = work(&Files::default(), &CompileRequest::default(), &mut report);
    for problem in report.warnings.iter().chain(outcome.as_ref().err()) {
        _ = problem.to_string();
    }
    outcome.ok()
}

/// Takes shaders as far as a material, and as the one module that `translate` prints.
pub fn material(inputs: &[&InputFile]) {
    attempt(|files, request, report| {
        let compiled = formats::compile(files, inputs, request, report)?;
        for program in compiled.programs() {
            _ = program.describe();
        }
        compiled.material("material", &Surface::default(), &Default::default())?;
        formats::translate(files, inputs, request, Target::Wgsl, None, report)
    });
}

/// Takes a model as far as the studio, and poses it.
pub fn model(input: &InputFile) {
    attempt(|files, request, report| {
        let model = input.model(files, &Default::default(), report)?.play(None)?;
        _ = model.clone().frozen(0.3);
        let is_wow = model.surfaces.iter().any(|surface| surface.native_as::<WowMaterial>().is_some());
        let mut contents = SceneContents::default();
        if is_wow {
            contents.material = Some(Rc::new(Wfx::open(files, &[], request, &model.surfaces, report)?));
        }
        contents.model = Some(model);
        build_stage(StageKind::Studio, &SceneOptions::default(), &contents)
    });
}
