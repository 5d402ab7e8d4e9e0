//! Finds the scene files, their shots, and where each shot's reference is.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::compare::Tolerance;
use crate::diag::{Diagnostic, Result};
use crate::document::Document;
use crate::files::{self, Files, ShortPaths};
use crate::formats::SCENE_KEYS;
use crate::options::{SceneOptions, Setup};
use crate::scene::{Scene, View};

/// One shot of one scene file.
#[derive(Clone, Debug)]
pub struct Case {
    pub scene: PathBuf,
    /// `None` for the view of a file that has no shots of its own.
    pub shot: Option<String>,
    pub name: String,
    pub reference: PathBuf,
    pub tolerance: Tolerance,
    /// Why it cannot be run, if opening the scene does not tell.
    pub problem: Option<Diagnostic>,
}

impl Case {
    /// The scene's path, with the same slashes on every system.
    pub fn scene_name(&self) -> String {
        self.scene.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The same for a report, which holds no absolute path.
    pub fn short_name(&self, short: &ShortPaths) -> String {
        short.apply(&self.scene_name())
    }

    /// What `capture SCENE --shot NAME` draws first.
    pub fn picture(&self, document: &mut Document) -> Result<(Scene, View)> {
        self.problem.clone().map_or(Ok(()), Err)?;
        // A named shot replaces the whole view, so nothing is left over from the previous case.
        document.setup = Setup::from(SceneOptions { shot: self.shot.clone(), ..SceneOptions::default() })
            .over(std::mem::take(&mut document.setup));
        document.frames(1).and_then(|frames| frames.get(0)).map_err(|error| error.in_file(&self.scene))
    }
}

#[derive(Debug, Default)]
pub struct Cases {
    /// In order of path, then of name.
    pub all: Vec<Case>,
    /// The TOML files in the folders that are no scenes.
    pub skipped: Vec<PathBuf>,
    /// Those that the scene files name.
    pub adapters: BTreeSet<String>,
}

impl Cases {
    /// Each path is a scene file, or a folder that has some. What cannot be read or parsed is a case that will fail.
    pub fn find(files: &Files, paths: &[PathBuf]) -> Result<Self> {
        let (mut cases, mut scenes) = (Self::default(), BTreeMap::new());
        let is_toml = |path: &Path| files::extension(path) == "toml";
        for path in paths {
            if !files.is_folder(path) {
                files.read(path)?;
                if !is_toml(path) {
                    return Err(
                        Diagnostic::error("this is no scene file: its name does not end in .toml").in_file(path)
                    );
                }
                scenes.insert(path.clone(), None);
                continue;
            }
            let (others, found): (Vec<_>, Vec<_>) =
                files.search(path, is_toml).into_iter().partition(|found| is_something_else(files, &found.path));
            if found.is_empty() {
                return Err(Diagnostic::error("the folder has no scene file").in_file(path));
            }
            cases.skipped.extend(others.into_iter().map(|other| other.path));
            scenes.extend(found.into_iter().map(|found| (found.path, found.problem)));
        }
        let (mut seen, mut references) = (HashSet::new(), HashSet::new());
        for (scene, problem) in scenes.into_iter().filter(|(scene, _)| seen.insert(files::place(scene))) {
            cases.add(files, &scene, problem, &mut references);
        }
        Ok(cases)
    }

    pub fn of_scene(files: &Files, scene: &Path) -> Vec<Case> {
        let mut cases = Self::default();
        cases.add(files, scene, None, &mut HashSet::new());
        cases.all
    }

    /// `references` holds the reference paths already in use: each a scene's folder, and a lower-case path below it.
    fn add(
        &mut self,
        files: &Files,
        scene: &Path,
        problem: Option<Diagnostic>,
        references: &mut HashSet<(PathBuf, String)>,
    ) {
        let setup = files.read_text(scene).and_then(|text| Setup::parse(files, scene, &text)).unwrap_or_default();
        self.adapters.extend(setup.capture.adapter);
        let mut shots: Vec<_> =
            setup.scene.shots.into_iter().map(|(name, shot)| (Some(name), shot.tolerance)).collect();
        shots.extend(shots.is_empty().then_some((None, None)));
        for (shot, tolerance) in shots {
            let name = shot.clone().or(setup.scene.shot.clone()).unwrap_or("default".into());
            let stem = scene.file_stem().unwrap_or_default().to_string_lossy();
            let below = format!("references/{}/{}.png", file_name(&stem), file_name(&name));
            let reference = files.resolve(files::folder_of(scene), &below);
            let clashes = problem.is_none()
                && !references.insert((files::identity(files::folder_of(scene)), below.to_lowercase()));
            let clash = format!("the shot `{name}` would share its reference with another, as letter case is ignored");
            let problem = if clashes { Some(Diagnostic::error(clash).in_file(scene)) } else { problem.clone() };
            let tolerance = tolerance.unwrap_or_default().over(setup.capture.tolerance);
            self.all.push(Case { scene: scene.into(), shot, name, reference, tolerance, problem });
        }
    }

    /// For the reports, once the cases have run.
    pub fn short_paths(&self, files: &Files) -> ShortPaths {
        let scenes: Vec<_> = self.all.iter().map(|case| case.scene.as_path()).collect();
        let references = self.all.iter().map(|case| case.reference.clone());
        ShortPaths::new(&scenes, &Vec::from_iter(references.chain(files.asked())))
    }
}

/// Whether a TOML file is plainly not meant as a scene, as an export's values and a tool's settings are not.
pub fn is_something_else(files: &Files, path: &Path) -> bool {
    let Ok(text) = files.read_text(path) else { return false };
    let is_export = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("values.toml"));
    let is_foreign =
        |table: toml::Table| !table.is_empty() && !table.keys().any(|key| SCENE_KEYS.contains(&&*key.to_lowercase()));
    let stem = file_name(&path.file_stem().unwrap_or_default().to_string_lossy());
    let has_references = files.resolve(files::folder_of(path), &format!("references/{stem}")).is_dir();
    !has_references && Setup::parse(files, path, &text).is_err() && (is_export || text.parse().is_ok_and(is_foreign))
}

/// `name` as one part of a path on any system: what could mean something else there is written as `%XX`.
fn file_name(name: &str) -> String {
    // Windows has devices of these names in every folder, whatever extension follows.
    let is_device = match name.split('.').next().unwrap_or_default().trim_end().to_lowercase().as_bytes() {
        b"con" | b"prn" | b"aux" | b"nul" => true,
        [port @ .., b'1'..=b'9'] => port == b"com" || port == b"lpt",
        _ => false,
    };
    let escaped = |(at, c): (usize, char)| {
        let at_an_end = at == 0 || at + 1 == name.len();
        match c.is_ascii_control()
            || r#"/\:*?"<>|%"#.contains(c)
            || at_an_end && ". ".contains(c)
            || at == 0 && is_device
        {
            true => format!("%{:02X}", u32::from(c)),
            false => c.into(),
        }
    };
    name.char_indices().map(escaped).collect()
}
