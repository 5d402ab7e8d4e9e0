//! Changing, comparing and exporting an ENVIRO.DAT.

use std::path::Path;

use super::enviro::{Confidence, Enviro};
use super::{diff, environment, look, painting, read, transfer, values_file};
use crate::asset::diff::Diff;
use crate::asset::{Changes, EditRequest, Editable, ExportSink, InputFile, Look, Role};
use crate::codecs::picture;
use crate::codecs::toml_file::TomlFile;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, Staged};
use crate::options::Variant;
use crate::params::{Assignment, Param, Value, Values};
use crate::sky::SkyPainter;

pub(super) struct EditableEnviro;

impl Editable for EditableEnviro {
    fn write(&self, file: &InputFile, variant: Option<Variant>, changes: &Changes) -> Result<Vec<u8>> {
        let (mut edited, report) = (read(file, variant, &mut Report::default())?, &mut Report::default());
        let values = changes.values.iter().map(|change| (change.name.into(), change.value.clone())).collect();
        edited.set_values(&values);
        painting::repaint(&mut edited, values, report)?;
        for &(slot, image) in &changes.textures {
            painting::set_texture(&mut edited, slot, image, report)?;
        }
        Ok(edited.bytes().to_vec())
    }

    fn check_in_place(&self, file: &InputFile, variant: Option<Variant>, edited: &[u8], is_copy: bool) -> Result<()> {
        let Some(variant) = variant.or_else(|| Variant::detect(&file.bytes)) else { return Ok(()) };
        let refuse = |message: String| {
            Err(Diagnostic::error(message)
                .in_file(&file.path)
                .help("save to a new file: -o OUT, or Save as in the window"))
        };
        if variant.unless_tagged(&file.bytes) != variant {
            return refuse("--format contradicts the file's tag, so it is not saved in place".into());
        }
        let header = ..variant.tag_offset().min(file.bytes.len());
        if !is_copy && variant.confidence() != Confidence::Documented && file.bytes.get(header) != edited.get(header) {
            return refuse(format!(
                "the header offsets of {variant} are only inferred, so changed values are not saved in place"
            ));
        }
        Ok(())
    }

    fn edit(&self, files: &Files, file: &InputFile, request: &EditRequest, report: &mut Report) -> Result<Vec<u8>> {
        // Writing by a layout that the file's own tag contradicts would ruin it.
        let variant = request.variant.map(|variant| variant.unless_tagged(&file.bytes));
        let original = Enviro::read_for_repair(&file.path, file.bytes.clone(), variant, report)?;
        let mut edited = original.clone();
        let mut values = match request.from {
            Some(source) => take_from(&mut edited, source, request, report)?,
            None => Values::new(),
        };
        if request.repaint {
            values.insert("paint.enabled".into(), Value::Bool(true));
        }
        let params = [edited.params(), SkyPainter::params().into()].concat();
        for assignment in Look::expand(request.set, |it| Some(look::values(edited.variant(), it)))? {
            assignment.apply(&params, &mut values).map_err(|error| error.in_file(&file.path))?;
        }
        for warning in params.iter().filter(|param| values.contains_key(&param.name)).filter_map(Param::warning) {
            report.warn(warning.in_file(&file.path));
        }
        edited.set_values(&values);
        painting::repaint(&mut edited, values, report)?;
        replace_textures(files, &mut edited, request.textures, report)?;
        edited.check_values()?;
        warn_of_surprises(&original, &edited, report);
        if request.is_in_place {
            self.check_in_place(file, variant, edited.bytes(), false)?;
        }
        Ok(edited.bytes().to_vec())
    }

    fn diff(&self, [a, b]: [&InputFile; 2], variant: Option<Variant>, report: &mut Report) -> Result<Diff> {
        Ok(diff::diff(&read(a, variant, report)?, &read(b, variant, report)?))
    }

    fn export(
        &self,
        file: &InputFile,
        variant: Option<Variant>,
        sink: &ExportSink,
        report: &mut Report,
    ) -> Result<Vec<Staged>> {
        let file = read(file, variant, report)?;
        let mut staged = vec![sink("values.toml", values_file::write(&file).as_bytes(), report)?];
        for texture in file.textures() {
            staged.push(sink(&texture.file_name(), &picture::encode_png(&texture.image)?, report)?);
        }
        Ok(staged)
    }
}

/// Values that a file can hold, but that nobody is likely to want.
fn warn_of_surprises(original: &Enviro, edited: &Enviro, report: &mut Report) {
    let surprises = |file: &Enviro| {
        let values = file.values();
        let number = |name: &str| values.get(name).map(|value| value.component(0));
        let wall = number("fog.end")
            .zip(number("fog.start"))
            .filter(|(end, start)| end <= start)
            .map(|_| "fog.end is not past fog.start, so fog is a wall");
        let line = |name: &str| values.get(name).map(|value| value.vec3().normalize_or_zero());
        let astray = line("sun.direction")
            .zip(line("light.direction"))
            .filter(|(sun, light)| sun.dot(*light).abs() < 0.95)
            .map(|_| "sun.direction and light.direction no longer lie on one line, so shadows point astray");
        let sunken = line("light.direction").filter(|light| !file.variant().is_psp() && light.y > 0.0)
            .map(|_| "light.direction points upwards, so the sun is below the horizon; it is the way that light travels, so negate it");
        [wall, astray, sunken]
    };
    for (now, before) in surprises(edited).into_iter().zip(surprises(original)) {
        if let (Some(surprise), None) = (now, before) {
            report.warn(Diagnostic::error(surprise).in_file(&edited.path));
        }
    }
}

pub fn replace_textures(files: &Files, file: &mut Enviro, textures: &[Assignment], report: &mut Report) -> Result<()> {
    textures.iter().try_for_each(|texture| {
        let (slot, path) =
            (file.slot_named(&texture.name).map_err(|error| error.in_file(&file.path))?, Path::new(&texture.text));
        painting::set_texture(file, slot, &picture::decode(path, &files.read(path)?)?, report)
    })
}

/// Returns the `paint.` values that `source` has.
fn take_from(file: &mut Enviro, source: &InputFile, request: &EditRequest, report: &mut Report) -> Result<Values> {
    let (variant, values) = if source.role() == Role::Scene {
        if request.with_textures {
            return Err(Diagnostic::error("--with-textures needs an ENVIRO.DAT after --from")
                .help("use --texture SLOT=FILE for exported images"));
        }
        values_file::read(TomlFile { path: &source.path, text: &source.text() }, file.variant())?
    } else {
        let other = Enviro::read(
            &source.path,
            source.bytes.clone(),
            Variant::detect(&source.bytes).or(request.variant),
            report,
        )?;
        if request.with_textures {
            for texture in other.textures() {
                match file.texture(texture.slot) {
                    Some(_) => file.copy_texture(texture.slot, &other, report)?,
                    None => report.warn(
                        Diagnostic::error(format!(
                            "no counterpart for the texture in slot {} ({})",
                            texture.slot,
                            texture.role()
                        ))
                        .in_file(&file.path),
                    ),
                }
            }
        }
        (other.variant(), if other.tagged() { other.exact_values() } else { environment::values_of(&other, report) })
    };
    let (paint, values): (Values, Values) = values.into_iter().partition(|(name, _)| SkyPainter::takes(name));
    let carried = transfer::carry(&values, variant, file.variant());
    file.set_values(&carried.values);
    if variant.is_psp() != file.variant().is_psp() {
        let converted =
            carried.converted.iter().map(|(name, sources)| format!("{name} from {}", sources.join(" and ")));
        let kept = file.params().into_iter().map(|param| param.name).filter(|name| !carried.values.contains_key(name));
        let lists = [
            ("converted".to_owned(), converted.collect()),
            (format!("no counterpart in {} for", file.variant()), carried.dropped.clone()),
            (format!("kept, as {variant} gives no value for them:"), kept.collect::<Vec<_>>()),
        ];
        for (heading, names) in lists.iter().filter(|(_, names)| !names.is_empty()) {
            report.warn(Diagnostic::error(format!("{heading} {}", names.join(", "))).in_file(&file.path));
        }
    }
    Ok(paint)
}
