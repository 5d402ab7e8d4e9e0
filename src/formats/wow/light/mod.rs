//! The game's outdoor light: `Light.dbc` and its siblings as an environment that changes through the day.

mod diff;
mod dome;
mod environment;
mod fields;
mod moment;
mod save;
mod sky;
mod skybox;
mod tables;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;
use serde_json::{Value as Json, json};

use self::environment::OutdoorLight;
use self::moment::Moment;
use self::tables::{FOLDER, LIGHTS, MAP, Tables};
use super::file::dbc::{self, Row};
use crate::asset::diff::Diff;
use crate::asset::{EnvironmentSource, Format, InputFile, NOON, Reader, SavedTables, Search, TableFormat, describe};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::options::{Setup, TableRequest, Weather};
use crate::params::{Value, Values};
use crate::scene::FogCurve;

pub static TABLE: Format = Format {
    has_signature: dbc::is_dbc,
    search: Search::ByName(LIGHTS),
    describe: Some(describe),
    ..Format::new("a World of Warcraft table (DBC)", &["dbc"], Reader::Tables(&LightTables))
};

struct LightTables;

impl TableFormat for LightTables {
    fn find(&self, files: &Files, root: &Path) -> Option<PathBuf> {
        files.find(root, &format!("{FOLDER}/{LIGHTS}")).or_else(|_| files.find(root, LIGHTS)).ok()
    }

    fn usual_output(&self) -> &'static str {
        "patch-L.MPQ"
    }

    fn open(
        &self,
        files: &Files,
        file: &InputFile,
        request: &TableRequest,
        report: &mut Report,
    ) -> Result<Arc<dyn EnvironmentSource>> {
        let light = OutdoorLight::read(files, file, request, report)?;
        Ok(Arc::new(if request.is_drawn { light.for_drawing(files, request, report)? } else { light }))
    }

    fn check(&self, files: &Files, file: &InputFile, request: &TableRequest, report: &mut Report) -> Result<()> {
        let (tables, mut seen) = (Tables::read(files, file, &request.roots)?, HashSet::new());
        for light in tables.lights.rows() {
            let is_named =
                |&&weather: &&Weather| weather == Weather::Clear || light.u32(tables::field_of(weather)) != 0;
            for &weather in Weather::value_variants().iter().filter(is_named) {
                let one = TableRequest { light: Some(light.id()), weather: Some(weather), ..TableRequest::default() };
                let params = tables.choose(&one)?.params;
                if seen.insert(params) {
                    fields::warn_of_missing(&tables, params, report);
                    if let Value::Int(id @ 1..) = fields::read_all(&tables, params)?[fields::SKYBOX] {
                        _ = skybox::entry(&tables, id).map_err(|error| report.warn(error));
                    }
                }
            }
        }
        Ok(())
    }

    fn check_in_place(&self, files: &Files, file: &InputFile) -> Result<()> {
        save::place_of(files, &file.path).map(drop)
    }

    fn save(
        &self,
        files: &Files,
        file: &InputFile,
        request: &TableRequest,
        values: &Values,
        output: Option<&Path>,
        report: &mut Report,
    ) -> Result<SavedTables> {
        let tables = Tables::read(files, file, &request.roots)?;
        let edited = save::edited(&tables, tables.choose(request)?, values, report)?;
        save::prepare(files, &file.path, [&tables, &edited], output, report)
    }

    fn diff(&self, files: &Files, [a, b]: [&InputFile; 2], request: &TableRequest) -> Result<Diff> {
        diff::diff([&Tables::read(files, a, &request.roots)?, &Tables::read(files, b, &request.roots)?], request)
    }
}

fn describe(files: &Files, file: &InputFile, setup: &Setup, report: &mut Report) -> Result<Json> {
    let request = setup.table_request(files);
    let light = OutdoorLight::read(files, file, &request, report)?;
    let (OutdoorLight { tables, chosen, .. }, values) = (&light, light.values(report));
    let (moment, map_of) =
        (Moment::new(&values, request.hour.unwrap_or(NOON)), environment::map_namer(files, tables, &request.roots));
    let entry = |light: Row| {
        let (position, radii) = tables::area(light).unzip();
        let params = light.u32(tables::field_of(chosen.weather));
        json!({"id": light.id(), "map": light.u32(MAP), "map_name": map_of(light), "position": position, "radii": radii, "params_id": params})
    };
    let fog = moment.fog(light.map);
    let power = if let FogCurve::Remainder { power, .. } = fog { power } else { 1.0 };
    let skybox = match values[fields::SKYBOX] {
        Value::Int(id @ 1..) => skybox::entry(tables, id).map_err(|error| report.warn(error)).ok(),
        _ => None,
    };
    let mut description = json!({
        "kind": "environment", "format": light.format_name(), "light": chosen.light, "weather": chosen.weather,
        "hour": moment.hour, "shared_with": tables.sharers(*chosen), "direction": moment.light().to_array(),
        "fog_range": fog.range().to_array(), "fog_power": power, "skybox": skybox.map(|(path, _)| path),
        "tables": Vec::from_iter(tables.all().map(|(_, table)| table.path.display().to_string())),
        "params": describe::params_at(&light.params(), &values, moment.hour),
    });
    let mut own = entry(tables.light(chosen.light)?);
    own["id"].take();
    describe::extend(&mut description, own);
    if request.light.is_none() {
        description["lights"] = tables.lights.rows().map(entry).collect();
    }
    Ok(description)
}
