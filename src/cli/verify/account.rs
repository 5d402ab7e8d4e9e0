//! What `verify` says of each file, as text and as JSON, with the pictures of a mismatch.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::{Value as Json, json};

use crate::codecs::picture;
use crate::compare;
use crate::diag::{Diagnostic, Report, Result, Severity};
use crate::files::{self, Files};
use crate::formats::Content;
use crate::trace::Difference;
use crate::verify::{self, Finding, Outcome, Proof, Status, Subject, Trial, Verifier, Worst};

pub struct Entry {
    pub status: Status,
    pub diagnostics: Vec<Diagnostic>,
    pub text: String,
    pub json: Json,
}

pub struct Account<'a> {
    files: &'a Files,
    folder: PathBuf,
    port: &'a [PathBuf],
    tolerance: u8,
    /// The starts of the names of the pictures so far.
    taken: BTreeSet<String>,
    /// What has drawn originals.
    pub references: BTreeSet<String>,
}

impl<'a> Account<'a> {
    pub fn new(files: &'a Files, folder: PathBuf, port: &'a [PathBuf], tolerance: u8) -> Self {
        Self { files, folder, port, tolerance, taken: BTreeSet::new(), references: BTreeSet::new() }
    }

    /// A file is as good as its worst technique. `verifier` traces a mismatch.
    pub fn file(
        &mut self,
        verifier: &mut Verifier,
        file: &Path,
        proofs: &[(Proof, Subject)],
        mut report: Report,
    ) -> Entry {
        let (path, mut text, mut programs) = (file.display().to_string(), String::new(), Vec::new());
        let is_broken = report.warnings.iter().any(|problem| problem.severity == Severity::Error);
        let unproven = if is_broken { Status::Error } else { Status::Inconclusive };
        let status = proofs.iter().map(|(proof, _)| proof.status()).max().unwrap_or(unproven);
        if proofs.is_empty() {
            text = if is_broken {
                format!("error: {path}\n")
            } else {
                format!("inconclusive: {path}: it has no pass that draws\n")
            };
        }
        for (proof, subject) in proofs {
            let name = subject.label();
            let title =
                name.as_ref().filter(|_| proofs.len() > 1).map_or(path.clone(), |name| format!("{path} ({name})"));
            let mut trials = Vec::new();
            for finding in &proof.findings {
                let mut entry = describe(finding);
                if let Some((outcome, worst)) =
                    finding.outcome.as_ref().ok().and_then(|it| Some((it, it.tally().worst?)))
                {
                    text += &format!("differs: {title}: ");
                    text +=
                        &self.mismatch(verifier, (subject, proof), finding, (outcome, worst), &mut entry, &mut report);
                }
                trials.push(entry);
            }
            let agreeing = proof.findings.iter().filter(|finding| finding.status() == Status::Agrees).count();
            let doubt = proof.findings.iter().find_map(Finding::doubt).unwrap_or_default();
            let (coverage, status) = (proof.coverage(), proof.status());
            text += &match status {
                Status::Agrees if doubt.is_empty() => {
                    format!("agrees: {title}: {agreeing} of {agreeing} trials\n{coverage}")
                }
                Status::Agrees => {
                    format!("agrees: {title}: {agreeing} of {} trials; in another, {doubt}\n{coverage}", trials.len())
                }
                Status::Inconclusive => {
                    format!("inconclusive: {title}: {}\n", coverage.doubt.as_deref().unwrap_or_default())
                }
                Status::Error => format!("error: {title}\n"),
                Status::Differs => String::new(),
            };
            let errors = proof.error.iter().filter(|error| !report.warnings.contains(error)).cloned();
            report.warnings.extend(errors.collect::<Vec<_>>());
            let drawn_by = || proof.findings.iter().flat_map(|it| &it.outcome).map(|it| it.original.by.clone());
            self.references.extend(drawn_by());
            for mut program in programs_of(proof, name.as_deref().unwrap_or("main")) {
                (program["ok"], program["status"]) = ((status == Status::Agrees).into(), json!(status));
                (program["technique"], program["reference"]) =
                    (json!(subject.setup.compile.technique), json!(drawn_by().next()));
                (program["trials"], program["coverage"]) = (json!(trials), json!(coverage));
                programs.push(program);
            }
        }
        // A reader of the diagnostics alone must not take such a file for a sound one.
        let said = matches!(status, Status::Differs | Status::Inconclusive).then(|| {
            let lines = text.lines().filter(|line| line.starts_with(['d', 'i']));
            Diagnostic::error(lines.collect::<Vec<_>>().join("; ")).in_file(file)
        });
        let all: Vec<_> = report.warnings.iter().chain(&said).collect();
        let json = json!({"path": path, "ok": status == Status::Agrees, "status": status, "diagnostics": all, "programs": programs});
        Entry { status, diagnostics: report.warnings, text, json }
    }

    /// Adds a mismatch to its trial's `entry`, and returns it as text.
    fn mismatch(
        &mut self,
        verifier: &mut Verifier,
        (subject, proof): (&Subject, &Proof),
        Finding { pair, .. }: &Finding,
        (outcome, worst @ Worst { error, x, y, original, translation }): (&Outcome, Worst),
        entry: &mut Json,
        report: &mut Report,
    ) -> String {
        let (Trial { seed, number, .. }, tally) = (pair.trial, outcome.tally());
        let name = &outcome.original.outputs[outcome.deciding()].name;
        let output = name.to_string();
        let (a, b) = (original.to_array(), translation.to_array());
        let (other, command) = (
            if self.port.is_empty() || proof.is_reversed { "translation" } else { "port" },
            self.command(&subject.with_defines(&pair.defines), pair),
        );
        let mut text = format!(
            "trial {number} of seed {seed}, in {} of {} drawn pixels\n  worst pixel {x},{y} of {output}: original {a:?}, {other} {b:?}\n",
            tally.wrong, tally.drawn
        );
        match verifier.first_difference((pair, proof.is_reversed), name, worst) {
            Ok(Some(found)) => {
                let (line, described) = describe_difference(&found);
                (text, entry["first_difference"]) = (text + &line, described);
            }
            Ok(None) => {}
            Err(error) => report.warn(error),
        }
        let params = pair.original.values();
        let values: Vec<_> = params.iter().map(|(_, it)| (&it.name, &pair.original.scene.values[&it.name])).collect();
        let levels = |value: [f32; 4]| value.map(|channel| (channel * 255.0).round() as u8);
        entry["worst"] = json!({
            "x": x, "y": y, "output": output, "error": error.round() as u32,
            "original": levels(a), "translation": levels(b), "original_value": a, "translation_value": b,
        });
        entry["values"] = values.iter().map(|(name, value)| (name.to_string(), json!(value))).collect();
        let mut given = vec![format!("time={}", pair.view.time)];
        given.extend(
            pair.defines
                .iter()
                .chain(&pair.switches)
                .cloned()
                .chain(values.iter().map(|(name, value)| format!("{name}={value}"))),
        );
        let shown: Vec<_> = given.iter().filter(|it| it.len() < 100).take(6).map(String::as_str).collect();
        let more = if shown.len() < given.len() { " and more, which --json lists" } else { "" };
        text += &format!("  with {}{more}\n", shown.join(" "));
        match self.write_pictures(subject.path(), number, outcome) {
            Ok([original, translation, difference]) => {
                text += &format!("  difference: {difference}\n  original: {original}\n  {other}: {translation}\n");
                entry["images"] = json!({"original": original, "translation": translation, "difference": difference});
            }
            Err(error) => report.warn(error.help("name another folder with -o")),
        }
        entry["command"] = command.clone().into();
        format!("{text}  reproduce: {command}\n")
    }

    fn write_pictures(&mut self, file: &Path, trial: u32, outcome: &Outcome) -> Result<[String; 3]> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let numbered =
            |number| if number == 1 { format!("{name}.trial{trial}") } else { format!("{name}.{number}.trial{trial}") };
        let start = (1..).map(numbered).find(|start| self.taken.insert(start.to_lowercase())).unwrap_or_default();
        let [original, translation] =
            &[&outcome.original, &outcome.translation].map(|side| side.outputs[outcome.deciding()].image());
        let write = |role: &str, image| {
            let path = self.folder.join(format!("{start}.{role}.png"));
            self.files.write(&path, Content::PNG, &picture::encode_png(image)?).map(|()| path.display().to_string())
        };
        let difference = compare::difference(original, translation);
        Ok([write("original", original)?, write("translation", translation)?, write("difference", &difference)?])
    }

    /// The command that runs one trial again.
    fn command(&self, subject: &Subject, pair: &verify::Pair) -> String {
        let trial = pair.trial;
        let (setup, text) = (&subject.setup, |path: &PathBuf| path.display().to_string());
        let file = |path: &PathBuf| if text(path).starts_with('-') { format!("./{}", text(path)) } else { text(path) };
        let mut words: Vec<_> = subject.inputs.iter().map(|input| file(&input.path)).collect();
        let assigned =
            |all: &[crate::params::Assignment]| all.iter().map(|it| format!("{}={}", it.name, it.text)).collect();
        let flags: [(&str, Vec<String>); 17] = [
            ("--against", self.port.iter().map(file).collect()),
            ("--technique", setup.compile.technique.iter().cloned().collect()),
            ("--effect", setup.compile.effect.iter().cloned().collect()),
            ("-E", setup.compile.entry.iter().cloned().collect()),
            ("-T", setup.compile.profile.iter().cloned().collect()),
            ("-D", setup.compile.define.clone()),
            ("-I", setup.compile.include.iter().map(file).collect()),
            ("--engine", setup.compile.engine.iter().map(file).collect()),
            ("--set", assigned(&[&setup.scene.set[..], pair.held.as_slice()].concat())),
            ("--texture", assigned(&setup.scene.textures)),
            ("--time", setup.scene.time.iter().map(f32::to_string).collect()),
            (
                "--shape",
                setup
                    .scene
                    .shape
                    .iter()
                    .flat_map(ValueEnum::to_possible_value)
                    .map(|it| it.get_name().into())
                    .collect(),
            ),
            ("--size", setup.capture.size.into_iter().map(String::from).collect()),
            ("--adapter", setup.capture.adapter.iter().cloned().collect()),
            (
                "--tolerance",
                (self.tolerance != verify::TOLERANCE).then(|| self.tolerance.to_string()).into_iter().collect(),
            ),
            ("--seed", vec![trial.seed.to_string()]),
            ("--trial", vec![trial.number.to_string()]),
        ];
        words.extend(setup.compile.fixed_function.then(|| "--fixed-function".into()));
        words.extend(setup.compile.legacy_multiply.then(|| "--legacy-multiply".into()));
        for (flag, values) in flags {
            words.extend(values.into_iter().flat_map(|value| [flag.into(), value]));
        }
        format!("slicelight verify {}", words.iter().map(|word| files::quote(word)).collect::<Vec<_>>().join(" "))
    }
}

/// The Direct3D 9 programs that a proof drew, with their budgets; or else only its `name`.
fn programs_of(proof: &Proof, name: &str) -> Vec<Json> {
    let passes = proof.findings.iter().flat_map(|finding| finding.pair.original.programs.iter());
    let mut seen = BTreeSet::new();
    let programs = passes.flat_map(|pass| &pass.d3d9).flat_map(|it| &it.programs).filter(|it| seen.insert(it.name()));
    let counted: Vec<_> = programs.flat_map(|it| it.count()).map(|it| it.describe()).collect();
    if counted.is_empty() { vec![json!({"name": name})] } else { counted }
}

fn describe(finding: &Finding) -> Json {
    let pair = &finding.pair;
    let switches = [&pair.defines[..], &pair.switches].concat();
    let mut entry = json!({"trial": pair.trial.number, "status": finding.status(), "time": pair.view.time, "size": pair.size().to_array(), "switches": switches});
    finding.outcome.iter().for_each(|outcome| entry["pixels"] = json!(outcome.tally()));
    finding.doubt().into_iter().for_each(|doubt| entry["reason"] = doubt.into());
    entry
}

/// As a line of text, and as JSON.
fn describe_difference(Difference { pixel, step, original }: &Difference) -> (String, Json) {
    let (name, value) = (&step.site.name, &step.value);
    let place: String = step.site.line.iter().map(|line| format!("{line}: ")).collect();
    let mut entry = step.site.describe();
    (entry["original"], entry["translation"]) = (original.describe(), value.describe());
    entry["pixel"] = pixel.to_array().into();
    (format!("  first difference: {place}`{name}` is {value}, but {original} in the original\n"), entry)
}
