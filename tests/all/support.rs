//! What the tests share.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex, PoisonError};

use clap::Parser;
use image::RgbaImage;
use slicelight::diag::{Report, Result};
use slicelight::document::Document;
use slicelight::formats::burnout::enviro::Enviro;
use slicelight::options::Setup;
use slicelight::render::{Gpu, Renderer};

pub const VARIANTS: [&str; 5] = ["ps2", "xbox", "x360", "psp-legends", "psp-dominator"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A temporary folder. In a command line, `@name` is a file in it and `$variant` is that sample ENVIRO.DAT.
pub struct Folder(tempfile::TempDir);

pub fn folder() -> Folder {
    // The temporary folder is behind a link on macOS, and may have a short name on Windows.
    Folder(tempfile::tempdir_in(slicelight::files::identity(&std::env::temp_dir())).unwrap())
}

/// The folder of other people's files, for the ignored tests.
pub fn samples() -> PathBuf {
    std::env::var_os("SLICELIGHT_SAMPLES").expect("SLICELIGHT_SAMPLES is not set").into()
}

pub fn sample(variant: &str) -> PathBuf {
    root().join("tests/data").join(variant).join("ENVIRO.DAT")
}

pub fn sample_bytes(variant: &str) -> Vec<u8> {
    std::fs::read(sample(variant)).unwrap()
}

pub fn read_enviro(bytes: &[u8]) -> Result<Enviro> {
    Enviro::read(Path::new("ENVIRO.DAT"), bytes.to_vec(), None, &mut Report::default())
}

impl Folder {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    pub fn solid(&self, name: &str, rgba: [u8; 4]) -> PathBuf {
        self.write(name, png(&RgbaImage::from_pixel(4, 4, rgba.into())))
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn words(&self, line: &str) -> Vec<String> {
        let expand = |word: String| match (word.strip_prefix('$'), word.split_once('@')) {
            (Some(variant), _) => sample(variant).display().to_string(),
            (_, Some((before, name))) => format!("{before}{}", self.path(name).display()),
            _ => word,
        };
        shlex::split(line).unwrap().into_iter().map(expand).collect()
    }

    pub fn setup(&self, line: &str) -> Setup {
        setup_from(self.words(line))
    }

    pub fn try_open(&self, line: &str) -> Result<(Document, Vec<String>)> {
        let mut report = Report::default();
        let document = Document::open(&slicelight::formats::files(), self.setup(line), &mut report)?;
        Ok((document, report.warnings.iter().map(ToString::to_string).collect()))
    }

    pub fn open(&self, line: &str) -> Document {
        self.try_open(line).unwrap_or_else(|error| panic!("{line}: {error}")).0
    }

    pub fn error(&self, line: &str) -> String {
        self.try_open(line).err().unwrap_or_else(|| panic!("{line} opened")).to_string()
    }

    /// Draws at 256x144 with one sample, unless `line` says otherwise.
    pub fn draw(&self, line: &str) -> RgbaImage {
        draw(&self.open(&format!("--size 256x144 --samples 1 {line}")))
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_slicelight"));
        command.args(self.words(line)).current_dir(self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        // What it prints must not depend on how busy the machine is.
        command.env("SLICELIGHT_PROGRESS", "off");
        command
    }

    /// Runs the program, checks its exit code, and returns what it printed to both streams.
    pub fn run(&self, code: i32, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let printed = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
        assert_eq!(status.code(), Some(code), "{line}: {printed}");
        printed
    }

    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_slice(&self.command(line).output().unwrap().stdout).unwrap()
    }
}

pub fn setup_from(words: Vec<String>) -> Setup {
    #[derive(Parser)]
    #[command(no_binary_name = true, args_override_self = true)]
    struct Flags {
        #[command(flatten)]
        setup: Setup,
    }
    Flags::try_parse_from(words).unwrap_or_else(|error| panic!("{error}")).setup
}

pub fn png(image: &RgbaImage) -> Vec<u8> {
    slicelight::codecs::picture::encode_png(image).unwrap()
}

/// A missing adapter fails the test.
pub fn with_renderer<T>(work: impl FnOnce(&mut Renderer) -> T) -> T {
    static RENDERER: LazyLock<Mutex<Renderer>> =
        LazyLock::new(|| Mutex::new(Renderer::new(&Gpu::open(None).unwrap_or_else(|error| panic!("{error}")))));
    work(&mut RENDERER.lock().unwrap_or_else(PoisonError::into_inner))
}

pub fn draw(document: &Document) -> RgbaImage {
    with_renderer(|renderer| {
        slicelight::capture::still(renderer, &document.scene(), &document.view().unwrap()).unwrap()
    })
}

pub fn rgb(image: &RgbaImage, x: u32, y: u32) -> [f32; 3] {
    [0, 1, 2].map(|channel| f32::from(image.get_pixel(x, y)[channel]))
}

pub fn middle(image: &RgbaImage) -> [f32; 3] {
    rgb(image, image.width() / 2, image.height() / 2)
}

#[track_caller]
pub fn assert_near(found: [f32; 3], expected: [f32; 3], tolerance: f32, what: &str) {
    assert!(
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance),
        "{what}: {found:?} is not {expected:?}"
    );
}

/// A slash also stands for this system's separator of folders.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let plain = |text: &str| text.replace(std::path::MAIN_SEPARATOR, "/");
    parts.iter().for_each(|part| assert!(plain(text).contains(&plain(part)), "`{part}` is not in: {text}"));
}

/// The pixels in which a channel differs by more than `tolerance`.
pub fn differing(a: &RgbaImage, b: &RgbaImage, tolerance: u8) -> Vec<(u32, u32)> {
    assert_eq!(a.dimensions(), b.dimensions());
    let pairs = a.enumerate_pixels().zip(b.pixels());
    pairs
        .filter(|((_, _, a), b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > tolerance))
        .map(|((x, y, _), _)| (x, y))
        .collect()
}

/// A square of side `2 * half` that faces +Z, as OBJ.
pub fn wall(half: f32) -> String {
    format!(
        "v -{half} -{half} 0\nv {half} -{half} 0\nv {half} {half} 0\nv -{half} {half} 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n"
    )
}

/// PSP light that shows a vertical surface's own colour.
pub const PLAIN_LIGHT: &str = "--set light.ambient=1,1,1 --set light.diffuse=0,0,0 --set light.specular=0,0,0";

/// Polls until `done`, and fails after a time that only a fault would reach.
#[track_caller]
pub fn wait_for(what: &str, mut done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !done() {
        assert!(start.elapsed().as_secs() < 60, "gave up waiting for {what}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

/// The files below `folder` that have an extension, in order of name.
pub fn files_below(folder: &Path, extension: &str) -> Vec<PathBuf> {
    slicelight::files::Files::default()
        .walk(folder)
        .into_iter()
        .filter(|path| slicelight::files::extension(path) == extension)
        .collect()
}

pub fn count_files(folder: &Folder, name: &str) -> usize {
    std::fs::read_dir(folder.path(name)).map_or(0, Iterator::count)
}
