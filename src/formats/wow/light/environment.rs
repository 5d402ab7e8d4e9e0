//! One light of the tables as an environment.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use clap::ValueEnum;
use glam::{Vec3, Vec4};
use image::RgbaImage;

use super::dome;
use super::fields::{self, FIELDS, Field, Place, SKYBOX};
use super::moment::{FAR_CLIP, Moment};
use super::sky::{self, Sky};
use super::skybox::{PHASES, Skybox};
use super::tables::{self, Chosen, MAP, Tables};
use crate::asset::{Choice, EnvironmentSource, HOUR, InputFile, NOON, Selector};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::formats::wow::UPRIGHT;
use crate::formats::wow::file::dbc::{Dbc, Row};
use crate::options::{TableRequest, Weather};
use crate::params::{Kind, Param, Value, Values, names};
use crate::scene::{
    CubeMapping, Environment, Fog, Highlights, Image, LazyImage, Light, Lighting, Rig, SceneGraph, Shot,
};

pub const OWN_COPY: &str = "light.own_copy";
const FOG_ENABLED: &str = "fog.enabled";
const CLOUDS_ENABLED: &str = "clouds.enabled";
/// How many domes keep their images: the two of A/B, and those just before.
const KEPT_DOMES: usize = 4;

#[derive(Debug)]
pub struct OutdoorLight {
    given: InputFile,
    pub tables: Tables,
    pub chosen: Chosen,
    pub map: u32,
    stored: Values,
    sharing: Option<String>,
    choices: Vec<Choice>,
    /// The stored one and an edited choice, if their models open.
    skyboxes: Vec<Arc<Skybox>>,
    /// Each dome's colours, and its reflection.
    domes: Mutex<Vec<[Arc<RgbaImage>; 2]>>,
}

/// What is not in the tables, with its default.
fn settings() -> [(Param, Value); 3] {
    let help = "The player's view distance, past which no fog reaches. Not stored in the tables.";
    let far_clip = Param::new(FAR_CLIP, Kind::Float, help);
    [
        (Param::new(FOG_ENABLED, Kind::Bool, "Draws the fog. Not stored in the tables."), Value::Bool(true)),
        (Param { range: 185.0..=1277.0, limits: 10.0..=1e9, unit: "yards", ..far_clip }, 777.0.into()),
        (Param::new(CLOUDS_ENABLED, Kind::Bool, "Draws the clouds. Not stored in the tables."), Value::Bool(true)),
    ]
}

/// The name of a light's map, where Map.dbc is at hand.
pub fn map_namer(files: &Files, tables: &Tables, roots: &[PathBuf]) -> impl Fn(Row) -> String + use<> {
    let (probe, from) = (files.probe(), &tables.lights.path);
    let path = tables::find(&probe, from, &[roots, &files.roots_of(from)].concat(), "Map.dbc");
    let maps = path.and_then(|path| Dbc::read(&path, probe.read(&path).ok()?, 2).ok());
    move |light| {
        let name = maps.as_ref().and_then(|maps| maps.row(light.u32(MAP))?.text(1).ok());
        name.map_or_else(|| format!("map {}", light.u32(MAP)), |name| name.replace(char::is_control, " "))
    }
}

impl OutdoorLight {
    pub fn read(files: &Files, given: &InputFile, request: &TableRequest, report: &mut Report) -> Result<Self> {
        let tables = Tables::read(files, given, &request.roots)?;
        let chosen = tables.choose(request)?;
        fields::warn_of_missing(&tables, chosen.params, report);
        let (mut stored, sharing) = (fields::read_all(&tables, chosen.params)?, tables.sharing(chosen));
        stored.extend(settings().map(|(param, value)| (param.name, value)));
        stored.insert(OWN_COPY.into(), Value::Bool(sharing.is_none()));
        let (given, map) = (given.clone(), tables.light(chosen.light)?.u32(MAP));
        let (choices, skyboxes, domes) = Default::default();
        Ok(Self { given, tables, chosen, map, stored, sharing, choices, skyboxes, domes })
    }

    /// With all that only a picture or a window needs.
    pub fn for_drawing(mut self, files: &Files, request: &TableRequest, report: &mut Report) -> Result<Self> {
        let edited =
            request.values.iter().rfind(|set| names(&set.name, SKYBOX)).and_then(|set| set.text.trim().parse().ok());
        let mut ids = Vec::from_iter(edited.into_iter().chain([self.stored[SKYBOX].component(0) as u32]));
        ids.dedup();
        for wanted in ids.into_iter().filter(|&id| id != 0).zip(PHASES) {
            match Skybox::load(files, &self.tables, wanted, &request.roots, report) {
                Ok(skybox) => self.skyboxes.push(skybox.into()),
                Err(error) if report.strict => return Err(error),
                Err(mut error) => {
                    error.notes.push("the dome is shown in its place".into());
                    report.warn(error);
                }
            }
        }
        let (map_of, light) = (map_namer(files, &self.tables, &request.roots), self.tables.light(self.chosen.light)?);
        let title = |light: Row| match tables::area(light) {
            Some(([x, y, _], _)) => format!("{}: {} at {x:.0}, {y:.0}", light.id(), map_of(light)),
            None => format!("{}: all of {}", light.id(), map_of(light)),
        };
        let has = |weather: &&Weather| self.tables.params.row(light.u32(tables::field_of(**weather))).is_some();
        let weathers = Weather::value_variants().iter().filter(has).map(Weather::to_string).collect();
        let lights = self.tables.lights.rows().map(&title).collect();
        self.choices = vec![
            Choice { selector: Selector::Light, label: "Light", names: lights, selected: title(light) },
            Choice {
                selector: Selector::Weather,
                label: "Weather",
                names: weathers,
                selected: self.chosen.weather.to_string(),
            },
        ];
        Ok(self)
    }

    /// The same images for the same colours, so that a device keeps them.
    fn dome(&self, moment: Moment) -> [Arc<RgbaImage>; 2] {
        let (colors, mut domes) = (dome::colors(moment), self.domes.lock().unwrap_or_else(PoisonError::into_inner));
        let known = domes.iter().position(|[known, _]| **known == colors).map(|index| domes.remove(index));
        let images = known.unwrap_or_else(|| [colors.clone(), dome::reflection(&colors)].map(Arc::new));
        domes.truncate(KEPT_DOMES - 1);
        domes.insert(0, images.clone());
        images
    }

    fn lighting(&self, moment: Moment) -> Lighting {
        let direction = UPRIGHT.transform_vector3(-moment.light());
        let [ambient, diffuse, specular] =
            ["light.ambient", "light.diffuse", "sun.color"].map(|name| moment.color(name));
        let light = Light { direction, ambient, diffuse, specular, specular_direction: direction };
        let (color, strength) = (moment.color("fog.color"), moment.number(FOG_ENABLED));
        Lighting {
            fog: Fog { color, curve: moment.fog(self.map), power: None, strength, on_animated: true },
            light,
            scenery_light: light,
            highlights: Highlights::default(),
            covered_light: light.under_cover(),
            sun_direction: UPRIGHT.transform_vector3(moment.luminary()),
        }
    }
}

impl EnvironmentSource for OutdoorLight {
    fn format_name(&self) -> String {
        "wow-light".into()
    }

    fn params(&self) -> Vec<Param> {
        let help = "Saving first gives this light a copy of the parameters that it shares, so that no other changes.";
        let stored = FIELDS.iter().map(|field| field.param.clone()).chain([Param::new(OWN_COPY, Kind::Bool, help)]);
        stored.chain(settings().map(|(param, _)| param)).collect()
    }

    fn values(&self, _: &mut Report) -> Values {
        self.stored.clone()
    }

    fn note(&self, param: &str) -> Option<String> {
        let place = Field::named(param)?.place;
        let (table, id) = (place.table(&self.tables).path.file_name()?.display(), place.id(self.chosen.params));
        Some(match place {
            Place::Own(field) => format!("Field {field} of row {id} in {table}."),
            Place::Color(band) | Place::Number(band) => format!("Band {band}: row {id} in {table}."),
        })
    }

    fn file(&self) -> Option<InputFile> {
        Some(self.given.clone())
    }

    fn stores(&self, param: &str) -> bool {
        param == OWN_COPY || Field::named(param).is_some()
    }

    fn choices(&self) -> &[Choice] {
        &self.choices
    }

    fn sharing(&self) -> Option<(&str, &'static str)> {
        self.sharing.as_deref().map(|others| (others, OWN_COPY))
    }

    fn has_day(&self) -> bool {
        true
    }

    fn add_to(&self, graph: &mut SceneGraph) -> Result<()> {
        // The studio's own camera looks down, and would show little but the fog's colour.
        if let Some(Rig::Framing { center, radius, half_height, along }) = graph.shots.first().map(|shot| shot.rig) {
            let along = along.with_y(-0.04).normalize();
            graph.shots.insert(0, Shot::new("level", Rig::Framing { center, radius, half_height, along }, 0.0));
        }
        sky::add_passes(graph)?;
        self.skyboxes.iter().try_for_each(|skybox| skybox.add_to(graph))
    }

    fn evaluate(&self, values: &Values) -> Environment {
        let moment = Moment::new(values, values.get(HOUR).map_or(NOON, |hour| hour.component(0)));
        let [colors, reflection] = self.dome(moment);
        let (light_map, mut uniforms) = crate::sky::image_based(&reflection);
        let reflection = Image { cube_mapping: CubeMapping::Hemisphere, ..reflection.into() };
        let images = [
            (sky::COLORS, LazyImage::Ready(colors.into())),
            (Environment::REFLECTION, LazyImage::Ready(reflection)),
            (Environment::LIGHT_MAP, light_map),
        ];
        let (color, number) = (|name| moment.color(name).extend(1.0), |number| Vec3::splat(number).extend(0.0));
        let cover = moment.number("clouds.cover").clamp(0.0, 1.0);
        // A storm hides the sun and the moon.
        let clear = f32::from(!matches!(self.chosen.weather, Weather::Storm | Weather::StormUnderwater));
        let own: [(_, Vec4); _] = [
            ("sun_disc", UPRIGHT * moment.sun()),
            ("moon_disc", UPRIGHT * moment.moon()),
            ("disc_color", clear * color("sun.color")),
            ("stars", number(moment.stars())),
            ("cloud_sunlit", (0.25 + 0.75 * clear) * color("clouds.sunlit")),
            ("cloud_body", color("clouds.body")),
            ("cloud_base", color("clouds.base")),
            ("cloud_cover", number(cover)),
            ("darkness", number(moment.darkness())),
            ("river_near", moment.water("river.near")),
            ("river_far", moment.water("river.far")),
            ("ocean_near", moment.water("ocean.near")),
            ("ocean_far", moment.water("ocean.far")),
        ];
        uniforms.extend(own.map(|(name, numbers)| (name.to_owned(), numbers.to_array().into())));
        let sky = Sky {
            has_stars: moment.stars() > 0.0,
            has_clouds: cover * moment.number(CLOUDS_ENABLED) > 0.0,
            skybox: self.skyboxes.iter().find(|skybox| values.get(SKYBOX) == Some(&Value::Int(skybox.id))).cloned(),
            hour: moment.hour,
        };
        Environment { lighting: self.lighting(moment), images: images.into(), values: uniforms, effect: Arc::new(sky) }
    }
}
