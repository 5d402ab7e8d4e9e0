//! `values.toml`: an environment's header as text, which reads back to the same bits.

use crate::options::Variant;
use clap::ValueEnum;
use std::fmt::Write;

use super::enviro::Enviro;
use crate::codecs::toml_file::{TomlFile, VERSION, literal};
use crate::diag::{Diagnostic, Result};
use crate::params::{Kind, Param, Value, Values};
use crate::sky::SkyPainter;

/// Reads some or all of a header's values and the `paint.` ones, and the variant that they are of: the one named, or
/// else `otherwise`.
pub fn read(file: TomlFile, otherwise: Variant) -> Result<(Variant, Values)> {
    let (formats, assignments): (Vec<_>, Vec<_>) =
        file.assignments(file.parse()?.get_ref())?.into_iter().partition(|entry| entry.name == "format");
    let variant = formats.first().map_or(Ok(otherwise), |format| {
        Variant::from_str(&format.text, true).map_err(|_| {
            Diagnostic::unknown("format", &format.text, Variant::ALL.map(|variant| variant.to_string()))
                .at(format.place.clone())
        })
    })?;
    let params: Vec<_> = variant.fields().iter().map(|field| field.param.clone()).chain(SkyPainter::params()).collect();
    let entry = |name: &str, text: &str| {
        let param = Param::find(&params, name)?;
        let odd_flag = text.parse::<u8>().ok().filter(|&byte| byte > 1 && param.kind == Kind::Bool);
        Ok((param.name.clone(), odd_flag.map_or_else(|| param.parse_stored(text), |byte| Ok(Value::Int(byte.into())))?))
    };
    let entries = assignments
        .iter()
        .map(|given| entry(&given.name, &given.text).map_err(|error: Diagnostic| error.at(given.place.clone())));
    Ok((variant, entries.collect::<Result<_>>()?))
}

/// The file's values, grouped, each with its description.
pub fn write(file: &Enviro) -> String {
    let (values, fields) = (file.exact_values(), file.variant().fields());
    let mut groups: Vec<&str> = Vec::new();
    for group in fields.iter().map(|field| field.param.group()) {
        if !groups.contains(&group) {
            groups.push(group);
        }
    }
    let mut text = format!("version = {VERSION}\nformat = \"{}\"\n", file.variant());
    for group in groups {
        _ = write!(text, "\n[{group}]\n");
        for (param, value) in fields
            .iter()
            .filter_map(|field| Some((&field.param, values.get(&field.param.name)?)))
            .filter(|(param, _)| param.group() == group)
        {
            _ = write!(text, "# {}\n{} = {}\n", param.help, &param.name[group.len() + 1..], literal(value));
        }
    }
    text
}
