//! What differs between two sets of tables.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;

use super::fields::{self, FIELDS};
use super::tables::{self, MAP, Tables, lights_in_words};
use crate::asset::diff::{Diff, ResourceChange, ValueChange};
use crate::diag::Result;
use crate::formats::wow::file::dbc::{Dbc, Row};
use crate::options::{TableRequest, Weather};
use crate::params::Value;

/// With a light, only what that one shows, whichever parameters hold it. With an hour, only the values then.
pub fn diff(both: [&Tables; 2], request: &TableRequest) -> Result<Diff> {
    let (mut params, mut resources) = (Vec::new(), Vec::new());
    let is_of_one = request.light.is_some() || request.weather.is_some();
    if is_of_one {
        params = of_params(both, [both[0].choose(request)?.params, both[1].choose(request)?.params], request.hour)?;
    } else {
        for (id, lights) in pairs(both.map(|it| Some(&it.lights)), "light", &mut resources) {
            let [a, b] = lights.map(light_values);
            let changes = a.into_iter().zip(b).filter_map(|((name, a), (_, b))| change(&name, a, b));
            params.extend(changes.map(|it| ValueChange { name: format!("{} (light {id})", it.name), ..it }));
        }
        let mut users = BTreeMap::<_, BTreeSet<_>>::new();
        for light in both[1].lights.rows() {
            for &weather in Weather::value_variants() {
                users.entry(light.u32(tables::field_of(weather))).or_default().insert(light.id());
            }
        }
        for (id, _) in pairs(both.map(|it| Some(&it.params)), "parameters", &mut resources) {
            let lights = || lights_in_words(&Vec::from_iter(users.get(&id).into_iter().flatten().copied()));
            let named =
                |it: ValueChange| ValueChange { name: format!("{} (parameters {id}, {})", it.name, lights()), ..it };
            params.extend(of_params(both, [id; 2], request.hour)?.into_iter().map(named));
        }
        for (id, rows) in pairs(both.map(|it| it.skyboxes.as_ref()), "skybox", &mut resources) {
            let [a, b] = rows.map(|row| (row.text(1).ok(), row.words().split_off(2)));
            resources.extend((a != b).then(|| resource("skybox", id, "changed")));
        }
    }
    let is_narrowed = is_of_one || request.hour.is_some();
    let equal = if is_narrowed { params.is_empty() && resources.is_empty() } else { both[0].is_same(both[1]) };
    let formats = ["wow-light"; 2].map(String::from);
    Ok(Diff { equal, formats, params, textures: Vec::new(), resources, other_bytes: Some(0) })
}

fn resource(noun: &str, id: u32, change: &'static str) -> ResourceChange {
    ResourceChange { id: id.into(), name: format!("{noun} {id}"), change }
}

fn change(name: &str, a: Value, b: Value) -> Option<ValueChange> {
    (a != b).then(|| ValueChange { name: name.into(), a: Some(a), b: Some(b) })
}

/// The rows that both tables have. The others go to `lone`.
fn pairs<'a>(tables: [Option<&'a Dbc>; 2], noun: &str, lone: &mut Vec<ResourceChange>) -> Vec<(u32, [Row<'a>; 2])> {
    let ids: BTreeSet<_> = tables.into_iter().flatten().flat_map(Dbc::rows).map(Row::id).collect();
    let mut both = Vec::new();
    for id in ids {
        match tables.map(|table| table?.row(id)) {
            [Some(a), Some(b)] => both.push((id, [a, b])),
            [a, _] => lone.push(resource(noun, id, if a.is_some() { "removed" } else { "added" })),
        }
    }
    both
}

fn light_values(light: Row) -> Vec<(String, Value)> {
    let (position, radii) = tables::area(light).unwrap_or_default();
    let own = [("map", Value::Int(light.u32(MAP))), ("position", position.into()), ("radii", radii.into())];
    let params =
        |&weather: &Weather| (format!("parameters in {weather}"), Value::Int(light.u32(tables::field_of(weather))));
    let own = own.into_iter().map(|(name, value)| (name.to_owned(), value));
    own.chain(Weather::value_variants().iter().map(params)).collect()
}

fn of_params([a, b]: [&Tables; 2], ids: [u32; 2], hour: Option<f32>) -> Result<Vec<ValueChange>> {
    let (a, b) = (fields::read_all(a, ids[0])?, fields::read_all(b, ids[1])?);
    let changes = FIELDS.iter().filter_map(|fields::Field { param, .. }| {
        let [a, b] = [&a, &b].map(|values| &values[&param.name]);
        let [a, b] = [a, b].map(|value| hour.map_or_else(|| value.clone(), |hour| param.value_at(value, hour)));
        change(&param.name, a, b)
    });
    Ok(changes.collect())
}
