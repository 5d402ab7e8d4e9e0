//! Finds the programs that a pass names: a user's file of that name, or else our stand-in.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use naga::ShaderStage;

use super::bls;
use super::file::{WfxEffect, Word};
use super::stand_ins::{PixelStandIn, VertexStandIn};
use super::user_shader::UserShader;
use super::wow_material::WowMaterial;
use crate::asset::{InputFile, Surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::formats::standalone::{self, WGSL, entry_points};
use crate::options::CompileRequest;
use crate::shader::{Library, Memo};

static VERTEX: LazyLock<Vec<VertexStandIn>> = LazyLock::new(VertexStandIn::all);
static PIXEL: LazyLock<Vec<PixelStandIn>> = LazyLock::new(PixelStandIn::all);

/// The program of one stage.
#[derive(Clone)]
pub enum Shader<T> {
    StandIn(T),
    UserShader(Arc<UserShader>),
}

impl<T> Shader<T> {
    pub fn user_shader(&self) -> Option<&UserShader> {
        if let Self::UserShader(user) = self { Some(user) } else { None }
    }

    pub fn stand_in(&self) -> Option<&T> {
        if let Self::StandIn(stand_in) = self { Some(stand_in) } else { None }
    }
}

/// The two programs of a pass.
pub type Programs = (Shader<VertexStandIn>, Shader<PixelStandIn>);

pub fn vertex_stand_in(name: &str) -> Option<VertexStandIn> {
    VERTEX.iter().find(|known| known.name.eq_ignore_ascii_case(stem(name))).cloned()
}

fn pixel_stand_in(name: &str) -> Option<PixelStandIn> {
    PIXEL.iter().find(|known| known.name.eq_ignore_ascii_case(stem(name))).cloned()
}

/// A shader's name without its folders and without the game's extension.
fn stem(name: &str) -> &str {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("bls")).map_or(name, |(stem, _)| stem)
}

type Compiled = Result<Option<Arc<UserShader>>>;

/// Looks beside the effect, then in the `-I` folders.
pub struct Finder<'a> {
    library: Library<'a>,
    pub request: &'a CompileRequest,
    found: Memo<(PathBuf, String, bool), Result<Option<InputFile>>>,
    compiled: Memo<(Option<PathBuf>, String, bool), Compiled>,
}

impl<'a> Finder<'a> {
    pub fn new(files: &'a Files, request: &'a CompileRequest) -> Self {
        Self { library: Library::new(files), request, found: Memo::default(), compiled: Memo::default() }
    }

    /// The game's own effects for the buildings and particles among `surfaces`, from the first `-I` folder that has each file.
    pub fn game_effects(&self, surfaces: &[Surface], report: &mut Report) -> Result<Vec<WfxEffect>> {
        let (files, mut effects) = (self.library.files, Vec::new());
        let asked = surfaces.iter().filter_map(|surface| surface.native_as::<WowMaterial>()?.effect.as_ref());
        let is_asked = |family: &&str| asked.clone().any(|effect| effect.name.text.starts_with(family));
        for family in ["MapObj", "MapObjU", "Particle"].into_iter().filter(is_asked) {
            let name = &format!("Shaders/Effects/{family}.wfx");
            if let Some(path) = self.request.options.include.iter().find_map(|root| files.find(root, name).ok()) {
                effects.extend(super::file::parse(&path, files.read_text(&path)?, report)?);
            }
        }
        Ok(effects)
    }

    /// The user's file for the `stage` called `name`.
    fn file(&self, effect: &WfxEffect, name: &str, stage: ShaderStage) -> Result<Option<InputFile>> {
        let (files, is_vertex) = (self.library.files, stage == ShaderStage::Vertex);
        let (format, endings) = match is_vertex {
            true => (&standalone::VERTEX, [".wgsl", ".vert", ".vs", ".vsh", ".glsl"]),
            false => (&standalone::FRAGMENT, [".wgsl", ".frag", ".fs", ".fsh", ".glsl"]),
        };
        let has_stage = |input: &InputFile| match input.is(&WGSL) {
            // A file with an error is taken, so that the error is shown.
            true => entry_points(input).map_or(true, |all| all.iter().any(|(entry_stage, _)| *entry_stage == stage)),
            false => input.is(format),
        };
        let search = |folder: &Path| {
            let whole = endings.iter().any(|ending| name.to_lowercase().ends_with(ending));
            let names =
                if whole { vec![name.to_owned()] } else { endings.map(|ending| [name, ending].concat()).into() };
            let mut inputs =
                names.iter().filter_map(|name| Some(crate::formats::read(files, &files.find(folder, name).ok()?)));
            inputs.find(|input| input.as_ref().map_or(true, has_stage)).transpose()
        };
        let mut found = self
            .folders(effect)
            .map(|folder| self.found.get((folder.into(), name.into(), is_vertex), || search(folder)));
        found.find_map(Result::transpose).transpose()
    }

    /// The game's own program of that name, if the user has one that can run.
    fn compiled(
        &self,
        effect: &WfxEffect,
        name: Option<&Word>,
        stage: ShaderStage,
        report: &mut Report,
    ) -> Result<Option<Arc<UserShader>>> {
        let Some(name) = name.map(|name| stem(&name.text)) else { return Ok(None) };
        let (files, folders) = (self.library.files, Vec::from_iter(self.folders(effect)));
        self.compiled.get((effect.path().map(Into::into), name.into(), stage == ShaderStage::Vertex), || {
            let found = bls::find(files, &folders, name, stage, report)?;
            found.map(|file| bls::user_shader(files, &file, self.request, report)).transpose()
        })
    }

    fn folders<'e>(&'e self, effect: &'e WfxEffect) -> impl Iterator<Item = &'e Path> {
        effect.path().map(files::folder_of).into_iter().chain(self.request.options.include.iter().map(|path| &**path))
    }

    /// Whether `name` is a program for `stage`, a user's or ours.
    pub fn knows(&self, effect: &WfxEffect, name: &str, stage: ShaderStage) -> Result<bool> {
        let ours =
            if stage == ShaderStage::Vertex { vertex_stand_in(name).is_some() } else { pixel_stand_in(name).is_some() };
        let compiled = || {
            bls::find(
                self.library.files,
                &Vec::from_iter(self.folders(effect)),
                stem(name),
                stage,
                &mut Report::default(),
            )
        };
        Ok(ours || self.file(effect, name, stage)?.is_some() || compiled()?.is_some())
    }

    /// The problem of a `call` whose name is no program.
    pub fn unknown(effect: &WfxEffect, call: &str, name: &Word) -> Diagnostic {
        let vertex = VERTEX.iter().map(|known| &*known.name).filter(|_| call != "PixelShader");
        let pixel = PIXEL.iter().map(|known| &*known.name).filter(|_| call != "VertexShader");
        let nearest = crate::diag::nearest(&name.text, vertex.chain(pixel));
        let file = format!("put {}.wgsl, or a GLSL file of that name, beside the effect or in a -I folder", name.text);
        Diagnostic::error(format!("unknown {call} `{}`", name.text))
            .at(effect.place(name.start))
            .help(nearest.map_or(file.clone(), |nearest| format!("did you mean `{nearest}`? If not, {file}")))
    }

    /// The programs called `vertex` and `pixel`. A stage that is not named is the fixed function's.
    ///
    /// This is the one place where names become programs. The inner error is a name that matches no program.
    pub fn programs(
        &self,
        effect: &WfxEffect,
        [vertex, pixel]: [Option<&Word>; 2],
        report: &mut Report,
    ) -> Result<Result<Programs>> {
        let file = |name: Option<&Word>, stage| name.map_or(Ok(None), |name| self.file(effect, &name.text, stage));
        let inputs = [file(vertex, ShaderStage::Vertex)?, file(pixel, ShaderStage::Fragment)?];
        let [user_vertex, user_pixel] = UserShader::open(&self.library, inputs, self.request, report)?;
        let user_vertex = user_vertex
            .map_or_else(|| self.compiled(effect, vertex, ShaderStage::Vertex, report), |user| Ok(Some(user)))?;
        let user_pixel = user_pixel
            .map_or_else(|| self.compiled(effect, pixel, ShaderStage::Fragment, report), |user| Ok(Some(user)))?;
        let vertex = match (user_vertex, vertex) {
            (Some(user), _) => Ok(Shader::UserShader(user)),
            (None, None) => Ok(Shader::StandIn(VertexStandIn::fixed())),
            (None, Some(name)) => vertex_stand_in(&name.text)
                .map(Shader::StandIn)
                .ok_or_else(|| Self::unknown(effect, "VertexShader", name)),
        };
        let pixel = match (user_pixel, pixel) {
            (Some(user), _) => Ok(Shader::UserShader(user)),
            (None, None) => Ok(Shader::StandIn(PixelStandIn::fixed())),
            (None, Some(name)) => pixel_stand_in(&name.text)
                .map(Shader::StandIn)
                .ok_or_else(|| Self::unknown(effect, "PixelShader", name)),
        };
        if let (Err(_), Err(second)) = (&vertex, &pixel) {
            report.warn(second.clone());
        }
        Ok(vertex.and_then(|vertex| Ok((vertex, pixel?))))
    }
}
