//! The semantics and names by which effects ask for the scene's values.

use crate::scene::{Input, input};
use crate::shader::d3d9::bytecode::{Numeric, Shape};

/// The scene input that fills a uniform.
#[derive(Clone, Copy)]
pub struct Bound {
    pub input: &'static Input,
    /// The index of the first input component to use.
    pub first: usize,
    pub transposed: bool,
    /// Whether the fourth component is 1, as for a colour or a position.
    pub opaque: bool,
}

/// A name in lower case, without underscores or a prefix such as `g_`, `mat` or `g_v`.
pub fn stem(name: &str) -> String {
    const PREFIXES: [&str; 16] =
        ["g", "m", "u", "c", "s", "x", "k", "f", "v", "fv", "vec", "mat", "mtx", "matrix", "f3", "f4"];
    let mut rest = name.trim_start_matches(['_', '$']);
    let starts_word = |after: &&str| after.starts_with(|next: char| next == '_' || next.is_ascii_uppercase());
    while let Some(after) = PREFIXES.iter().find_map(|prefix| rest.strip_prefix(prefix).filter(starts_word)) {
        rest = after.trim_start_matches('_');
    }
    rest.replace('_', "").to_lowercase()
}

/// Reads names such as `WorldViewProjection`, `matWVP`, `ViewInverse` and `WorldITXf`.
fn matrix(stem: &str) -> Option<Bound> {
    const WORDS: [(&str, &str); 22] = [
        ("matrixtransform", "wvp"),
        ("transformation", ""),
        ("transform", ""),
        ("transposed", "t"),
        ("transpose", "t"),
        ("inverted", "i"),
        ("inverse", "i"),
        ("inv", "i"),
        ("projection", "p"),
        ("proj", "p"),
        ("world", "w"),
        ("model", "w"),
        ("view", "v"),
        ("matrix", ""),
        ("mat", ""),
        ("xf", ""),
        ("m", "w"),
        ("w", "w"),
        ("v", "v"),
        ("p", "p"),
        ("i", "i"),
        ("t", "t"),
    ];
    let (mut rest, mut letters) = (stem, String::new());
    while !rest.is_empty() {
        let (after, letter) = WORDS.iter().find_map(|(word, letter)| Some((rest.strip_prefix(word)?, letter)))?;
        (rest, letters) = (after, letters + letter);
    }
    let (inverse, transposed) = (letters.contains('i'), letters.contains('t'));
    let [plain, inverted] = match letters.replace(['i', 't'], "").as_str() {
        _ if stem.len() == 1 => return None,
        "w" => [input::WORLD, input::WORLD_INVERSE],
        "v" => [input::LEFT_VIEW, input::LEFT_VIEW_INVERSE],
        "p" => [input::LEFT_PROJECTION, input::LEFT_PROJECTION_INVERSE],
        "wv" => [input::LEFT_WORLD_VIEW, input::LEFT_WORLD_VIEW_INVERSE],
        "vp" => [input::VIEW_PROJECTION, input::VIEW_PROJECTION_INVERSE],
        "wvp" => [input::WORLD_VIEW_PROJECTION, input::WORLD_VIEW_PROJECTION_INVERSE],
        _ => return None,
    };
    let input = if inverse { inverted } else { plain };
    Some(Bound { input, first: 0, transposed, opaque: false })
}

/// `semantic` tells whether `stem` is that of a semantic, since some words are too generic to match in a variable's
/// name.
pub fn bound(stem: &str, semantic: bool, ty: Numeric) -> Option<Bound> {
    if matches!(ty.shape, Shape::Matrix(3.., 3..)) {
        return if ty.base.is_float() { matrix(stem) } else { None };
    }
    let stem = stem.replace("colour", "color");
    // The first light of several is the sun.
    let light = ["dirlight0", "directionallight", "sunlight", "light0", "light", "sun", "lamp0"]
        .iter()
        .find_map(|it| stem.strip_prefix(it));
    let (input, first) = match (light.map(|rest| rest.trim_end_matches('0')), stem.as_str(), ty.count()) {
        (_, "time" | "totaltime" | "globaltime" | "elapsedtime" | "timer" | "time0x", 1) => (input::TIME, 0),
        (_, "viewportpixelsize" | "viewportsize" | "viewportdimensions" | "screensize" | "resolution", 2) => {
            (input::SCREEN_SIZE, 0)
        }
        (_, "inverseviewportdimensions" | "inversescreensize", 2) => (input::SCREEN_SIZE, 2),
        (
            _,
            "eyeposition" | "eyepos" | "eye" | "cameraposition" | "camerapos" | "campos" | "viewposition" | "viewpos",
            3..,
        ) => (input::CAMERA_POSITION, 0),
        (Some("direction"), _, 3..) => (input::FROM_LIGHT, 0),
        (Some("dir" | "vec" | "vector"), _, 3..) | (_, "tolight" | "dirtolight", 3..) => (input::TO_LIGHT, 0),
        (Some("position" | "pos"), _, 3..) => (input::LIGHT_POSITION, 0),
        (Some("color" | "diffuse" | "diffusecolor"), _, 3..) | (_, "diffuselightcolor", 3..) => (input::DIFFUSE, 0),
        (Some("specular" | "specularcolor"), _, 3..) => (input::SPECULAR, 0),
        (Some("ambient" | "ambientcolor"), _, 3..)
        | (_, "ambientlight" | "ambientlightcolor" | "ambientcolor" | "ambient", 3..)
            if !semantic || stem != "ambient" =>
        {
            (input::AMBIENT, 0)
        }
        (_, "direction", 3..) if semantic => (input::FROM_LIGHT, 0),
        (_, "fogcolor", 3..) => (input::FOG_COLOR, 0),
        (_, "fogstart" | "fognear", 1) => (input::FOG_RANGE, 0),
        (_, "fogend" | "fogfar", 1) => (input::FOG_RANGE, 1),
        (_, "fogvector", 4) => (input::FOG_VECTOR, 0),
        _ => return None,
    };
    let opaque = ![input::TO_LIGHT, input::FROM_LIGHT, input::FOG_VECTOR].contains(&input);
    Some(Bound { input, first, transposed: false, opaque })
}

/// A default for a uniform that the effect leaves to the application, chosen so that the material is visible.
pub fn usual(stem: &str, ty: Numeric) -> Option<Vec<f32>> {
    let (stem, columns) = (stem.replace("colour", "color").replace("material", ""), ty.size().1);
    match (stem.as_str(), ty.shape) {
        (_, Shape::Matrix(..)) => Some((0..ty.count()).map(|at| f32::from(at / columns == at % columns)).collect()),
        ("diffuse" | "diffusecolor" | "color" | "tint" | "tintcolor" | "alpha" | "opacity", _) => {
            Some(vec![1.0; ty.count()])
        }
        ("specularpower" | "specpower" | "shininess" | "power", Shape::Scalar) => Some(vec![16.0]),
        _ => None,
    }
}
