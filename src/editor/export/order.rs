//! What is to be exported, and the `capture` flags that make it.

use std::path::{Path, PathBuf};

use glam::UVec2;

use crate::capture::FRAME;
use crate::document::Document;
use crate::options::{CaptureOptions, SAVED, Setup, Size, Sweep};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Still,
    Turntable,
    Film,
    Sweep,
    BeforeAndAfter,
}

/// How the frames are stored, by the end of the file's name.
pub const ENDINGS: [(&str, &str); 6] = [
    (".png", "One PNG"),
    (".mp4", "MP4"),
    (".webm", "WebM"),
    (".gif", "GIF"),
    (".apng", "Animated PNG"),
    ("-{frame}.png", "A PNG for each frame"),
];

impl Product {
    pub const ALL: [(Self, &str); 5] = [
        (Self::Still, "Still"),
        (Self::Turntable, "Turntable"),
        (Self::Film, "Film"),
        (Self::Sweep, "Sweep"),
        (Self::BeforeAndAfter, "Before and after"),
    ];

    pub fn description(self) -> &'static str {
        match self {
            Self::Still => "The picture as it is now.",
            Self::Turntable => "One turn about what the camera looks at, with time standing still.",
            Self::Film => "The drive, the clouds or the clip, playing on from now.",
            Self::Sweep => "One value in steps. One PNG holds them all, with labels.",
            Self::BeforeAndAfter => "A and B side by side, with labels.",
        }
    }

    /// Those of [`ENDINGS`] that suit it.
    pub fn endings(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Still | Self::BeforeAndAfter => &ENDINGS[..1],
            Self::Turntable | Self::Film => &ENDINGS[1..],
            Self::Sweep => &ENDINGS,
        }
    }

    /// A film lasts as long as the clip that plays.
    pub fn usual_seconds(self, document: &Document) -> f32 {
        let clip = document.playback.playing().map(|(_, seconds)| seconds);
        clip.filter(|&seconds| self == Self::Film && seconds > 0.0).unwrap_or(4.0)
    }

    pub fn stem(self) -> &'static str {
        ["still", "turntable", "film", "sweep", "before-after"][self as usize]
    }
}

/// The dialog's settings, which stay for the next export.
#[derive(Clone)]
pub struct Order {
    pub product: Product,
    pub size: UVec2,
    pub is_transparent: bool,
    pub seconds: f32,
    pub fps: f32,
    pub steps: u32,
    pub sweep: Sweep,
    pub output: String,
}

/// The one of [`ENDINGS`] that `name` has.
pub fn ending_of(name: &str) -> Option<&'static str> {
    let name = name.trim().to_lowercase();
    let numbered = ENDINGS[5].0;
    if name.contains(FRAME) { Some(numbered) } else { ENDINGS.iter().map(|it| it.0).find(|it| name.ends_with(it)) }
}

/// The first name with this stem and ending that nothing in `folder` has.
pub fn free_name(folder: &Path, stem: &str, ending: &str) -> PathBuf {
    let name = |number: u32| if number == 1 { format!("{stem}{ending}") } else { format!("{stem}-{number}{ending}") };
    let mut paths = (1..).map(|number| folder.join(name(number)));
    paths.find(|path| crate::capture::frame_path(path, 0).symlink_metadata().is_err()).unwrap_or_default()
}

impl Order {
    pub fn frames(&self) -> Option<u32> {
        match self.product {
            Product::Still | Product::BeforeAndAfter => None,
            Product::Turntable | Product::Film => Some(((self.seconds * self.fps).round() as u32).max(1)),
            Product::Sweep => Some(self.steps),
        }
    }

    /// `shown` captures the view. `against` is the second file of the comparison, if there is one.
    pub fn flags(&self, mut shown: Setup, against: Option<&Path>) -> Setup {
        let is_timed = matches!(self.product, Product::Turntable | Product::Film);
        let other = || against.map_or_else(|| SAVED.into(), crate::files::place);
        shown.capture = CaptureOptions {
            size: Some(Size(self.size)),
            frames: self.frames(),
            fps: is_timed.then_some(self.fps),
            orbit: self.product == Product::Turntable,
            sweep: (self.product == Product::Sweep).then(|| self.sweep.clone()),
            against: (self.product == Product::BeforeAndAfter).then(other),
            ..shown.capture
        };
        shown.scene.transparent = self.is_transparent;
        shown
    }
}
