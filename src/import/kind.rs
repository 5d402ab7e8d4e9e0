//! Tells what a file is: a binary file by its content, a text file by its extension.

use std::path::{Path, PathBuf};

use super::{Content, Model, content, foreign};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files, Kind};
use crate::format::enviro::Variant;
use crate::format::paradise::{Holds, is_bundle};
use crate::format::wow::{blp, m2, wmo};

const OPENED: &str = "Slicelight opens ENVIRO.DAT, Paradise bundles, .gltf, .glb, .obj, .wmo, .m2, .wfx, .effect, .mtl, \
                      .frag, .vert, .glsl, .wgsl, .fx, .hlsl, .fxb, .pso, .vso, .cso, .bls, .png, .jpg, .tga, .blp, .dds \
                      and .toml files";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Also any binary file that is nothing else; reading it tells whether it is one.
    Environment,
    Gltf,
    Obj,
    Wmo,
    M2,
    /// A bundle of Burnout Paradise, or a resource from one.
    Paradise(Holds),
    Wfx,
    Cocos,
    CocosMaterial,
    Vertex,
    Fragment,
    Wgsl,
    Hlsl,
    /// Compiled for Direct3D 9: a program, an effect, or a `.bls`.
    Bytecode,
    Texture,
    Scene,
}

impl FileKind {
    /// Fails for a file that cannot be opened, and says what it is.
    pub fn of(path: &Path, bytes: &[u8]) -> Result<Self> {
        let kind = match files::extension(path).as_str() {
            _ if is_bundle(bytes) => Self::Paradise(Holds::detect(bytes).unwrap_or(Holds::Other)),
            _ if wmo::is_wmo(bytes) => Self::Wmo,
            _ if m2::is_m2(bytes) => Self::M2,
            _ if blp::is_blp(bytes) || bytes.starts_with(crate::format::dds::MAGIC) => Self::Texture,
            _ if super::d3d9::is_bytecode(bytes) => Self::Bytecode,
            _ if Variant::detect(bytes).is_some() => Self::Environment,
            _ if bytes.starts_with(b"glTF") => Self::Gltf,
            _ if bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xFF\xD8\xFF") => Self::Texture,
            _ if let Some(name) = foreign::name(bytes) => return Err(not_opened(path, &format!("this is {name}"))),
            "gltf" | "glb" => Self::Gltf,
            "obj" => Self::Obj,
            "wmo" => Self::Wmo,
            "m2" => Self::M2,
            "skin" => {
                return Err(Diagnostic::error("a skin is only a part of a model").in_file(path).help("open its .m2"));
            }
            "wfx" => Self::Wfx,
            "effect" => Self::Cocos,
            "mtl" if files::decode(bytes).trim_start().starts_with(['{', '[']) => Self::CocosMaterial,
            "vert" | "vs" | "vsh" => Self::Vertex,
            "glsl" if crate::format::text::identifiers(&files::decode(bytes)).any(|word| word == "gl_Position") => {
                Self::Vertex
            }
            "frag" | "fs" | "fsh" | "glsl" => Self::Fragment,
            "wgsl" => Self::Wgsl,
            "mtl" => {
                return Err(Diagnostic::error("this is not a Cocos material")
                    .in_file(path)
                    .help("if it belongs to an .obj, open that"));
            }
            "chunk" => {
                return Err(Diagnostic::error("a chunk is only a part of an effect")
                    .in_file(path)
                    .help("open an .effect that includes it"));
            }
            "png" | "jpg" | "jpeg" | "tga" | "blp" | "dds" => Self::Texture,
            "toml" => Self::Scene,
            "fx" | "hlsl" => Self::Hlsl,
            "fxb" | "pso" | "vso" | "bls" | "cso" => Self::Bytecode,
            "fxh" | "hlsli" => {
                return Err(Diagnostic::error("a header is only a part of a shader")
                    .in_file(path)
                    .help("open a file that includes it"));
            }
            other @ ("fbx" | "xnb" | "mgfxo") => {
                return Err(not_opened(path, &format!("this is a .{other} file")));
            }
            // A loose resource has no signature, so a known extension comes first.
            _ if let Some(holds) = Holds::detect(bytes) => Self::Paradise(holds),
            "bndl" | "bundle" => Self::Paradise(Holds::Other),
            _ if bytes.is_empty() => return Err(Diagnostic::error("the file is empty").in_file(path).help(OPENED)),
            _ if content::as_text(bytes).is_some() => {
                let error = Diagnostic::error("this is text, and its name does not say of what kind");
                return Err(error.in_file(path).help(OPENED));
            }
            _ => Self::Environment,
        };
        Ok(kind)
    }

    pub fn is_paradise(self) -> bool {
        matches!(self, Self::Paradise(_))
    }

    pub fn is_d3d9(self) -> bool {
        matches!(self, Self::Hlsl | Self::Bytecode)
    }

    pub fn is_cocos(self) -> bool {
        matches!(self, Self::Cocos | Self::CocosMaterial)
    }
}

fn not_opened(path: &Path, what: &str) -> Diagnostic {
    Diagnostic::error(format!("{what}, which cannot be opened")).in_file(path).help(OPENED)
}

/// Reads a file that has to be an ENVIRO.DAT, tagged or not, whatever its name.
pub fn environment_bytes(files: &Files, path: &Path) -> Result<Vec<u8>> {
    let bytes = files.read(path)?;
    let what = match Content::of(&bytes) {
        Content::Environment => return Ok(bytes),
        _ if bytes.is_empty() => "an empty file",
        _ if let Some(name) = foreign::name(&bytes) => name,
        _ if content::as_text(&bytes).is_some() => "text",
        Content::Unknown | Content::Paradise => return Ok(bytes),
        other => other.name(),
    };
    let help = if FileKind::of(path, &bytes).is_ok() { "`inspect` and `capture` take it" } else { OPENED };
    Err(Diagnostic::error(format!("this is {what}, not an ENVIRO.DAT")).in_file(path).help(help))
}

/// A file that has been read and recognised.
#[derive(Clone, Debug)]
pub struct Input {
    pub path: PathBuf,
    pub kind: FileKind,
    pub bytes: Vec<u8>,
}

impl Input {
    pub fn read(files: &Files, path: &Path) -> Result<Self> {
        let bytes = files.read(path)?;
        let kind = FileKind::of(path, &bytes)?;
        Ok(Self { path: path.into(), kind, bytes })
    }

    pub fn text(&self) -> String {
        files::decode(&self.bytes)
    }

    /// Reads it as a model, with the files that it names. A game path may count from one of `roots`.
    pub fn model(&self, files: &Files, roots: &[PathBuf], report: &mut Report) -> Result<Model> {
        let model = match self.kind {
            FileKind::Gltf => super::gltf::load(files, &self.path, &self.bytes, report)?,
            FileKind::Obj => super::obj::load(files, &self.path, &self.text(), report)?,
            FileKind::Wmo => super::wow::wmo::load(files, &self.path, &self.bytes, roots, report)?,
            FileKind::M2 => super::wow::m2::load(files, &self.path, &self.bytes, roots, report)?,
            _ => {
                return Err(Diagnostic::error("this is not a .gltf, .glb, .obj, .wmo or .m2 model").in_file(&self.path));
            }
        };
        if model.parts.is_empty() {
            Err(Diagnostic::error("the model has nothing to draw").in_file(&self.path))
        } else {
            super::check_size(&model).map(|()| model).map_err(|error| error.in_file(&self.path))
        }
    }
}
