//! Paradise bundles and resources as JSON.

use crate::asset::InputFile;
use std::collections::HashMap;

use serde_json::{Value as Json, json};

use super::file::texture::Header;
use super::file::{Archive, Constant, Handle, Type, jamcrc};
use super::shading::Shading;
use super::stand_in::Look;
use super::{Key, Resources};
use crate::codecs::bytes::Endian;
use crate::diag::{Report, Result};

fn id(id: u64) -> String {
    format!("{id:08X}")
}

fn constant(label: &str, constant: &Constant) -> Json {
    let mut entry = json!({
        "name": constant.name, "stage": constant.stage, "scope": constant.scope,
        "value": constant.value.as_ref().map(|stored| &stored.floats), "hash": constant.hash,
    });
    if let Some(stored) = &constant.value {
        (entry["param"], entry["offset"]) = (format!("{label}.{}", constant.name).into(), stored.offset.into());
    }
    if let Some(word) = constant.word {
        entry["data"] = word.into();
    }
    match constant.handle {
        Some(Handle::Full { index, count, flags }) => {
            let names = Handle::FLAGS.into_iter().filter(|(bit, _)| flags & bit != 0).map(|(_, name)| name);
            entry["handle"] =
                json!({"index": index, "count": count, "flags": flags, "flag_names": names.collect::<Vec<_>>()});
        }
        Some(Handle::Unset(word)) => entry["handle"] = json!({"unset": word}),
        None => {}
    }
    entry
}

fn file(archive: &Archive) -> Json {
    json!({
        "path": archive.file.path.display().to_string(), "platform": archive.platform.name(),
        "byte_order": if archive.file.endian == Endian::Big { "big" } else { "little" },
        "flags": archive.flags, "compressed": archive.is_compressed(), "size": archive.file.data.len(),
    })
}

struct Describer<'r>(&'r Resources<'r>);

impl Describer<'_> {
    /// Null for a loose resource.
    fn id(&self, key: Key) -> Json {
        let (archive, entry) = self.0.get(key);
        json!(archive.flags.map(|_| entry.id))
    }

    fn imports(&self, key: Key) -> Vec<Json> {
        let import = |import: &super::file::Import| {
            let found = self.0.resolve(key.file, import.id).map(|found| self.0.get(found));
            let ty = found.map(|(archive, entry)| archive.type_name(entry));
            json!({
                "id": import.id, "hex": id(import.id), "offset": import.offset,
                "type": ty.as_deref().or(self.0.get(key).0.debug_type(import.id)), "name": self.0.debug_name(import.id),
                "missing": found.is_none(), "file": found.map(|(archive, _)| archive.file.path.display().to_string()),
            })
        };
        self.0.imports(key).iter().map(import).collect()
    }

    fn shading(&self, shading: &Shading, name: &str) -> Json {
        let constants: Vec<_> = shading.own_constants.iter().map(|one| constant(&shading.label, one)).collect();
        json!({
            "name": name, "id": self.id(shading.key), "resource_name": self.0.debug_name(self.0.get(shading.key).1.id),
            "stand_in": format!("{} (our own shading, in place of the game's program)", Look::of(shading)),
            "constants": constants, "samplers": shading.samplers, "imports": self.imports(shading.key),
        })
    }

    fn techniques(&self) -> Vec<Json> {
        let mut all = Vec::new();
        for shader in &self.0.shaders {
            let row =
                |(hash, name): &(u32, String)| json!({"name": name, "hash": hash, "matches": jamcrc(name) == *hash});
            for technique in &shader.content.techniques {
                let mut entry = self.shading(&self.0.technique_shading(shader, technique), &technique.name);
                (entry["layout"], entry["shader"]) =
                    (shader.content.layout.into(), shader.content.name.as_str().into());
                entry["hash_table"] = shader.content.hash_table.iter().map(row).collect();
                (entry["entry_points"], entry["hlsl"]) = (json!(technique.entry_points), json!(shader.content.hlsl));
                all.push(entry);
            }
        }
        all
    }

    fn material(&self, shading: &Shading) -> Json {
        let mut entry = self.shading(shading, &shading.name);
        entry["technique"] = json!(Some(&shading.technique).filter(|name| !name.is_empty()));
        let texture = |channel| {
            let state = shading.states.iter().find(|(filled, _)| *filled == channel)?.1?;
            let texture = self.0.imports(state).first()?.id;
            Some(self.0.debug_name(texture).map_or_else(|| id(texture), str::to_owned))
        };
        for (sampler, listed) in shading.samplers.iter().zip(entry["samplers"].as_array_mut().into_iter().flatten()) {
            listed["texture"] = json!(texture(sampler.channel));
        }
        entry
    }

    fn resources(&self, report: &mut Report) -> Result<Vec<Json>> {
        let mut importers = HashMap::<Key, Vec<u64>>::new();
        for key in self.0.keys() {
            for found in self.0.imports(key).iter().filter_map(|import| self.0.resolve(key.file, import.id)) {
                let (list, importer) = (importers.entry(found).or_default(), self.0.get(key).1.id);
                if list.last() != Some(&importer) {
                    list.push(importer);
                }
            }
        }
        let resource = |key: Key| {
            let (archive, entry) = self.0.get(key);
            let mut listed = json!({
                "id": entry.id, "hex": id(entry.id), "type": archive.type_name(entry), "type_id": entry.ty.0,
                "name": archive.debug_name(entry.id), "file": archive.file.path.display().to_string(),
                "offset": entry.blocks[0].start, "sizes": entry.blocks.map(|block| block.unpacked),
                "imports": self.imports(key), "imported_by": importers.remove(&key).unwrap_or_default(),
            });
            // A texture that cannot be read does not stand in the way of the list.
            match (entry.ty == Type::TEXTURE).then(|| Header::read(archive, entry, report)) {
                Some(Ok(header)) => {
                    let format = header.encoding.as_ref().map(|encoding| encoding.name());
                    listed["texture"] = json!({
                        "width": header.width, "height": header.height, "format": format.ok(),
                        "levels": header.levels, "layout": header.layout,
                    });
                    if let Err(reason) = format {
                        report.warn(archive.error(entry, reason));
                    }
                }
                Some(Err(problem)) => report.warn(problem),
                None => {}
            }
            Ok(listed)
        };
        self.0.keys().filter(|key| self.0.archives[key.file].flags.is_some()).map(resource).collect()
    }
}

/// With `only`, just that technique or material.
pub fn describe(inputs: &[InputFile], only: Option<&str>, report: &mut Report) -> Result<Json> {
    let resources = Resources::open(inputs, report)?;
    resources.check_imports(report)?;
    let (describer, first) = (Describer(&resources), &resources.archives[0]);
    let (mut techniques, chosen) = (describer.techniques(), only.map(|name| resources.find_shading(name)).transpose()?);
    techniques.retain(|technique| chosen.as_ref().is_none_or(|chosen| technique["name"] == chosen.technique));
    let materials = resources.materials.iter().filter(|one| chosen.as_ref().is_none_or(|chosen| chosen.key == one.key));
    let materials =
        materials.filter_map(|material| Some(describer.material(&resources.material_shading(material.key)?)));
    let keyframes = resources.keyframes.iter().map(|keyframe| {
        let param = |constant: &Constant| {
            let stored = constant.value.as_ref()?;
            let value = if let [number] = stored.floats[..] { json!(number) } else { json!(stored.floats) };
            Some(json!({"name": constant.name, "offset": stored.offset, "value": value}))
        };
        let values: Vec<_> = keyframe.content.iter().filter_map(param).collect();
        json!({"name": keyframe.label, "id": describer.id(keyframe.key), "constants": values})
    });
    let are_loose = resources.archives.iter().all(|archive| archive.flags.is_none());
    let kind = match first.entries.first() {
        Some(entry) if are_loose && entry.ty == Type::KEYFRAME => "environment",
        Some(_) if are_loose => "material",
        _ => "bundle",
    };
    Ok(json!({
        "kind": kind, "format": "paradise", "platform": first.platform.name(),
        "files": resources.archives.iter().map(file).collect::<Vec<_>>(),
        "resources": if only.is_none() { describer.resources(report)? } else { Vec::new() },
        "techniques": techniques, "materials": materials.collect::<Vec<_>>(), "keyframes": keyframes.collect::<Vec<_>>(),
    }))
}
