//! Makes the WGSL that naga wrote read more like its source. naga gives every load a `let`, and alters some names.

use std::collections::{HashMap, HashSet};

use crate::format::text::identifiers;

/// `text` with each identifier replaced by what `new` gives for it, which is also told where that stands.
pub(super) fn replace_words<S: AsRef<str>>(text: &str, mut new: impl FnMut(&str, usize) -> Option<S>) -> String {
    let (mut replaced, mut done) = (String::new(), 0);
    for word in identifiers(text) {
        let at = word.as_ptr().addr() - text.as_ptr().addr();
        if let Some(new) = new(word, at) {
            replaced.extend([&text[done..at], new.as_ref()]);
            done = at + word.len();
        }
    }
    replaced + &text[done..]
}

pub fn tidy(wgsl: &str) -> String {
    let functions: HashSet<_> = wgsl.lines().filter_map(|line| identifiers(line.strip_prefix("fn ")?).next()).collect();
    restore_names(&wgsl.split_inclusive("\n}\n").map(|item| fold_temporaries(item, &functions)).collect::<String>())
}

/// Moves a temporary that is used once into its use, if nothing that could change its value stands between.
fn fold_temporaries(function: &str, functions: &HashSet<&str>) -> String {
    let mut uses = HashMap::<_, usize>::new();
    identifiers(function).filter(|word| word.starts_with("_e")).for_each(|word| *uses.entry(word).or_default() += 1);
    let (mut folded, mut waiting) = (String::new(), Vec::<(String, String, String)>::new());
    for line in function.lines().map(str::trim_end) {
        let line =
            replace_words(line, |word, _| Some(waiting.remove(waiting.iter().position(|(name, ..)| name == word)?).1));
        // A call's result that is at once stored in a variable, or returned.
        let last = folded.trim_end().rfind('\n').map_or(0, |end| end + 1);
        let call = folded[last..]
            .trim()
            .strip_prefix("let ")
            .and_then(|rest| rest.split_once(" = "))
            .filter(|(name, _)| name.starts_with("_e") && uses.get(name) == Some(&2) && waiting.is_empty());
        let joined = call.and_then(|(name, value)| {
            Some(
                line.strip_suffix(';')?
                    .strip_suffix(name)
                    .filter(|start| start.trim() == "return" || start.ends_with(" = ") && !start.contains('['))?
                    .to_owned()
                    + value
                    + "\n",
            )
        });
        if let Some(joined) = joined {
            folded.replace_range(last.., &joined);
            continue;
        }
        let temporary =
            line.trim_start().strip_prefix("let ").and_then(|rest| rest.strip_suffix(';')?.split_once(" = "));
        let is_pure =
            |value: &str| !identifiers(value).any(|word| functions.contains(word) || word.starts_with("atomic"));
        match temporary.filter(|(_, value)| is_pure(value)) {
            Some((name, value)) if uses.get(name) == Some(&2) && value.len() < 80 => {
                waiting.push((name.into(), value.into(), line.clone()))
            }
            Some((name, _)) if uses.get(name) == Some(&1) && name.starts_with("_e") => {}
            Some(_) => folded.extend([&line, "\n"]),
            None => folded.extend(waiting.drain(..).map(|(.., line)| line).chain([line]).map(|line| line + "\n")),
        }
    }
    folded
}

/// Names each uniform block's variable after its type, and drops the `_` that naga puts after a final digit.
fn restore_names(wgsl: &str) -> String {
    let mut taken: HashSet<_> = identifiers(wgsl).map(str::to_owned).collect();
    let blocks =
        wgsl.lines().filter_map(|line| line.strip_prefix("var<uniform> ")?.strip_suffix(';')?.split_once(": "));
    let is_type = |name: &str| {
        name.len() < 8
            && ["vec", "mat", "f16", "f32", "f64", "i32", "i64", "u32", "u64"]
                .iter()
                .any(|start| name.starts_with(start))
    };
    let marked = identifiers(wgsl).filter_map(|word| {
        Some((
            word,
            word.strip_suffix('_')
                .filter(|name| name.ends_with(|last: char| last.is_ascii_digit()) && !is_type(name))?
                .to_owned(),
        ))
    });
    let wanted = blocks.map(|(name, ty)| (name, format!("u_{}", ty.trim_end_matches('_')))).chain(marked);
    let names: HashMap<_, _> = wanted.filter(|(_, new)| taken.insert(new.clone())).collect();
    replace_words(wgsl, |word, at| {
        names.get(word).filter(|new| !new.starts_with("u_") || word.ends_with('_') || !wgsl[..at].ends_with('.'))
    })
}
