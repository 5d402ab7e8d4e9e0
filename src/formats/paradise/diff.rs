//! What differs between two Paradise files.

use crate::asset::InputFile;
use std::collections::{BTreeMap, BTreeSet};

use super::Resources;
use super::file::{Archive, Entry};
use crate::asset::diff::{Diff, ResourceChange, ValueChange};
use crate::diag::{Report, Result};

pub fn diff(a: &InputFile, b: &InputFile, report: &mut Report) -> Result<Diff> {
    let both = [Resources::open([a], report)?, Resources::open([b], report)?];
    // Two loose resources are compared whatever they are called.
    let are_loose = both.iter().all(|one| one.archives[0].flags.is_none());
    let [ours, theirs] = both.each_ref().map(|one| {
        let bare = |name: String| match name.split_once('.') {
            Some((_, constant)) if are_loose => constant.to_owned(),
            _ => name,
        };
        one.settings().into_iter().map(|setting| (bare(setting.param.name), setting.value)).collect::<BTreeMap<_, _>>()
    });
    let names: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
    let changes = names.into_iter().map(|name| ValueChange {
        name: name.clone(),
        a: ours.get(name).cloned(),
        b: theirs.get(name).cloned(),
    });
    let text = |value: &Option<crate::params::Value>| value.as_ref().map(ToString::to_string);
    let params = changes.filter(|change| text(&change.a) != text(&change.b)).collect();

    let archives = both.each_ref().map(|one| &one.archives[0]);
    let entries =
        archives.map(|archive| archive.entries.iter().map(|entry| (entry.id, entry)).collect::<BTreeMap<_, _>>());
    let mut resources = Vec::new();
    for id in entries.iter().flat_map(BTreeMap::keys).collect::<BTreeSet<_>>() {
        let (name, change) = match [0, 1].map(|side| entries[side].get(id).map(|entry| (archives[side], *entry))) {
            [Some(a), Some(b)] if are_same(a, b, report)? => continue,
            [Some((archive, entry)), other] => {
                (archive.title(entry), if other.is_some() { "changed" } else { "removed" })
            }
            [None, other] => (other.map(|(archive, entry)| archive.title(entry)).unwrap_or_default(), "added"),
        };
        resources.push(ResourceChange { id: *id, name, change });
    }
    Ok(Diff {
        equal: a.bytes == b.bytes,
        formats: archives.map(|archive| archive.platform.name().to_owned()),
        params,
        textures: Vec::new(),
        resources,
        other_bytes: (a.bytes.len() == b.bytes.len()).then_some(0),
    })
}

/// Blocks are inflated only where their stored bytes differ.
fn are_same(a: (&Archive, &Entry), b: (&Archive, &Entry), report: &mut Report) -> Result<bool> {
    for index in 0..3 {
        let [ours, theirs] = [a, b].map(|(archive, entry)| {
            let block = entry.blocks[index];
            if archive.is_compressed() { archive.file.data.get(block.start..block.start + block.stored) } else { None }
        });
        if (ours.is_none() || ours != theirs) && a.0.block(a.1, index, report)? != b.0.block(b.1, index, report)? {
            return Ok(false);
        }
    }
    Ok(a.1.ty == b.1.ty)
}
