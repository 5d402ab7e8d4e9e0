//! Tells what a file is: a binary file by its content, a text file by its extension.

use std::path::{Path, PathBuf};

use super::Model;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::format::enviro::Variant;
use crate::format::paradise::{Holds, is_bundle};
use crate::format::wow::{blp, m2, wmo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Also anything that is nothing else; reading it tells whether it is one.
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
        let kind = match files::extension(path).as_str() {
            _ if is_bundle(&bytes) => FileKind::Paradise(Holds::detect(&bytes).unwrap_or(Holds::Other)),
            _ if wmo::is_wmo(&bytes) => FileKind::Wmo,
            _ if m2::is_m2(&bytes) => FileKind::M2,
            _ if blp::is_blp(&bytes) || bytes.starts_with(crate::format::dds::MAGIC) => FileKind::Texture,
            _ if super::d3d9::is_bytecode(&bytes) => FileKind::Bytecode,
            _ if Variant::detect(&bytes).is_some() => FileKind::Environment,
            _ if bytes.starts_with(b"glTF") => FileKind::Gltf,
            _ if bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xFF\xD8\xFF\xE0") => FileKind::Texture,
            "gltf" | "glb" => FileKind::Gltf,
            "obj" => FileKind::Obj,
            "wmo" => FileKind::Wmo,
            "m2" => FileKind::M2,
            "skin" => {
                return Err(Diagnostic::error("a skin is only a part of a model").in_file(path).help("open its .m2"));
            }
            "wfx" => FileKind::Wfx,
            "effect" => FileKind::Cocos,
            "mtl" if files::decode(&bytes).trim_start().starts_with(['{', '[']) => FileKind::CocosMaterial,
            "vert" | "vs" | "vsh" => FileKind::Vertex,
            "glsl" if crate::format::text::identifiers(&files::decode(&bytes)).any(|word| word == "gl_Position") => {
                FileKind::Vertex
            }
            "frag" | "fs" | "fsh" | "glsl" => FileKind::Fragment,
            "wgsl" => FileKind::Wgsl,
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
            "png" | "jpg" | "jpeg" | "tga" | "blp" | "dds" => FileKind::Texture,
            "toml" => FileKind::Scene,
            "fx" | "hlsl" => FileKind::Hlsl,
            "fxb" | "pso" | "vso" | "bls" | "cso" => FileKind::Bytecode,
            "fxh" | "hlsli" => {
                return Err(Diagnostic::error("a header is only a part of a shader")
                    .in_file(path)
                    .help("open a file that includes it"));
            }
            other @ ("fbx" | "xnb" | "mgfxo") => {
                let help = "Slicelight opens ENVIRO.DAT, Paradise bundles, .gltf, .glb, .obj, .wmo, .m2, .wfx, .effect, .mtl, .frag, \
                            .vert, .wgsl, .fx, .hlsl, .fxb, .pso, .vso, .bls, .png, .jpg, .tga, .blp, .dds and .toml files";
                return Err(Diagnostic::error(format!("a .{other} file cannot be opened")).in_file(path).help(help));
            }
            // A loose resource has no signature, so a known extension comes first.
            _ if let Some(holds) = Holds::detect(&bytes) => FileKind::Paradise(holds),
            "bndl" | "bundle" => FileKind::Paradise(Holds::Other),
            _ => FileKind::Environment,
        };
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
