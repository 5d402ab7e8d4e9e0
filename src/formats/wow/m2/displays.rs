//! The ways that the game's tables show a creature's model: each with its skins and its geosets.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;

use super::super::file::dbc::Row;
use super::super::file::m2::{BODY, M2, SKINS, Skin};
use super::super::{game_path, table};
use crate::asset::MaterialVariant;
use crate::diag::Report;
use crate::files::{self, Files};
use crate::options::ModelRequest;

/// A row of `CreatureDisplayInfo.dbc`.
pub struct Display {
    pub id: u32,
    /// Files in the model's folder, without `.blp`. Each may be empty.
    pub skins: [String; 3],
    pub scale: f32,
    pub opacity: f32,
    /// Whether another table gives it a character's face and equipment.
    pub is_dressed: bool,
    /// From the lowest, each 4 bits choose one geoset of a hundred. With 0 it shows all.
    pub geosets: u32,
}

impl Display {
    fn read(row: Row, has_geosets: bool) -> Self {
        Self {
            id: row.id(),
            skins: [6, 7, 8].map(|field| row.text(field).unwrap_or_default()),
            scale: row.f32(4),
            opacity: row.u32(5).min(255) as f32 / 255.0,
            is_dressed: row.u32(3) != 0,
            geosets: if has_geosets { row.u32(14) } else { 0 },
        }
    }

    pub fn shows(&self, geoset: u16) -> bool {
        match u32::from(geoset / 100) {
            group @ 1..=8 if self.geosets != 0 => u32::from(geoset % 100) == self.geosets >> (4 * (group - 1)) & 15,
            _ => true,
        }
    }
}

/// The displays of `model`, by id. The tables are read only for one that has a use for them.
pub fn find(files: &Files, model: &M2, skin: &Skin, request: &ModelRequest, report: &mut Report) -> Vec<Display> {
    let kinds = || model.textures.iter().map(|texture| texture.kind);
    let has_geosets = skin.batches.iter().any(|batch| batch.section.geoset >= 100) && kinds().all(|kind| kind != BODY);
    let has_use = has_geosets || kinds().any(|kind| SKINS.contains(&kind)) || request.variant.is_some();
    let mut read = |name| table(files, model.path(), &request.roots, name, report);
    let tables = has_use.then(|| Some((read(("CreatureModelData", 3))?, read(("CreatureDisplayInfo", 9))?)));
    let Some((models, displays)) = tables.flatten() else { return Vec::new() };

    // Of the models with its file's name, it is the one whose folders agree furthest.
    let names = |path: &Path| {
        let bare = path.with_extension("").to_string_lossy().to_lowercase();
        game_path::parts(&bare).into_iter().rev().map(str::to_owned).collect::<Vec<_>>()
    };
    let own = names(&files::identity(model.path()));
    let agreement = |row: Row| {
        let listed = names(row.text(2).unwrap_or_default().as_ref());
        (row.id(), own.iter().zip(&listed).take_while(|(own, listed)| own == listed).count())
    };
    let agreements: HashMap<_, _> = models.rows().map(agreement).collect();
    let best = agreements.values().max().filter(|&&best| best > 0);
    let rows = displays.rows().filter(|row| best.is_some() && agreements.get(&row.u32(1)) == best);
    let mut found: Vec<_> = rows.map(|row| Display::read(row, displays.fields >= 16)).collect();
    found.sort_by_key(|display| display.id);
    found
}

/// Each display by its id, and then the first with each skin by that skin's name.
fn named(displays: &[Display]) -> IndexMap<String, &Display> {
    let skins = displays.iter().map(|it| (it.skins[0].to_lowercase(), it)).filter(|(name, _)| !name.is_empty());
    let mut named = IndexMap::new();
    for (name, display) in displays.iter().map(|it| (it.id.to_string(), it)).chain(skins) {
        named.entry(name).or_insert(display);
    }
    named
}

pub fn variants(displays: &[Display]) -> Vec<MaterialVariant> {
    named(displays).into_keys().map(MaterialVariant::named).collect()
}

/// The display that is `wanted`, or else the first plain one whose skins are beside the `model`.
pub fn choose<'a>(files: &Files, model: &Path, displays: &'a [Display], wanted: Option<&str>) -> Option<&'a Display> {
    let wanted = wanted.and_then(|wanted| MaterialVariant::find(&variants(displays), wanted));
    let is_there = |skin: &String| {
        let found = |extension| files.probe().find(files::folder_of(model), &format!("{skin}.{extension}")).is_ok();
        skin.is_empty() || found("blp") || found("png")
    };
    let has_skins = displays.iter().any(|display| !display.skins[0].is_empty());
    let is_plain = |it: &Display| !it.is_dressed && it.opacity == 1.0 && it.skins[0].is_empty() != has_skins;
    let usual = || displays.iter().find(|display| is_plain(display) && display.skins.iter().all(is_there));
    wanted.map(|index| named(displays)[index]).or_else(usual)
}
