//! Every header value: its offset, its description, and what a new file holds there.

use std::sync::LazyLock;

use crate::params::{Kind, Param, Value};

/// How well the game's use of a value is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formula {
    Documented,
    /// The most plausible reading, which the help describes.
    Inferred,
    /// The game is not known to read it, and it changes no pixel here.
    Unused,
}

impl Formula {
    pub fn name(self) -> &'static str {
        match self {
            Self::Documented => "documented",
            Self::Inferred => "inferred",
            Self::Unused => "unused",
        }
    }
}

/// One header value.
#[derive(Clone, Debug)]
pub struct Field {
    pub offset: usize,
    pub param: Param,
    /// The value in a new file: a clear noon.
    pub default: Value,
    pub formula: Formula,
    pub(super) offset_inferred: bool,
    /// Whether the earliest public tables list it. A header built from those may leave the others zero.
    pub early: bool,
}

impl Field {
    fn new(offset: usize, name: &str, kind: Kind, default: Value, help: &str) -> Self {
        Self {
            offset,
            param: Param::new(name, kind, help),
            default,
            formula: Formula::Inferred,
            offset_inferred: false,
            early: true,
        }
    }

    /// Its size in bytes.
    pub fn length(&self) -> usize {
        if self.param.kind == Kind::Bool { 1 } else { 4 * self.param.kind.components() }
    }

    fn documented(self) -> Self {
        Self { formula: Formula::Documented, ..self }
    }

    fn unused(mut self) -> Self {
        self.param.is_unused = true;
        self.param.help += " The game is not known to use it, so it draws nothing.";
        Self { formula: Formula::Unused, ..self }
    }

    fn late(self) -> Self {
        Self { early: false, ..self }
    }

    fn unit(mut self, unit: &'static str) -> Self {
        self.param.unit = unit;
        self
    }

    /// Sets a slider's upper end, and the largest value that users may give.
    fn up_to(mut self, usual: f32, limit: f32) -> Self {
        (self.param.range, self.param.limits) = (0.0..=usual, 0.0..=limit);
        self
    }
}

fn flag(offset: usize, name: &str, default: bool, help: &str) -> Field {
    Field::new(offset, name, Kind::Bool, Value::Bool(default), help)
}

fn int(offset: usize, name: &str, default: u32, usual: f32, help: &str) -> Field {
    Field::new(offset, name, Kind::Int, Value::Int(default), help).up_to(usual, f32::MAX)
}

fn float(offset: usize, name: &str, default: f32, usual: f32, help: &str) -> Field {
    Field::new(offset, name, Kind::Float, default.into(), help).up_to(usual, f32::MAX)
}

fn color(offset: usize, name: &str, default: [f32; 3], help: &str) -> Field {
    Field::new(offset, name, Kind::Color(3), default.into(), help)
}

fn direction(offset: usize, name: &str, default: [f32; 3], help: &str) -> Field {
    Field::new(offset, name, Kind::Direction, default.into(), help)
}

const HAZE: [f32; 3] = [0.72, 0.82, 0.92];
const SUNLIGHT: [f32; 3] = [1.0, 0.96, 0.84];
const TO_SUN: [f32; 3] = [-0.42, 0.6, 0.68];
const FROM_SUN: [f32; 3] = [-TO_SUN[0], -TO_SUN[1], -TO_SUN[2]];

pub static PS2: LazyLock<Vec<Field>> = LazyLock::new(|| console(|field| field));
/// Also the Xbox 360's.
pub static XBOX: LazyLock<Vec<Field>> = LazyLock::new(|| console(Field::unused));

/// `only_on_ps2` is given the fields that only the PS2 is known to use.
fn console(only_on_ps2: fn(Field) -> Field) -> Vec<Field> {
    let first_set = [
        color(0x00, "fog.color", HAZE, "The colour that distance fades to. Also called fog hue.").documented(),
        float(
            0x10,
            "fog.distance",
            1200.0,
            3000.0,
            "The scale of the fog curve; fog begins well before it. Also called fog start distance.",
        )
        .unit("m")
        .documented(),
        float(0x14, "fog.strength", 0.55, 1.0, "The strongest fog on the world. Also called fog intensity.")
            .documented(),
        only_on_ps2(
            float(0x18, "fog.sky", 0.0, 1.0, "How far the whole sky is mixed towards the fog colour.")
                .late()
                .documented(),
        ),
        only_on_ps2(
            float(
                0x1C,
                "light.specular_intensity",
                0.9,
                2.0,
                "Scales highlights. Also called specular lighting intensity.",
            )
            .documented(),
        ),
        float(0x20, "corona.intensity", 1.0, 2.0, "Scales the corona and its flares.").late().documented(),
        float(0x24, "weather.precipitation", 0.0, 1.0, "Said to be the density of rain.").late().unused(),
        float(0x28, "weather.stars", 0.0, 1.0, "Said to be the brightness of stars.").late().unused(),
        float(0x2C, "light.brightness", 1.0, 2.0, "Said to be the overall brightness.").late().unused(),
    ];
    let second_set = first_set.clone().map(|field| {
        let Param { name, .. } = &field.param;
        let help = format!("A second, \"maximum\" {name}.");
        let param = Param { name: format!("max.{}", name.replace('.', "_")), help, ..field.param.clone() };
        Field { offset: field.offset + 0x30, param, early: false, ..field }.unused()
    });
    let rest = [
        color(
            0x60,
            "light.color",
            SUNLIGHT,
            "The colour of highlights, and of sunlight in a relight. Also called specular lighting hue.",
        )
        .documented(),
        color(0x70, "sun.color", SUNLIGHT, "Tints the sun's disc and its corona. Also called sun corona hue.")
            .documented(),
        direction(
            0x80,
            "light.direction",
            FROM_SUN,
            "The way that light travels; the sun is opposite, so Y is negative by day. Also called sun position.",
        )
        .documented(),
        float(
            0x90,
            "corona.radius",
            0.2,
            0.6,
            "The corona's radius, as a share of the frame's width. Also called sun brightness.",
        ),
        flag(0x94, "sun.moon", false, "Said to make the sun a moon.").late().unused(),
    ];
    first_set.into_iter().chain(second_set).chain(rest).collect()
}

/// PSP Legends and PSP Dominator. Their pixels are those of a screen 272 high.
pub static PSP: LazyLock<Vec<Field>> = LazyLock::new(|| {
    let scale_y = float(0x164, "sun.scale_y", 1.0, 4.0, "Stretches the sun's height.").late();
    vec![
        flag(0xB0, "fog.enabled", true, "Turns fog on, for the world, the vehicle and the horizon.").documented(),
        float(0xB4, "fog.start", 60.0, 1000.0, "The depth at which linear fog begins. Also called fog start distance.")
            .unit("m"),
        float(0xB8, "fog.end", 4200.0, 6000.0, "The depth at which fog hides everything.").unit("m"),
        color(0xC0, "fog.color", HAZE, "The colour that distance fades to. Also called fog hue.").documented(),
        direction(
            0xD0,
            "light.direction",
            FROM_SUN,
            "The line along which light falls on the vehicle. Either sign lights from above.",
        ),
        color(0xE0, "light.ambient", [0.46, 0.5, 0.6], "Light that reaches every side of the vehicle."),
        color(0xF0, "light.diffuse", [0.78, 0.71, 0.54], "Direct light, on the sides of the vehicle that face it."),
        color(0x100, "light.specular", SUNLIGHT, "The colour of the vehicle's highlights."),
        color(0x110, "tunnel.ambient", [0.36, 0.29, 0.22], "The vehicle's ambient light under a tunnel or overpass.")
            .documented(),
        color(
            0x120,
            "tunnel.diffuse",
            [0.62, 0.47, 0.27],
            "The vehicle's direct light under a tunnel or overpass, from overhead.",
        ),
        color(0x130, "tunnel.specular", [1.0, 0.8, 0.5], "The vehicle's highlights under a tunnel or overpass."),
        float(
            0x140,
            "light.specular_intensity",
            0.9,
            2.0,
            "Scales highlights. Also called specular lighting coefficient.",
        ),
        float(
            0x144,
            "tunnel.specular_intensity",
            0.6,
            2.0,
            "Scales the vehicle's highlights under a tunnel or overpass.",
        ),
        flag(0x148, "bloom.enabled", true, "Turns bloom on.").documented(),
        int(0x150, "bloom.amount", 56, 255.0, "How much of the blurred bright parts is added; 255 adds all."),
        float(0x154, "bloom.blur", 1.5, 4.0, "How far bloom spreads; each unit is a deviation of 4 PSP pixels."),
        flag(0x158, "sun.enabled", true, "Turns the sun's disc, its copies and its blur on.").documented(),
        int(0x15C, "sun.size", 18, 128.0, "The sun's diameter.").unit("PSP px"),
        float(0x160, "sun.scale_x", 1.0, 4.0, "Stretches the sun's width."),
        Field { offset_inferred: true, ..scale_y },
        int(0x168, "sun.copies", 3, 12.0, "The number of ever larger, fainter discs that form the sun's halo."),
        color(0x170, "sun.color", [1.0, 0.93, 0.72], "The colour of the sun's rim and halo. Also called sun hue."),
        color(0x180, "sun.core_color", [1.0, 1.0, 0.96], "The colour of the sun's middle."),
        direction(0x190, "sun.direction", TO_SUN, "Where the sun stands. Either sign puts it above the horizon."),
        flag(0x1A0, "corona.enabled", true, "Turns the corona and its flares on.").documented(),
        float(0x1A4, "corona.size_x", 90.0, 272.0, "Half the corona's width.").unit("PSP px"),
        float(0x1A8, "corona.size_y", 90.0, 272.0, "Half the corona's height.").unit("PSP px"),
        color(0x1B0, "corona.color", [1.0, 0.95, 0.8], "Tints the corona and its flares. Also called sun corona hue."),
        flag(
            0x1C0,
            "sun.blur_occlusion",
            true,
            "Blurs the sun over the edges that cover it, and makes the corona fade more gradually.",
        ),
        float(0x1C4, "sun.blur_offset", 0.5, 2.0, "How far that blur reaches."),
    ]
});
