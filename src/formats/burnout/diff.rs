//! What differs between two ENVIRO.DAT files.

use super::enviro::{Enviro, ROLES, Texture};
use crate::asset::diff::{Diff, TextureChange, ValueChange};

pub fn diff(a: &Enviro, b: &Enviro) -> Diff {
    let (ours, theirs) = (a.exact_values(), b.exact_values());
    let only_b = b.params().into_iter().filter(|param| !ours.contains_key(&param.name));
    let changes = a.params().into_iter().chain(only_b).map(|param| ValueChange {
        a: ours.get(&param.name).cloned(),
        b: theirs.get(&param.name).cloned(),
        name: param.name,
    });
    let params =
        changes.filter(|change| !change.a.as_ref().zip(change.b.as_ref()).is_some_and(|(a, b)| a.same(b))).collect();
    let textures: Vec<_> = (0..a.variant().slots().max(b.variant().slots()))
        .filter_map(|slot| texture_change(slot, a.texture(slot), b.texture(slot)))
        .collect();

    let other_bytes = (a.variant() == b.variant() && a.bytes().len() == b.bytes().len()).then(|| {
        let fields = a.variant().fields().iter().map(|field| field.offset..field.offset + field.length());
        let changed =
            textures.iter().flat_map(|change| [a, b].into_iter().filter_map(|file| file.texture(change.slot)));
        let explained: Vec<_> = fields.chain(changed.flat_map(|texture| texture.record.extents())).collect();
        (0..a.bytes().len())
            .filter(|&at| a.bytes()[at] != b.bytes()[at] && !explained.iter().any(|extent| extent.contains(&at)))
            .count()
    });
    Diff {
        equal: a.bytes() == b.bytes(),
        formats: [a, b].map(|file| file.variant().to_string()),
        params,
        textures,
        resources: Vec::new(),
        other_bytes,
    }
}

fn texture_change(slot: usize, a: Option<&Texture>, b: Option<&Texture>) -> Option<TextureChange> {
    if a.map(|texture| &texture.image) == b.map(|texture| &texture.image) {
        return None;
    }
    let describe = |texture: &Texture| {
        format!("{}x{} {}", texture.record.width(), texture.record.height(), texture.record.format_name())
    };
    let alike = a.zip(b).map(|(a, b)| (&a.image, &b.image)).filter(|(a, b)| a.dimensions() == b.dimensions());
    Some(TextureChange {
        slot,
        role: ROLES.get(slot).unwrap_or(&"unknown"),
        a: a.map(describe),
        b: b.map(describe),
        pixels: alike.map(|(a, b)| a.pixels().zip(b.pixels()).filter(|(a, b)| a != b).count()),
        largest: alike.and_then(|(a, b)| a.iter().zip(b.iter()).map(|(a, &b)| a.abs_diff(b)).max()),
    })
}
