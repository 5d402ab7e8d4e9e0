//! The names of a translation's entry points, and the suffixes that tell their declarations apart.

use naga::ShaderStage;

/// What follows `vs` or `fs` in the name of a pass's entry point.
pub fn entry_suffix(pass: usize) -> String {
    if pass == 0 { "_main".into() } else { format!("_main_pass{pass}") }
}

/// The name of an entry point in a translation.
pub(super) fn entry_name(stage: ShaderStage, pass: usize) -> String {
    let prefix = match stage {
        ShaderStage::Vertex => "vs",
        ShaderStage::Fragment => "fs",
        _ => "cs",
    };
    prefix.to_owned() + &entry_suffix(pass)
}

/// What may follow a name that is taken, in a declaration that the entry point called `entry` brings.
pub(super) fn owner_suffixes(entry: &str) -> Vec<String> {
    match entry.split_once("_main") {
        Some((stage, "")) => vec![format!("_{stage}")],
        Some((stage, pass)) => vec![pass.into(), format!("_{stage}{pass}")],
        None => Vec::new(),
    }
}

/// A name without the `_pass1` that a translation adds where two passes declare it differently.
pub fn without_pass(name: &str) -> &str {
    name.rsplit_once("_pass").filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |(own, _)| own)
}

/// The same, and without the `_vs` or `_fs` for two stages.
pub fn without_owner(name: &str) -> &str {
    let name = without_pass(name);
    ["_vs", "_fs"].into_iter().find_map(|stage| name.strip_suffix(stage)).unwrap_or(name)
}
