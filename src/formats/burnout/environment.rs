//! An ENVIRO.DAT as an environment.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use image::RgbaImage;

use super::enviro::{Enviro, PANORAMA, ROLES};
use super::painting::{self, cloud_width};
use super::{lighting, look, transfer, values_file};
use crate::asset::{EnvironmentSource, InputFile, Look, TextureSlot};
use crate::codecs::toml_file::TomlFile;
use crate::diag::{Diagnostic, Place, Report, Result};
use crate::files;
use crate::options::Variant;
use crate::params::{Assignment, Param, Value, Values};
use crate::scene::{Environment, Light, Lighting, SceneGraph};
use crate::sky::{self, SkyPainter, SkyTexture, SkyTextures};

pub fn noon(variant: Option<Variant>) -> Result<Enviro> {
    match variant {
        None | Some(Variant::PspLegends) => {
            embedded("built-in noon", include_bytes!("../../../scenes/noon/ENVIRO.DAT"))
        }
        Some(variant) => create(variant, &[]),
    }
}

pub fn studio() -> Result<Enviro> {
    embedded("built-in studio", include_bytes!("../../../scenes/studio/ENVIRO.DAT"))
}

fn embedded(name: &str, bytes: &[u8]) -> Result<Enviro> {
    Enviro::read(Path::new(name), bytes.to_vec(), None, &mut Report::default())
}

/// Makes a complete file. `assignments` may set its header values and the `paint.` values of its textures.
pub fn create(variant: Variant, assignments: &[Assignment]) -> Result<Enviro> {
    let mut values: Values =
        variant.fields().iter().map(|field| (field.param.name.clone(), field.default.clone())).collect();
    let params: Vec<_> = variant.fields().iter().map(|field| field.param.clone()).chain(SkyPainter::params()).collect();
    let spelled = Look::expand(assignments, |it| Some(look::values(variant, it)))?;
    spelled.iter().try_for_each(|assignment| assignment.apply(&params, &mut values))?;
    // A new file's sun and light agree, unless both are given.
    let given = |name: &str| assignments.iter().any(|assignment| assignment.name.eq_ignore_ascii_case(name));
    for (from, to) in [("sun.direction", "light.direction"), ("light.direction", "sun.direction")] {
        if variant.is_psp() && given(from) && !given(to) {
            values.insert(to.into(), (-values[from].vec3()).to_array().into());
        }
    }
    Enviro::create(variant, &values, &SkyPainter::new(&values).textures(cloud_width(variant)))
}

/// The values to draw `file` with: its own, with defaults for those that a bare header leaves zero.
pub fn values_of(file: &Enviro, report: &mut Report) -> Values {
    let mut values = file.values();
    if file.tagged() {
        return values;
    }
    // The earliest public tables omit these, so a header built from them holds zeros: no corona or no sun.
    for field in file.variant().fields().iter().filter(|field| !field.early) {
        let name = &field.param.name;
        let default = if name == "sun.scale_y" { &values["sun.scale_x"] } else { &field.default }.clone();
        let blank = values.get(name).is_none_or(|value| value.component(0) == 0.0 && default.component(0) != 0.0);
        if blank && !field.param.is_unused {
            report.warn(
                Diagnostic::error(format!("{name} is blank in this bare header; {default} is used"))
                    .at(Place::byte(&file.path, field.offset)),
            );
        }
        if blank {
            values.insert(name.clone(), default);
        }
    }
    // Those tables also call the light's direction the sun's position.
    if !file.variant().is_psp() && values["light.direction"].component(1) > 0.0 {
        values.insert("light.direction".into(), Value::from((-values["light.direction"].vec3()).to_array()));
    }
    values
}

/// Whether the file is that of a route on which Burnout 3 turns the sun off.
fn is_sunless(path: &Path) -> bool {
    let folder = files::identity(path).with_file_name("").to_string_lossy().to_uppercase();
    let routes = ["US/P2_V1", "US/P2_V2", "EU/M2_V1", "EU/M2_V2"];
    routes.iter().any(|route| Path::new(&folder).ends_with(route))
}

/// The textures of a file, with something in place of each that it lacks.
#[derive(Clone, Debug)]
struct Textures {
    textures: SkyTextures,
    /// Burnout 3 draws no sun on a track with no corona texture.
    has_sun: bool,
}

impl Textures {
    /// `extra` holds images for the slots that the file leaves empty.
    fn new(file: &Enviro, values: &Values, extra: &[(usize, Arc<RgbaImage>)]) -> Self {
        let stored = |role: SkyTexture| {
            let given = extra.iter().rfind(|(slot, _)| *slot == role as usize).map(|(_, image)| image);
            given.or_else(|| Some(&file.texture(role as usize)?.image)).cloned()
        };
        let paint = SkyPainter::new(values);
        // In a whole file an empty slot means that there is none; a bare header only lacks them.
        let bare = !file.tagged() || file.textures().is_empty();
        let nothing = || Arc::new(RgbaImage::new(1, 1));
        let gradient = stored(SkyTexture::Gradient).unwrap_or_else(|| paint.gradient().into());
        let clouds =
            stored(SkyTexture::Clouds).unwrap_or_else(|| if bare { paint.clouds(512).into() } else { nothing() });
        let reflected = stored(SkyTexture::Reflection).unwrap_or_else(|| if bare { clouds.clone() } else { nothing() });
        let panorama = sky::panorama(&gradient, &reflected, lighting::cloud_top(file.variant())).into();
        let has_sun =
            file.variant().is_psp() || (bare || stored(SkyTexture::Corona).is_some()) && !is_sunless(&file.path);
        let corona =
            stored(SkyTexture::Corona).unwrap_or_else(|| if has_sun { sky::corona().into() } else { nothing() });
        Self { textures: [gradient, clouds, panorama, corona], has_sun }
    }

    fn environment(&self, variant: Variant, values: &Values) -> Environment {
        let (lighting, sky) = match variant.is_psp() {
            true => lighting::psp(values),
            false => lighting::console(variant, values, &self.textures[SkyTexture::Gradient as usize], self.has_sun),
        };
        sky.environment(lighting, self.textures.clone())
    }
}

#[derive(Debug)]
pub struct TrackEnvironment {
    file: Enviro,
    /// `None` until those that the file lacks are painted.
    textures: Option<Textures>,
    /// The user's images, which stay over a painted sky.
    images: Vec<(usize, Arc<RgbaImage>)>,
    /// The last copy that was painted.
    painted: Mutex<Option<(SkyPainter, Arc<Self>)>>,
}

impl TrackEnvironment {
    pub fn new(file: Enviro) -> Self {
        Self { file, textures: None, images: Vec::new(), painted: Mutex::default() }
    }

    /// An image goes through its slot's own encoding, so that the picture shows what the game would get.
    fn with_images(
        mut file: Enviro,
        images: &[(usize, Arc<RgbaImage>)],
        values: &Values,
        report: &mut Report,
    ) -> Result<Self> {
        let mut extra = Vec::new();
        for (slot, image) in images {
            match *slot {
                PANORAMA if file.textures().is_empty() => {
                    extra.extend(painting::from_photograph(file.variant(), image).map(Arc::new).into_iter().enumerate())
                }
                slot if slot == PANORAMA || file.texture(slot).is_some() => {
                    painting::set_texture(&mut file, slot, image, report)?
                }
                slot => extra.push((slot, Arc::clone(image))),
            }
        }
        Ok(Self { textures: Some(Textures::new(&file, values, &extra)), images: images.into(), ..Self::new(file) })
    }

    fn painted_copy(&self, values: &Values) -> Option<Arc<Self>> {
        let painter = SkyPainter::asked_for(values)?;
        let last = || self.painted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = last().as_ref().filter(|known| known.0 == painter) {
            return Some(Arc::clone(known));
        }
        // The images' notices were given when they were first bound.
        let (mut file, report) = (self.file.clone(), &mut Report::default());
        painting::paint(&mut file, &painter, report).ok()?;
        let copy = Arc::new(Self::with_images(file, &self.images, values, report).ok()?);
        *last() = Some((painter, Arc::clone(&copy)));
        Some(copy)
    }
}

impl EnvironmentSource for TrackEnvironment {
    fn format_name(&self) -> String {
        self.file.variant().to_string()
    }

    fn params(&self) -> Vec<Param> {
        [self.file.params(), SkyPainter::params().into()].concat()
    }

    fn values(&self, report: &mut Report) -> Values {
        let paint = SkyPainter::params().map(|param| (param.name, Value::AUTO));
        values_of(&self.file, report).into_iter().chain(paint).collect()
    }

    fn automatic(&self, values: &Values) -> Values {
        let is_on = SkyPainter::asked_for(values).is_some();
        let stored = if is_on { Values::new() } else { self.starting_values() };
        let painter = SkyPainter::new(&values.clone().into_iter().chain(stored).collect());
        painter.values().into_iter().chain([("paint.enabled".into(), Value::Bool(is_on))]).collect()
    }

    fn starting_values(&self) -> Values {
        let gradient = self.file.texture(SkyTexture::Gradient as usize);
        gradient.map(|gradient| SkyPainter::colors_of(&gradient.image)).unwrap_or_default()
    }

    fn look(&self, look: &Look) -> Option<Values> {
        Some(look::values(self.file.variant(), look))
    }

    fn read_values(&self, file: TomlFile) -> Result<Values> {
        let (variant, values) = values_file::read(file, self.file.variant())?;
        let (paint, header): (Values, Values) = values.into_iter().partition(|(name, _)| SkyPainter::takes(name));
        Ok(transfer::carry(&header, variant, self.file.variant()).values.into_iter().chain(paint).collect())
    }

    fn painted(&self, values: &Values) -> Option<Arc<dyn EnvironmentSource>> {
        Some(self.painted_copy(values)?)
    }

    fn holds_texture(&self, slot: usize) -> bool {
        self.file.texture(if slot == PANORAMA { SkyTexture::Gradient as usize } else { slot }).is_some()
    }

    fn note(&self, param: &str) -> Option<String> {
        let variant = self.file.variant();
        let field = variant.fields().iter().find(|field| field.param.name == param)?;
        Some(format!(
            "At 0x{:X}: offset {}, formula {}.",
            field.offset,
            variant.confidence_in(field).name(),
            field.formula.name()
        ))
    }

    fn file(&self) -> Option<InputFile> {
        Some(InputFile { path: self.file.path.clone(), format: &super::ENVIRO, bytes: self.file.bytes().to_vec() })
    }

    fn textures(&self) -> Vec<TextureSlot> {
        let slots = self.file.textures().iter().map(|texture| TextureSlot {
            slot: texture.slot,
            role: texture.role(),
            name: texture.record.name.clone(),
            encoding: texture.record.format_name().to_string(),
            image: Arc::clone(&texture.image),
            file_name: texture.file_name(),
        });
        slots.collect()
    }

    fn slot_roles(&self) -> &'static [&'static str] {
        &ROLES
    }

    fn slot_named(&self, name: &str) -> Option<usize> {
        self.file.slot_named(name).ok()
    }

    fn with_textures(
        &self,
        images: &[(usize, Arc<RgbaImage>)],
        values: &Values,
        report: &mut Report,
    ) -> Result<Option<Arc<dyn EnvironmentSource>>> {
        Ok(Some(Arc::new(Self::with_images(self.file.clone(), images, values, report)?)))
    }

    fn add_to(&self, graph: &mut SceneGraph) -> Result<()> {
        sky::add_passes(graph)
    }

    fn evaluate(&self, values: &Values) -> Environment {
        let textures = self.painted_copy(values).map_or_else(|| self.textures.clone(), |copy| copy.textures.clone());
        let textures = textures.unwrap_or_else(|| Textures::new(&self.file, values, &[]));
        textures.environment(self.file.variant(), values)
    }

    fn is_baked(&self) -> bool {
        true
    }

    fn on_baked_track(&self, live: Lighting, baked: Light) -> Lighting {
        lighting::on_baked_track(self.file.variant(), live, baked)
    }
}
