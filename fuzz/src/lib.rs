//! What the targets share. An input is one file, or several with `SEPARATOR` between them.

use std::path::PathBuf;
use std::sync::LazyLock;

use slicelight::diag::{Report, Result};
use slicelight::files::Files;
use slicelight::import::wfx::Wfx;
use slicelight::import::{Cast, Finish, Input, Setup, Surface, build_stage};
use slicelight::import::StageKind;
use slicelight::shader;

const SEPARATOR: &[u8] = b"\n-- next file --\n";

/// Two levels down, so that a search of the folders above finds nothing.
pub static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::temp_dir().join(format!("slicelight-fuzz/{}/files", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    folder
});

/// Writes the parts of `data` under `names`, and reads back those that Slicelight opens.
pub fn write(data: &[u8], names: &[&str]) -> Vec<Input> {
    let ends = memchr::memmem::find_iter(data, SEPARATOR).chain([data.len()]);
    let mut parts = ends.scan(0, |start, end| Some(&data[std::mem::replace(start, end + SEPARATOR.len())..end]));
    let mut put = |name: &&str| {
        let path = FOLDER.join(name);
        match parts.next() {
            Some(part) => std::fs::write(&path, part).unwrap(),
            None => _ = std::fs::remove_file(&path),
        }
        Input::read(&Files::default(), &path).ok()
    };
    names.iter().filter_map(&mut put).collect()
}

/// Runs `work`, and spells out its warnings and its error.
pub fn attempt<T>(work: impl FnOnce(&Files, &Setup, &mut Report) -> Result<T>) -> Option<T> {
    let mut report = Report::default();
    let outcome = work(&Files::default(), &Setup::default(), &mut report);
    report.warnings.iter().chain(outcome.as_ref().err()).for_each(|problem| _ = problem.to_string());
    outcome.ok()
}

/// Takes shaders as far as a material, and as the one module that `translate` prints.
pub fn material(inputs: &[&Input]) {
    attempt(|files, setup, report| {
        let finish = Finish::load(files, inputs, setup, report)?;
        finish.programs().iter().for_each(|program| _ = program.describe());
        for pass in finish.material("material", &Surface::default(), &Default::default())?.passes.iter().take(2) {
            _ = shader::merge_passes([(0, &*pass.program)].into_iter());
        }
        Ok(())
    });
}

/// Takes a model as far as the studio.
pub fn model(input: &Input) {
    attempt(|files, setup, report| {
        let model = input.model(files, &[], report)?;
        let is_game = model.surfaces.iter().any(|surface| surface.game.is_some());
        let effects = is_game.then(|| Wfx::open(files, &[], setup, &model.surfaces, report)).transpose()?;
        let finish = effects.map(|effects| Finish::Wfx(effects.into()));
        build_stage(StageKind::Studio, setup, &Cast { model: Some(model), finish, ..Cast::default() })
    });
}
