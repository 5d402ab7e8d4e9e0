//! `values.toml`: an environment's header as text, which reads back to the same bits.

use std::fmt::Write;

use crate::format::enviro::Enviro;
use crate::format::toml_file::{VERSION, literal};

/// The file's values, grouped, each with its description.
pub fn write(file: &Enviro) -> String {
    let (values, fields) = (file.values(), file.variant().fields());
    let mut groups: Vec<&str> = Vec::new();
    for group in fields.iter().map(|field| field.param.group()) {
        groups.extend((!groups.contains(&group)).then_some(group));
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
