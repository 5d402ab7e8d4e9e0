//! Sorts a document's parameters into the inspector's groups.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use crate::document::{Document, is_for_surface, surface_prefix};
use crate::editor::selection::Selection;
use crate::options::StageKind;
use crate::params::{Kind, Param};
use crate::scene::Material;

/// The order of the environment's groups that come first.
const FIRST: [&str; 8] = ["fog", "light", "sky", "paint", "tunnel", "sun", "corona", "bloom"];
/// A selected node shows this many of its materials.
const MAX_SELECTED: usize = 12;
/// More materials than this come after the environment, which would otherwise be far down.
const MAX_LEADING: usize = 6;

pub struct Row {
    pub param: Param,
    /// The title of the section that begins here.
    pub heading: Option<String>,
    /// The name of the switch that it needs.
    pub switch: Option<String>,
}

pub struct Group {
    /// What its parameters' names start with.
    pub prefix: String,
    pub title: String,
    pub rows: Vec<Row>,
    /// The prefixes of the texture slots that follow the rows.
    pub slots: Vec<String>,
    /// Whether it starts unfolded.
    pub is_open: bool,
}

#[derive(Default)]
pub struct Groups {
    pub selected: Vec<Group>,
    pub materials: Vec<Group>,
    pub environment: Vec<Group>,
    /// Those of the built-in environment that do little for a model by itself.
    pub further: Vec<Group>,
    pub materials_lead: bool,
}

fn prefix_of(param: &Param) -> &str {
    let dot = if is_for_surface(&param.name) { param.name.rfind('.') } else { param.name.find('.') };
    dot.map_or(&param.name, |dot| &param.name[..=dot])
}

/// Keeps the order within each section, but puts each switch just before what needs it.
fn rows(params: &[&Param]) -> Vec<Row> {
    let switches: IndexMap<_, _> = (params.iter().filter(|param| param.kind == Kind::Bool))
        .map(|param| (param.name.rsplit('.').next().unwrap_or_default(), *param))
        .collect();
    let switch_of = |param: &Param| switches.get(param.needs.as_deref()?).filter(|it| it.name != param.name).copied();
    let needed: HashSet<_> = params.iter().filter_map(|param| switch_of(param)).map(|switch| &switch.name).collect();
    // By section, and then by switch.
    let mut sections = IndexMap::<&str, IndexMap<&str, Vec<&Param>>>::from([("", IndexMap::new())]);
    let mut homes = IndexMap::new();
    for &param in params.iter().filter(|param| !needed.contains(&param.name)) {
        let switch = switch_of(param);
        let key = &*switch.unwrap_or(param).name;
        let section = sections.entry(*homes.entry(key).or_insert(&*param.section)).or_default();
        section.entry(key).or_insert_with(|| Vec::from_iter(switch)).push(param);
    }
    // A switch that only other switches need.
    for &param in params.iter().filter(|param| needed.contains(&param.name) && !homes.contains_key(&*param.name)) {
        sections.entry(&param.section).or_default().insert(&param.name, vec![param]);
    }
    let of_section = |(section, members): (&str, IndexMap<_, Vec<&Param>>)| {
        let mut heading = Some(section.to_owned()).filter(|title| !title.is_empty());
        let row = |param: &Param| Row {
            param: param.clone(),
            heading: heading.take(),
            switch: switch_of(param).map(|switch| switch.name.clone()),
        };
        Vec::from_iter(members.into_values().flatten().map(row))
    };
    sections.into_iter().flat_map(of_section).collect()
}

/// The items of the materials of a selection, with the one that was clicked first.
pub fn materials_of(document: &Document, selection: &Selection) -> IndexSet<usize> {
    let outline = &document.outline;
    let mut materials: IndexSet<_> = selection.instances.iter().filter_map(|&it| outline.material_of(it)).collect();
    materials.sort_by_key(|&item| Some(&outline.items[item].key) != selection.clicked_material.as_ref());
    materials.truncate(MAX_SELECTED);
    materials
}

/// The prefixes of the groups that belong to a selection, with their titles.
fn selected_prefixes(document: &Document, selection: &Selection) -> IndexMap<String, String> {
    let (outline, mut prefixes) = (&document.outline, IndexMap::new());
    let item = &outline.items[selection.item];
    prefixes.extend(item.group.iter().map(|group| (format!("{group}."), item.name.clone())));
    for material in materials_of(document, selection).into_iter().map(|item| &outline.items[item]) {
        prefixes.insert(surface_prefix(material), material.name.clone());
        for drawn in material.instances.iter().map(|&instance| &document.graph().material_of(instance).name) {
            prefixes.entry(format!("{drawn}.")).or_insert_with(|| drawn.clone());
        }
    }
    prefixes
}

impl Groups {
    /// `wanted` holds the words that are searched for, in lower case.
    pub fn new(document: &Document, selection: Option<&Selection>, wanted: &str) -> Self {
        let is_wanted = |param: &&Param| {
            let texts = [&param.name, &param.label, &param.section, &param.help];
            wanted.split_whitespace().all(|word| texts.iter().any(|text| text.to_lowercase().contains(word)))
        };
        let mut all = IndexMap::<&str, Vec<&Param>>::new();
        document.params.iter().filter(is_wanted).for_each(|param| all.entry(prefix_of(param)).or_default().push(param));
        let is_searched = !wanted.trim().is_empty();
        let group = |prefix: &str, title: &str, params: &[&Param], is_open: bool| Group {
            prefix: prefix.into(),
            title: title.into(),
            rows: rows(params),
            slots: vec![prefix.into()],
            is_open: is_searched || is_open && (params.is_empty() || params.iter().any(|param| !param.is_unused)),
        };
        let mut groups = Self::default();
        for (prefix, title) in selection.iter().flat_map(|selection| selected_prefixes(document, selection)) {
            let params = all.shift_remove(&*prefix).unwrap_or_default();
            if !params.is_empty()
                || !is_searched && is_for_surface(&prefix) && !super::slots::of(document, &prefix).is_empty()
            {
                // A game's material has its textures under one prefix, and its values under another.
                let textures = groups.selected.pop_if(|last| last.rows.is_empty() && last.title == title);
                let mut group = group(&prefix, &title, &params, groups.selected.len() < 3);
                group.slots.extend(textures.into_iter().flat_map(|textures| textures.slots));
                groups.selected.push(group);
            }
        }
        let (graph, outline) = (document.graph(), &document.outline);
        let listed = (0..graph.instances.len()).filter(|&instance| outline.material_of(instance).is_some());
        let constants = document.bundles.constants.0.iter().filter_map(|name| name.split('.').next());
        let of_materials: HashSet<_> =
            listed.map(|it| &*graph.material_of(it).name).chain(constants).chain([Material::USER]).collect();
        let is_stand_in = document.environment_path.is_none()
            && document.bundles.environment.is_none()
            && document.environment.file().is_some()
            && document.stage != StageKind::Drive;
        let user = format!("{}.", Material::USER);
        let has_slots =
            !document.material_slots.is_empty() && graph.materials.iter().any(|it| it.name == Material::USER);
        if !is_searched && has_slots && groups.selected.iter().all(|it| it.prefix != user) {
            all.entry(&user).or_default();
        }
        for (prefix, params) in all {
            let title = prefix.trim_end_matches('.');
            if is_for_surface(prefix) {
                // Elsewhere they are found by selecting.
                if is_searched || selection.is_none() && document.stage == StageKind::Studio {
                    let title = title.split_once('.').map_or(title, |(_, name)| name);
                    groups.materials.push(group(prefix, title, &params, groups.materials.is_empty()));
                }
            } else if of_materials.contains(title) {
                if is_searched || groups.selected.is_empty() || prefix == user {
                    groups.materials.push(group(prefix, title, &params, true));
                }
            } else if is_stand_in && !is_searched && (title != "light" || document.stage == StageKind::Quad) {
                groups.further.push(group(prefix, title, &params, true));
            } else {
                groups.environment.push(group(prefix, title, &params, true));
            }
        }
        let is_unused = |group: &Group| group.rows.iter().all(|row| row.param.is_unused);
        for list in [&mut groups.environment, &mut groups.further] {
            let rank = |group: &Group| FIRST.iter().position(|first| *first == group.title).unwrap_or(FIRST.len());
            let is_preview = |group: &Group| group.rows.iter().all(|row| document.is_preview_only(&row.param.name));
            list.sort_by_cached_key(|group| (is_unused(group), is_preview(group), rank(group)));
        }
        groups
            .materials
            .sort_by_cached_key(|it| (it.prefix != user, (!is_for_surface(&it.prefix)).then(|| it.prefix.clone())));
        let is_shading = !document.bundles.constants.0.is_empty() || !document.programs.is_empty();
        let is_about_light = document.stage == StageKind::Drive || document.environment.has_day();
        groups.materials_lead = is_shading || !is_about_light && (is_stand_in || groups.materials.len() <= MAX_LEADING);
        groups
    }
}
