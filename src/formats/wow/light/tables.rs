//! The five tables of outdoor light, and which rows of them belong together.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::asset::InputFile;
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};
use crate::formats::wow::file::dbc::{Dbc, Row};
use crate::options::{TableRequest, Weather};

/// Where the client keeps its tables.
pub const FOLDER: &str = "DBFilesClient";
pub const LIGHTS: &str = "Light.dbc";
/// In the order of [`Tables::all`], each with the fields that it has in every client.
const NAMES: [(&str, usize); 5] = [
    ("LightIntBand.dbc", 34),
    ("LightFloatBand.dbc", 34),
    ("LightParams.dbc", 9),
    ("LightSkybox.dbc", 2),
    (LIGHTS, 12),
];

/// Fields of a light. Its lengths are inches.
pub const MAP: usize = 1;
const POSITION: [usize; 3] = [2, 3, 4];
const RADII: [usize; 2] = [5, 6];
const FIRST_WEATHER: usize = 7;
pub const INCHES: f32 = 36.0;
/// In yards, from a map's corner to its centre.
const HALF_MAP: f32 = 17_066.666;

/// How many other lights a message names.
const NAMED: usize = 12;

#[derive(Clone, Debug)]
pub struct Tables {
    pub lights: Dbc,
    pub params: Dbc,
    pub colors: Dbc,
    pub numbers: Dbc,
    pub skyboxes: Option<Dbc>,
}

/// One light in one weather, and the row of parameters that it has then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chosen {
    pub light: u32,
    pub weather: Weather,
    pub params: u32,
}

pub fn field_of(weather: Weather) -> usize {
    FIRST_WEATHER + weather as usize
}

/// A light's centre along the game's axes, and its inner and outer radius, in yards. `None` for a map's own light.
pub fn area(light: Row) -> Option<([f32; 3], [f32; 2])> {
    let [a, b, c] = POSITION.map(|field| light.f32(field) / INCHES);
    ([a, b, c] != [0.0; 3]).then(|| ([HALF_MAP - c, HALF_MAP - a, b], RADII.map(|field| light.f32(field) / INCHES)))
}

/// The table called `name`: beside the file at `from`, or else in a root.
pub fn find(files: &Files, from: &Path, roots: &[PathBuf], name: &str) -> Option<PathBuf> {
    let (folder, in_client) = (files::folder_of(from), format!("{FOLDER}/{name}"));
    // A kept original goes with the other tables' originals.
    let kept = (files::extension(from) == "orig").then(|| files.kept_original(&folder.join(name))).flatten();
    let in_root = |root: &PathBuf| files.find(root, &in_client).or_else(|_| files.find(root, name)).ok();
    kept.or_else(|| files.find(folder, name).ok()).or_else(|| roots.iter().find_map(in_root))
}

impl Tables {
    /// `given` is any one of them.
    pub fn read(files: &Files, given: &InputFile, roots: &[PathBuf]) -> Result<Self> {
        let own = given.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_given = |(name, _): &(&str, usize)| {
            let rest = own.strip_prefix(&name.trim_end_matches(".dbc").to_lowercase());
            rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        };
        if !NAMES.iter().any(is_given) {
            let error = Diagnostic::error(format!("this is {}, which cannot be opened", given.format.name));
            return Err(error.in_file(&given.path).help("of the tables, only Light.dbc and its siblings open"));
        }
        let roots = [roots, &files.roots_of(&given.path)].concat();
        let optional = |index: usize| {
            let (name, fields) = NAMES[index];
            match is_given(&NAMES[index]) {
                true => Dbc::read(&given.path, given.bytes.clone(), fields).map(Some),
                false => find(files, &given.path, &roots, name)
                    .map(|path| Dbc::read(&path, files.read(&path)?, fields))
                    .transpose(),
            }
        };
        let needed = |index: usize| {
            optional(index)?.ok_or_else(|| {
                let error = Diagnostic::error(format!("{} is not beside this table, nor on -I", NAMES[index].0));
                error.in_file(&given.path).help("a patch may hold only some tables: give the client's folder with -I")
            })
        };
        let lights = needed(4)?;
        Ok(Self { lights, params: needed(2)?, colors: needed(0)?, numbers: needed(1)?, skyboxes: optional(3)? })
    }

    /// With their names. Each comes before those that refer to it.
    pub fn all(&self) -> impl Iterator<Item = (&'static str, &Dbc)> {
        let tables =
            [Some(&self.colors), Some(&self.numbers), Some(&self.params), self.skyboxes.as_ref(), Some(&self.lights)];
        NAMES.into_iter().zip(tables).filter_map(|((name, _), table)| Some((name, table?)))
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.all().map(|(_, table)| table.bytes()).eq(other.all().map(|(_, table)| table.bytes()))
    }

    pub fn light(&self, id: u32) -> Result<Row<'_>> {
        self.lights.row(id).ok_or_else(|| {
            let error = Diagnostic::error(format!("there is no light {id}")).in_file(&self.lights.path);
            error.help("`inspect` lists the lights")
        })
    }

    /// By default light 1, which the game falls back on; or else the first.
    pub fn choose(&self, request: &TableRequest) -> Result<Chosen> {
        let first = self.lights.row(1).or_else(|| self.lights.rows().next()).map_or(1, Row::id);
        let (light, weather) = (self.light(request.light.unwrap_or(first))?, request.weather.unwrap_or_default());
        let (id, params) = (light.id(), light.u32(field_of(weather)));
        if params == 0 || self.params.row(params).is_none() {
            let message =
                format!("light {id} names parameters {params} for {weather}, and LightParams.dbc has none such");
            return Err(light.error(field_of(weather), message));
        }
        Ok(Chosen { light: id, weather, params })
    }

    /// Each light that has the parameters `params`, with the weather in which it does.
    pub fn users(&self, params: u32) -> impl Iterator<Item = (u32, Weather)> {
        self.lights.rows().flat_map(move |light| {
            let weathers = Weather::value_variants().iter().filter(move |&&it| light.u32(field_of(it)) == params);
            weathers.map(move |&weather| (light.id(), weather))
        })
    }

    /// The other lights that an edit of `chosen` reaches, in any weather.
    pub fn sharers(&self, chosen: Chosen) -> Vec<u32> {
        let mut lights: Vec<_> = self.users(chosen.params).map(|(id, _)| id).filter(|&id| id != chosen.light).collect();
        lights.sort_unstable();
        lights.dedup();
        lights
    }

    /// All else that an edit of `chosen` reaches, in words. `None` if its parameters are its own.
    pub fn sharing(&self, chosen: Chosen) -> Option<String> {
        let own = self.users(chosen.params).filter(|&(id, weather)| id == chosen.light && weather != chosen.weather);
        let (own, others) = (Vec::from_iter(own.map(|(_, weather)| weather.to_string())), self.sharers(chosen));
        let own = (!own.is_empty()).then(|| format!("this light in {}", own.join(", ")));
        let parts = Vec::from_iter((!others.is_empty()).then(|| lights_in_words(&others)).into_iter().chain(own));
        (!parts.is_empty()).then(|| format!("parameters {} also serve {}", chosen.params, parts.join(", and ")))
    }
}

/// Such as "lights 4, 7".
pub fn lights_in_words(ids: &[u32]) -> String {
    let named = Vec::from_iter(ids.iter().take(NAMED).map(u32::to_string)).join(", ");
    match ids.len() {
        0 => "no light".into(),
        1 => format!("light {named}"),
        2..=NAMED => format!("lights {named}"),
        count => format!("lights {named} and {} more", count - NAMED),
    }
}

/// Whether it is the name of one of the tables.
pub fn is_name(name: &std::ffi::OsStr) -> bool {
    NAMES.iter().any(|(own, _)| name.eq_ignore_ascii_case(own))
}
