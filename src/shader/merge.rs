//! Joins the WGSL that naga wrote for several stages into one module.

use std::collections::HashMap;

use crate::format::text::identifiers;

/// `stages` holds each module, with the stage and pass that its `main` is named for. A declaration that an earlier
/// stage already made is left out; one that only shares its name is numbered.
pub fn merge<'a>(stages: impl IntoIterator<Item = (&'a str, naga::ShaderStage, usize)>) -> String {
    let (mut merged, mut declared) = (String::new(), HashMap::<String, String>::new());
    for (wgsl, stage, pass) in stages {
        let prefix = match stage {
            naga::ShaderStage::Vertex => "vs",
            naga::ShaderStage::Fragment => "fs",
            _ => "cs",
        };
        let entry = prefix.to_owned() + &entry_suffix(pass);
        let mut names = HashMap::<&str, String>::new();
        let wgsl = super::tidy(wgsl);
        for item in items(&wgsl) {
            let name = declared_name(item);
            // The author's own functions may have an entry point's name.
            let first = usize::from(["vs_main", "fs_main", "cs_main"].iter().any(|entry| name.starts_with(entry)));
            let spelt = |number: usize| match number {
                0 if name == "main" => entry.clone(),
                0 => name.to_owned(),
                _ => format!("{name}_s{number}"),
            };
            let text_as = |new: &str| {
                renamed(item, &|word| if word == name { Some(new) } else { names.get(word).map(String::as_str) })
            };
            let mut candidates = (first..=declared.len() + 1).map(spelt).map(|new| (text_as(&new), new));
            let Some((text, new)) = candidates.find(|(text, new)| declared.get(new).is_none_or(|known| known == text))
            else {
                continue;
            };
            if declared.insert(new.clone(), text.clone()).is_none() {
                let apart = text.contains("{\n") && !merged.ends_with("\n\n");
                merged.extend([if apart { "\n" } else { "" }, &text, if text.contains("{\n") { "\n\n" } else { "\n" }]);
            }
            names.insert(name, new);
        }
    }
    merged.trim().to_owned() + "\n"
}

/// What follows `vs` or `fs` in the name of a pass's entry point.
pub fn entry_suffix(pass: usize) -> String {
    if pass == 0 { "_main".into() } else { format!("_main_pass{pass}") }
}

/// naga ends each declaration with a `;` or a `}` on a line that is not indented.
fn items(wgsl: &str) -> impl Iterator<Item = &str> {
    let (mut start, mut end) = (0, 0);
    wgsl.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        (!line.starts_with(' ') && line.trim_end().ends_with([';', '}']))
            .then(|| wgsl[std::mem::replace(&mut start, end)..end].trim())
    })
}

/// A directive counts as its own name.
fn declared_name(item: &str) -> &str {
    let mut words = identifiers(item).skip_while(|word| !matches!(*word, "struct" | "fn" | "const" | "var")).skip(1);
    words
        .find(|word| !matches!(*word, "private" | "uniform" | "storage" | "workgroup" | "read" | "read_write"))
        .unwrap_or(item)
}

/// Members keep their names.
fn renamed<'a>(item: &str, new_name: &dyn Fn(&str) -> Option<&'a str>) -> String {
    super::tidy::replace_words(item, |word, at| {
        let is_member =
            item[..at].ends_with(['.', '@']) || item.starts_with("struct") && item[at + word.len()..].starts_with(':');
        new_name(word).filter(|_| !is_member)
    })
}
