//! A model's `.meta` file: its import settings, and its sub-assets by their numbers in the editor's glTF.

use std::collections::{HashMap, VecDeque};

use serde_json::{Value as Json, json};

#[derive(Clone, Copy)]
pub struct Meta<'a>(pub &'a Json);

impl<'a> Meta<'a> {
    pub fn settings(self) -> &'a Json {
        &self.0["userData"]
    }

    pub fn index_of(self, id: &str) -> usize {
        self.0["subMetas"][id]["userData"]["gltfIndex"].as_u64().unwrap_or(0) as usize
    }

    /// Without its extension, such as `.mesh`.
    pub fn name_of(self, id: &str) -> &'a str {
        let name = self.0["subMetas"][id]["name"].as_str().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// The uuids of the `meshes`, `materials` or `textures`. An extracted material has that of its `.mtl`.
    fn uuids(self, list: &str) -> &'a [Json] {
        self.settings()["assetFinder"][list].as_array().map_or(&[], Vec::as_slice)
    }

    /// A reference to the item `index` of one of those lists, or else null.
    pub fn reference(self, list: &str, index: Option<usize>) -> Json {
        let uuid = index.and_then(|index| self.uuids(list).get(index)?.as_str());
        uuid.map_or(Json::Null, |uuid| json!({"__uuid__": uuid}))
    }

    /// The names of one of those lists. That of another file is empty.
    pub fn names(self, list: &str) -> Vec<&'a str> {
        let name =
            |uuid: &Json| uuid.as_str().and_then(|uuid| uuid.split_once('@')).map_or("", |it| self.name_of(it.1));
        self.uuids(list).iter().map(name).collect()
    }

    pub fn image_names(self) -> Vec<&'a str> {
        let images = self.settings()["imageMetas"].as_array().into_iter().flatten();
        images.map(|image| image["name"].as_str().unwrap_or_default()).collect()
    }

    /// Whether tangents are kept, and whether they are calculated where there are none.
    pub fn tangents(self) -> (bool, bool) {
        match self.settings()["tangents"].as_u64() {
            Some(0) => (true, false),
            Some(1) => (false, false),
            Some(3) => (false, true),
            _ => (true, true),
        }
    }
}

/// For each of the editor's `names`, the item that it stands for. An item may be known by several names.
///
/// The editor numbers an FBX file's items as its converter writes them, and adds `-N` to equal names. Items that no name
/// fits are paired in order.
pub fn pair(names: &[&str], items: &[Vec<&str>]) -> Vec<Option<usize>> {
    let mut by_name = HashMap::<&str, VecDeque<usize>>::new();
    for (index, aliases) in items.iter().enumerate() {
        aliases.iter().filter(|it| !it.is_empty()).for_each(|alias| by_name.entry(alias).or_default().push_back(index));
    }
    let mut is_taken = vec![false; items.len()];
    let mut take = |name: &str| {
        let queue = by_name.get_mut(name)?;
        std::iter::from_fn(|| queue.pop_front()).find(|&index| !std::mem::replace(&mut is_taken[index], true))
    };
    let mut found: Vec<_> = names.iter().map(|name| take(name)).collect();
    for (name, found) in names.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
        *found = name.rsplit_once('-').filter(|it| it.1.parse::<u32>().is_ok()).and_then(|(stem, _)| take(stem));
    }
    let mut rest = (0..items.len()).filter(|&index| !is_taken[index]);
    found.into_iter().map(|found| found.or_else(|| rest.next())).collect()
}

/// For each of `count` items, its number among the names that were [paired](pair) with them.
pub fn inverse(pairs: &[Option<usize>], count: usize) -> Vec<Option<usize>> {
    let mut numbers = vec![None; count];
    for (number, item) in pairs.iter().enumerate() {
        item.iter().for_each(|&item| numbers[item] = Some(number));
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_paired_by_name_and_then_in_order() {
        let items = [vec!["Box", "Mesh"], vec!["Wheel"], vec!["Door"], vec!["Wheel"], vec![""]];
        let pairs = pair(&["Wheel-0", "", "Mesh", "Wheel-3", "UnnamedMesh", "gone"], &items);
        assert_eq!(pairs, [Some(1), Some(2), Some(0), Some(3), Some(4), None]);
        assert_eq!(inverse(&pairs, 5), [2, 0, 1, 3, 4].map(Some));
    }
}
