//! A mount is read like the disk.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use slicelight::capture::still;
use slicelight::codecs::picture::encode_png;
use slicelight::document::Session;
use slicelight::files::{EntryKind, Files, Mount, Mounts};
use slicelight::options::Setup;

use crate::support::*;

#[derive(Debug)]
struct Memory(BTreeMap<PathBuf, Vec<u8>>);

impl Mount for Memory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        let found = self.0.keys().find(|file| file.starts_with(path))?;
        Some(if found == path { EntryKind::File } else { EntryKind::Folder })
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let mut names: Vec<OsString> =
            self.0.keys().filter_map(|file| Some(file.strip_prefix(folder).ok()?.iter().next()?.into())).collect();
        names.dedup();
        names
    }
}

#[test]
fn a_scene_and_all_that_it_names_open_from_a_mount_in_any_letter_case() {
    let png = encode_png(&image::RgbaImage::from_pixel(2, 2, [200, 100, 50, 255].into())).unwrap();
    let shader = "#include \"..\\Lib\\HALF.glsl\"\nuniform sampler2D t;\nvoid main() { gl_FragColor = texture2D(t, vec2(0.5)) * HALF; }";
    let held: [(_, &[u8]); 4] = [
        ("art/a.png", &png),
        ("lib/half.glsl", b"#define HALF vec4(0.5, 0.5, 0.5, 1.0)"),
        ("look.toml", b"files = ['Shaders/a.frag']\nsize = '4x4'\n[textures]\nt = 'ART/A.png'"),
        ("shaders/a.frag", shader.as_bytes()),
    ];
    let mounts =
        Mounts::default().with("disc.iso", Memory(held.map(|(path, bytes)| (path.into(), bytes.into())).into()));
    assert_eq!(Files::new(&mounts).walk("disc.iso".as_ref()), held.map(|(path, _)| Path::new("disc.iso").join(path)));

    let mut session = Session::open(&mounts, Setup::of_files(["disc.iso/look.toml"]), None).unwrap();
    session.reload();
    assert_eq!(session.problem, None);
    let (scene, view) = (session.document().scene(), session.document().view().unwrap());
    let picture = with_renderer(|renderer| still(renderer, &scene, &view).unwrap());
    assert_eq!(picture[(2, 2)].0, [100, 50, 25, 255]);
}
