//! `slicelight compare`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use image::RgbaImage;
use rayon::prelude::*;

use crate::codecs::picture::{png_encoder, write_png};
use crate::compare::{self, OtherAdapter, Tolerance, Verdict};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files, Found, Staged};
use crate::formats::{self, Content};

#[derive(clap::Args)]
pub struct Arguments {
    /// The reference: an image, or a folder of them
    a: PathBuf,
    /// The image or folder to compare with it
    b: PathBuf,
    /// Write a heat map; for folders, a folder with one for each pair that fails
    #[arg(short, long, value_name = "DIFF.png")]
    output: Option<PathBuf>,
    /// The gate's limits, in levels [default: global=0.1,local=1.5,alpha=1]
    #[arg(long, value_name = "LIMIT=N,...")]
    tolerance: Option<Tolerance>,
    /// Print the measures as JSON
    #[arg(long)]
    json: bool,
}

/// What is kept of one pair.
struct Outcome {
    passes: bool,
    text: String,
    other_adapter: Option<OtherAdapter>,
    json: serde_json::Map<String, serde_json::Value>,
    map: Option<Map>,
}

/// What is to be done at a heat map's path.
enum Map {
    Write(Staged),
    /// The pair needs no heat map, so a stale one is removed.
    Clear(PathBuf),
}

/// The PNG text that tells a heat map from a user's own picture.
const MARK: (&str, &str) = ("Title", "Slicelight heat map");

impl Map {
    fn stage(files: &Files, path: &Path, image: &RgbaImage) -> Result<Self> {
        let mut bytes = Vec::new();
        let mut encoder = png_encoder(&mut bytes, image.width(), image.height());
        encoder.add_text_chunk(MARK.0.into(), MARK.1.into()).map_err(Diagnostic::error)?;
        write_png(encoder, image)?;
        files.stage(path, Content::PNG, &bytes).map(Self::Write)
    }

    fn is_at(files: &Files, path: &Path) -> bool {
        let reader = files.peek(path).ok().map(|bytes| png::Decoder::new(Cursor::new(bytes)).read_info());
        let is_mark = |text: &png::text_metadata::TEXtChunk| (&*text.keyword, &*text.text) == MARK;
        matches!(reader, Some(Ok(reader)) if reader.info().uncompressed_latin1_text.iter().any(is_mark))
    }

    fn commit_all(files: &Files, maps: impl Iterator<Item = Self>) -> Result<()> {
        let (mut staged, mut stale) = (Vec::new(), Vec::new());
        for map in maps {
            match map {
                Self::Write(map) => staged.push(map),
                Self::Clear(path) => stale.push(path),
            }
        }
        Staged::commit_all(staged)?;
        stale.iter().filter(|path| Self::is_at(files, path)).try_for_each(|path| files.remove_output(path))
    }
}

impl Outcome {
    fn new(verdict: &Verdict, map: Option<Map>) -> Self {
        let head = if verdict.passes() { "pass".into() } else { format!("fail: {}", verdict.faults.join("; ")) };
        let text = format!("{head}\n  {}", verdict.summary()).trim_end().to_owned() + "\n";
        Self { passes: verdict.passes(), text, other_adapter: verdict.other_adapter.clone(), json: verdict.json(), map }
    }
}

pub fn run(files: &Files, arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { a, b, output, .. } = arguments;
    let (outcomes, json, text) = if files.is_folder(a) && files.is_folder(b) {
        let (names, outcomes): (Vec<_>, Vec<_>) = folders(files, arguments)?.into_iter().unzip();
        let named = || names.iter().zip(&outcomes);
        let entry = |(name, outcome): (&String, &Outcome)| {
            [("path".to_owned(), name.as_str().into())].into_iter().chain(outcome.json.clone()).collect()
        };
        let entries: Vec<serde_json::Map<_, _>> = named().map(entry).collect();
        let passing = outcomes.iter().filter(|outcome| outcome.passes).count();
        let failures = named().filter(|(_, outcome)| !outcome.passes);
        let text: String = failures.map(|(name, outcome)| format!("{name}: {}", outcome.text)).collect();
        let json = serde_json::json!({"ok": passing == names.len(), "files": entries});
        (outcomes, json, format!("{text}{passing} of {} images pass\n", names.len()))
    } else {
        if let Some(output) = output {
            if files::extension(output) != "png" {
                return Err(Diagnostic::error("a heat map is a PNG file, so the name must end in .png").in_file(output));
            }
            check_outside_inputs(output, arguments)?;
        }
        let outcome = pair(files, &read(files, a, b)?, arguments, output.as_deref(), true)?;
        let (json, text) = (outcome.json.clone().into(), outcome.text.clone());
        (vec![outcome], json, text)
    };
    let others: BTreeSet<_> = outcomes.iter().filter_map(|outcome| outcome.other_adapter.as_ref()).collect();
    let notes: String = others.iter().map(|other| format!("{} was {other}\n", a.display())).collect();
    let failed = outcomes.iter().any(|outcome| !outcome.passes);
    Map::commit_all(files, outcomes.into_iter().filter_map(|outcome| outcome.map))?;
    if arguments.json { super::print_json(&json) } else { super::print(text + &notes) }?;
    Ok(ExitCode::from(u8::from(failed)))
}

fn check_outside_inputs(output: &Path, Arguments { a, b, .. }: &Arguments) -> Result<()> {
    if [a, b].iter().any(|input| files::identity(output).starts_with(files::identity(input))) {
        return Err(Diagnostic::error("a heat map cannot go in place of what is compared, or among it").in_file(output));
    }
    Ok(())
}

struct InputImage {
    image: RgbaImage,
    adapter: Option<String>,
}

fn read(files: &Files, a: &Path, b: &Path) -> Result<[InputImage; 2]> {
    let read = |path| -> Result<InputImage> {
        let bytes = files.read(path)?;
        let image =
            compare::decode(path, &bytes).map_err(|error| formats::recognise(path, &bytes).err().unwrap_or(error))?;
        Ok(InputImage { image, adapter: compare::recorded_adapter(&bytes) })
    };
    let (a, b) = rayon::join(|| read(a), || read(b));
    Ok([a?, b?])
}

/// Stages the heat map at `map` if the pair fails, or `always`.
fn pair(
    files: &Files,
    [a, b]: &[InputImage; 2],
    arguments: &Arguments,
    map: Option<&Path>,
    always: bool,
) -> Result<Outcome> {
    let other_adapter = match (&a.adapter, &b.adapter) {
        (Some(a), Some(b)) if a != b => Some(a.clone()),
        _ => None,
    };
    let (a, b) = (&a.image, &b.image);
    let verdict = Verdict::between_adapters(a, b, arguments.tolerance.unwrap_or_default(), other_adapter);
    let map = map.map(|path| match &verdict.measures {
        Some((_, flip)) if always || !verdict.passes() => Map::stage(files, path, &compare::heat_map(a, b, flip)),
        _ => Ok(Map::Clear(path.into())),
    });
    Ok(Outcome::new(&verdict, map.transpose()?))
}

/// Also of a type that cannot be decoded, so that its pair fails and is not passed over.
fn is_image(path: &Path) -> bool {
    const MORE: [&str; 12] = ["blp", "psd", "xcf", "ktx", "ktx2", "pvr", "astc", "heic", "heif", "jxl", "jp2", "svg"];
    image::ImageFormat::from_path(path).is_ok() || MORE.contains(&&*files::extension(path))
}

/// Pairs images by their paths below the folders. One that has no partner, or cannot be read, fails.
fn folders(files: &Files, arguments: &Arguments) -> Result<Vec<(String, Outcome)>> {
    let Arguments { a, b, output, .. } = arguments;
    let mut unreachable = BTreeMap::new();
    let [mut names, others] = [a, b].map(|folder| {
        let mut names = BTreeSet::new();
        for Found { path, problem } in files.search(folder, is_image) {
            let below = path.strip_prefix(folder).ok().filter(|below| *below != Path::new(""));
            let name = below.unwrap_or(Path::new(".")).to_string_lossy().replace('\\', "/");
            unreachable.extend(problem.map(|problem| (name.clone(), problem)));
            names.insert(name);
        }
        names
    });
    // Names that differ only in letter case are a pair.
    let unpaired: BTreeSet<_> = names.difference(&others).map(|name| name.to_lowercase()).collect();
    names.extend(others.into_iter().filter(|name| !unpaired.contains(&name.to_lowercase())));
    names.extend(unreachable.keys().cloned());
    if names.is_empty() {
        return Err(Diagnostic::error("neither folder has an image").in_file(a));
    }
    let judge = |name: String| {
        let map = output.as_ref().map(|folder| match files::extension(name.as_ref()).as_str() {
            "png" => folder.join(&name),
            _ => folder.join(format!("{name}.png")),
        });
        map.iter().try_for_each(|map| check_outside_inputs(map, arguments))?;
        let in_a_line = |error: &Diagnostic| {
            let place = error.place.iter().map(|place| format!("{place}: "));
            place.chain([error.message.clone()]).collect()
        };
        let images = match [a, b].map(|folder| files.find(folder, &name)) {
            _ if let Some(problem) = unreachable.get(&name) => Err(in_a_line(problem)),
            [Ok(a), Ok(b)] => read(files, &a, &b).map_err(|error| in_a_line(&error)),
            [Err(missing), _] | [_, Err(missing)] => Err(format!("{} is missing", missing.display())),
        };
        let outcome = match images {
            Ok(images) => pair(files, &images, arguments, map.as_deref(), false)?,
            Err(fault) => Outcome::new(&Verdict::failed(fault), map.map(Map::Clear)),
        };
        Ok((name, outcome))
    };
    let judge = super::waiting::counted(names.len(), "pictures", judge);
    names.into_par_iter().map(judge).collect()
}
