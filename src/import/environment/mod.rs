//! An ENVIRO.DAT as an environment.

mod lighting;
pub mod transfer;

use std::path::Path;
use std::sync::Arc;

use image::RgbaImage;

use crate::diag::{Diagnostic, Place, Report, Result};
use crate::format::enviro::{Enviro, Variant};
use crate::model::Environment;
use crate::params::{Assignment, Value, Values};
use crate::sky::{self, SkyPainter, SkyTexture, SkyTextures};

/// The environment that serves where none is given: noon, as `variant` stores it.
pub fn built_in(variant: Option<Variant>) -> Result<Enviro> {
    match variant {
        None | Some(Variant::PspLegends) => Enviro::read(
            Path::new("built-in noon"),
            include_bytes!("../../../scenes/noon/ENVIRO.DAT").to_vec(),
            None,
            &mut Report::default(),
        ),
        Some(variant) => create(variant, &[]),
    }
}

fn cloud_width(variant: Variant) -> u32 {
    if variant.is_psp() { 512 } else { 1024 }
}

/// Makes a complete file. `assignments` may set its header values and the `paint.` values of its textures.
pub fn create(variant: Variant, assignments: &[Assignment]) -> Result<Enviro> {
    let mut values: Values =
        variant.fields().iter().map(|field| (field.param.name.clone(), field.default.clone())).collect();
    let params: Vec<_> = variant.fields().iter().map(|field| field.param.clone()).chain(SkyPainter::params()).collect();
    assignments.iter().try_for_each(|assignment| assignment.apply(&params, &mut values))?;
    // A new file's sun and light agree, unless both are given.
    let given = |name: &str| assignments.iter().any(|assignment| assignment.name.eq_ignore_ascii_case(name));
    for (from, to) in [("sun.direction", "light.direction"), ("light.direction", "sun.direction")] {
        if variant.is_psp() && given(from) && !given(to) {
            values.insert(to.into(), (-values[from].vec3()).to_array().into());
        }
    }
    Enviro::create(variant, &values, &SkyPainter::new(&values).textures(cloud_width(variant)))
}

/// Paints the sky, clouds and reflection that `file` has, from its own values and the `paint.` ones among `given`.
pub fn repaint(file: &mut Enviro, mut given: Values, report: &mut Report) -> Result<()> {
    given.extend(file.values());
    let [painted @ .., _corona] = SkyPainter::new(&given).textures(cloud_width(file.variant()));
    for (slot, image) in painted.iter().enumerate() {
        if let Some((width, height)) = file.texture(slot).map(|texture| texture.image.dimensions()) {
            let fitted = image::imageops::resize(image, width, height, image::imageops::FilterType::Triangle);
            file.set_texture(slot, &fitted, report)?;
        }
    }
    Ok(())
}

/// The values to draw `file` with: its own, but for the gaps in a bare header.
pub fn values_of(file: &Enviro, report: &mut Report) -> Values {
    let mut values = file.values();
    if file.tagged() {
        return values;
    }
    // The earliest public tables omit these, so a header built from them holds zeros: a black frame or no sun.
    for field in file.variant().fields().iter().filter(|field| !field.early) {
        let name = &field.param.name;
        let default = if name == "sun.scale_y" { &values["sun.scale_x"] } else { &field.default }.clone();
        let blank = values.get(name).is_none_or(|value| value.component(0) == 0.0 && default.component(0) != 0.0);
        if blank && field.param.group() != "max" {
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

/// The textures of a file, with something in place of each that it lacks.
#[derive(Clone, Debug)]
pub struct Sky {
    textures: SkyTextures,
    /// Burnout 3 draws no sun on a track with no corona texture.
    has_sun: bool,
}

impl Sky {
    pub fn new(file: &Enviro, values: &Values) -> Self {
        let stored = |role: SkyTexture| file.texture(role as usize).map(|texture| Arc::clone(&texture.image));
        let paint = SkyPainter::new(values);
        // In a whole file an empty slot means that there is none; a bare header only lacks them.
        let bare = !file.tagged() || file.textures().is_empty();
        let nothing = || RgbaImage::new(1, 1);
        let gradient = stored(SkyTexture::Gradient).unwrap_or_else(|| paint.gradient().into());
        let clouds =
            stored(SkyTexture::Clouds).unwrap_or_else(|| if bare { paint.clouds(512) } else { nothing() }.into());
        let reflection = stored(SkyTexture::Reflection).unwrap_or_else(|| sky::reflection(&gradient, &clouds).into());
        let has_sun = bare || file.variant().is_psp() || stored(SkyTexture::Corona).is_some();
        let corona =
            stored(SkyTexture::Corona).unwrap_or_else(|| if has_sun { sky::corona() } else { nothing() }.into());
        Self { textures: [gradient, clouds, reflection, corona], has_sun }
    }

    /// Shows `image` in a slot that the file leaves empty.
    pub fn replace(&mut self, slot: usize, image: &Arc<RgbaImage>) {
        self.has_sun |= slot == SkyTexture::Corona as usize;
        self.textures.get_mut(slot).into_iter().for_each(|texture| *texture = Arc::clone(image));
    }

    pub fn environment(&self, variant: Variant, values: &Values) -> Environment {
        let (lighting, sky) = match variant.is_psp() {
            true => lighting::psp(values),
            false => lighting::console(variant, values, &self.textures[SkyTexture::Gradient as usize], self.has_sun),
        };
        sky.environment(lighting, self.textures.clone())
    }
}
