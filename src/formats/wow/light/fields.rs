//! The values of one row of parameters: its own fields, and its bands of keys over the day.

use std::sync::LazyLock;

use super::tables::{INCHES, Tables};
use crate::diag::{Diagnostic, Report, Result};
use crate::formats::wow::file::dbc::{Dbc, Row};
use crate::params::{Key, KeyRange, Kind, Param, Value, Values};

const DAY: KeyRange = KeyRange::DAY;
/// Fields of a band.
const COUNT: usize = 1;
const TIMES: usize = 2;
const WORDS: usize = TIMES + DAY.max_keys;

pub const SKYBOX: &str = "sky.skybox";
const FOG_END: &str = "fog.end";
const UNKNOWN: &str = "No use is known.";

const COLORS: [(&str, &str); 18] = [
    ("light.diffuse", "The direct light. Its direction follows the hour alone."),
    ("light.ambient", "The light on every side."),
    ("sky.top", "The sky at the zenith."),
    ("sky.middle", "The sky 16.8 degrees above the horizon."),
    ("sky.band1", "The sky 9.8 degrees above the horizon."),
    ("sky.band2", "The sky 3.7 degrees above the horizon."),
    ("sky.smog", "The sky 1.8 degrees above the horizon."),
    ("fog.color", "The fog, and the sky from the horizon down."),
    ("unused.shadow", "One source reads its red as the opacity of shadows, and another finds it unread."),
    ("sun.color", "Tints the sun and the moon, and highlights."),
    ("clouds.sunlit", "Added on the slopes that face the sun or the moon."),
    ("clouds.body", "Added most where a cloud is thin."),
    ("clouds.base", "The least colour of a cloud."),
    ("unused.color13", UNKNOWN),
    ("ocean.near", "The sea where it is shallow."),
    ("ocean.far", "The sea where it is deep."),
    ("river.near", "Rivers and pools where they are shallow."),
    ("river.far", "Rivers and pools where they are deep."),
];
const NUMBERS: [(&str, &str); 6] = [
    (FOG_END, "Where fog hides all. The game keeps it between 10 yards and the far clip."),
    ("fog.start_share", "Where fog starts, as a share of its end. The game keeps it between -1 and 1."),
    ("unused.glow_through", UNKNOWN),
    ("clouds.cover", "How much of the sky the clouds cover."),
    ("unused.float4", UNKNOWN),
    ("unused.float5", UNKNOWN),
];
const OWN: [(&str, usize, Kind, &str); 7] = [
    ("sky.twilight", 1, Kind::Bool, "Darkens the side of the sky away from the sun, around 06:30 and 21:30."),
    (SKYBOX, 2, Kind::Int, "The row of LightSkybox.dbc whose model is the sky; 0 for none."),
    ("glow.amount", 4, Kind::Float, "The strength of the game's full-screen glow, which is not drawn here."),
    ("river.near_alpha", 5, Kind::Float, "The opacity of rivers and pools where they are shallow."),
    ("river.far_alpha", 6, Kind::Float, "The opacity of rivers and pools where they are deep."),
    ("ocean.near_alpha", 7, Kind::Float, "The opacity of the sea where it is shallow."),
    ("ocean.far_alpha", 8, Kind::Float, "The opacity of the sea where it is deep."),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A band of LightIntBand.dbc, from 0.
    Color(u32),
    /// A band of LightFloatBand.dbc, from 0.
    Number(u32),
    /// A field of the row in LightParams.dbc.
    Own(usize),
}

#[derive(Debug)]
pub struct Field {
    pub param: Param,
    pub place: Place,
}

pub static FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let band = |(name, help): (&str, &str), kind| Param {
        keys: Some(DAY),
        is_unused: name.starts_with("unused."),
        ..Param::new(name, kind, help)
    };
    let colors = COLORS.into_iter().zip(0..).map(|(color, index)| Field {
        param: Param { limits: 0.0..=1.0, ..band(color, Kind::Color(3)) },
        place: Place::Color(index),
    });
    let numbers = NUMBERS.into_iter().zip(0..).map(|(number, index)| {
        let plain = band(number, Kind::Float);
        let param = match index {
            0 => Param { range: 10.0..=1000.0, limits: -1e30..=1e30, unit: "yards", ..plain },
            1 => Param { range: -1.0..=1.0, ..plain },
            _ => plain,
        };
        Field { param, place: Place::Number(index) }
    });
    let own = OWN.into_iter().map(|(name, field, kind, help)| Field {
        param: Param { is_switch: name == SKYBOX, ..Param::new(name, kind, help) },
        place: Place::Own(field),
    });
    colors.chain(numbers).chain(own).collect()
});

impl Place {
    /// The id of its row, for the parameters `params`.
    pub fn id(self, params: u32) -> u32 {
        let banded =
            |count: usize, index: u32| params.wrapping_sub(1).wrapping_mul(count as u32).wrapping_add(index + 1);
        match self {
            Self::Color(index) => banded(COLORS.len(), index),
            Self::Number(index) => banded(NUMBERS.len(), index),
            Self::Own(_) => params,
        }
    }

    pub fn table(self, tables: &Tables) -> &Dbc {
        match self {
            Self::Color(_) => &tables.colors,
            Self::Number(_) => &tables.numbers,
            Self::Own(_) => &tables.params,
        }
    }

    fn table_mut(self, tables: &mut Tables) -> &mut Dbc {
        match self {
            Self::Color(_) => &mut tables.colors,
            Self::Number(_) => &mut tables.numbers,
            Self::Own(_) => &mut tables.params,
        }
    }
}

impl Field {
    pub fn named(name: &str) -> Option<&'static Self> {
        FIELDS.iter().find(|field| field.param.name == name)
    }

    pub fn row<'a>(&self, tables: &'a Tables, params: u32) -> Option<Row<'a>> {
        self.place.table(tables).row(self.place.id(params))
    }

    /// Stored units in one of the parameter's.
    fn scale(&self) -> f32 {
        if self.param.name == FOG_END { INCHES } else { 1.0 }
    }

    fn decode(&self, word: u32) -> Vec<f32> {
        match self.place {
            Place::Color(_) => word.to_be_bytes()[1..].iter().map(|&byte| f32::from(byte) / 255.0).collect(),
            _ => vec![f32::from_bits(word) / self.scale()],
        }
    }

    /// A colour keeps the top byte of `old`.
    fn encode(&self, numbers: &[f32], old: u32) -> u32 {
        match self.place {
            Place::Color(_) => numbers.iter().fold(old >> 24, |word, it| word << 8 | (255.0 * it).round() as u32),
            _ => (numbers[0] * self.scale()).to_bits(),
        }
    }

    /// A band that has no row has no keys.
    pub fn read(&self, tables: &Tables, params: u32) -> Result<Value> {
        let Some(row) = self.row(tables, params) else { return Ok(Value::Keys(Vec::new())) };
        let numbers = |field: usize| match self.decode(row.u32(field)) {
            numbers if numbers[0].is_finite() => Ok(numbers),
            _ => Err(row.error(field, format!("{} of parameters {params} is no finite number", self.param.name))),
        };
        match (self.place, self.param.kind) {
            (Place::Own(field), Kind::Bool) => Ok(Value::Bool(row.u32(field) != 0)),
            (Place::Own(field), Kind::Int) => Ok(Value::Int(row.u32(field))),
            (Place::Own(field), _) => Ok(Value::Float(numbers(field)?[0])),
            _ if row.u32(COUNT) as usize > DAY.max_keys => {
                let message = format!("band {} has {} keys, and there is room for 16", row.id(), row.u32(COUNT));
                Err(row.error(COUNT, message))
            }
            _ => {
                let at = |index: usize| DAY.position(row.u32(TIMES + index) % DAY.steps);
                let key = |index: usize| Ok(Key { at: at(index), value: numbers(WORDS + index)? });
                (0..row.u32(COUNT) as usize).map(key).collect::<Result<_>>().map(Value::Keys)
            }
        }
    }

    /// A key that stays keeps its bits, and so do the leftovers after the last.
    pub fn write(&self, tables: &mut Tables, params: u32, value: &Value) {
        let blank = || [vec![self.place.id(params)], vec![0; WORDS + DAY.max_keys - 1]].concat();
        let mut words = self.row(tables, params).map_or_else(blank, Row::words);
        match (self.place, value) {
            (Place::Own(field), Value::Float(number)) => words[field] = number.to_bits(),
            (Place::Own(field), Value::Int(number)) => words[field] = *number,
            (Place::Own(field), flag) => words[field] = flag.component(0) as u32,
            _ => {
                let count = DAY.max_keys.min(words[COUNT] as usize);
                let old = Vec::from_iter((0..count).map(|index| (words[TIMES + index], words[WORDS + index])));
                words[COUNT] = value.keys().len() as u32;
                for (index, key) in value.keys().iter().enumerate() {
                    let step = DAY.step(key.at);
                    let is_there = |&&(time, _): &&(u32, u32)| time % DAY.steps == step;
                    let is_alike = |&&(_, word): &&(u32, u32)| self.decode(word) == key.value;
                    let same = old.iter().filter(is_there).find(is_alike);
                    (words[TIMES + index], words[WORDS + index]) = match same.or(old.iter().rfind(is_there)) {
                        Some(key) if is_alike(&key) => *key,
                        Some(&(time, word)) => (time, self.encode(&key.value, word)),
                        None => (step, old.iter().find(is_alike).map_or(self.encode(&key.value, 0), |moved| moved.1)),
                    };
                }
            }
        }
        self.place.table_mut(tables).put(&words);
    }
}

pub fn read_all(tables: &Tables, params: u32) -> Result<Values> {
    FIELDS.iter().map(|field| Ok((field.param.name.clone(), field.read(tables, params)?))).collect()
}

pub fn warn_of_missing(tables: &Tables, params: u32, report: &mut Report) {
    for Field { param, place } in FIELDS.iter().filter(|field| field.row(tables, params).is_none()) {
        let message =
            format!("there is no row {}, so {} of parameters {params} has no keys", place.id(params), param.name);
        report.warn(Diagnostic::error(message).in_file(&place.table(tables).path));
    }
}

/// Adds a copy of the parameters `params` and of their bands, after every id that is in use. Returns its id.
pub fn copy_all(tables: &mut Tables, params: u32) -> Result<u32> {
    let last = |table: &Dbc, count: usize| table.rows().map(Row::id).max().unwrap_or(0).div_ceil(count as u32);
    let last =
        last(&tables.params, 1).max(last(&tables.colors, COLORS.len())).max(last(&tables.numbers, NUMBERS.len()));
    if last >= i32::MAX as u32 / COLORS.len() as u32 {
        return Err(Diagnostic::error("the tables have no id left for a copy").in_file(&tables.params.path));
    }
    for field in FIELDS.iter() {
        match field.row(tables, params).map(Row::words) {
            Some(words) => field.place.table_mut(tables).put(&[&[field.place.id(last + 1)], &words[1..]].concat()),
            None => field.write(tables, last + 1, &Value::Keys(Vec::new())),
        }
    }
    Ok(last + 1)
}
