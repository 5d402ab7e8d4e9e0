//! Values of their own for the inputs that a preview leaves constant, or feeds with the same coordinates.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use naga::{Expression, Literal, ScalarKind};

use super::Isolated;
use super::trial::Wholes;
use crate::noise::Random;
use crate::scene::EntryPoint;
use crate::shader::d3d9::bytecode::Semantic;
use crate::shader::meaning::{self, stem};
use crate::shader::{Location, Translated, d3d9, interface, ir};

/// What an input is matched by, in any language.
pub fn key(name: &str) -> String {
    let stem = stem(name);
    let set = stem.trim_start_matches(|c: char| !c.is_ascii_digit()).trim_start_matches('0');
    if stem.contains("weight") {
        format!("weights{set}")
    } else if ["indices", "joint", "boneid", "boneindex"].iter().any(|word| stem.contains(word)) {
        format!("indices{set}")
    } else {
        stem
    }
}

pub fn locations(entry: &EntryPoint, outputs: bool) -> Vec<Location> {
    let module = entry.module();
    interface(&module, &module.entry_points[entry.index], outputs)
}

pub fn has_flat_varyings(program: &Translated) -> bool {
    locations(&program.stages.vertex, true).iter().any(|varying| varying.attributes.contains("flat"))
}

/// Whether they are all named as Direct3D 9's semantics.
pub fn are_semantics(all: &[Location]) -> bool {
    all.iter().all(|it| Semantic::named(&it.name).is_some_and(|semantic| semantic.to_string() == it.name))
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// Added to what the preview gives.
    Offset,
    /// Four shares of 1.
    Weights,
    /// 0, about half of `last`, or `last`, which is then divided by `unit`. With more steps, rounding would choose.
    Indices { last: f32, unit: f32 },
}

/// A function of a vertex's position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variation {
    kind: Kind,
    /// A constant, and the factors of x, y and z.
    pub rows: [Vec4; 4],
}

impl Variation {
    fn new(key: &str, kind: Kind) -> Self {
        let mut random = Random::new(crc32fast::hash(key.as_bytes()) as i32);
        let mut row = |low, high| Vec4::from_array([(); 4].map(|()| random.between(low, high)));
        let mut rows = [row(0.25, 0.55), row(-0.25, 0.25), row(-0.25, 0.25), row(-0.25, 0.25)];
        if kind == Kind::Weights {
            rows = rows.map(|row| 0.4 * (row - row.element_sum() / 4.0));
            rows[0] += 0.25;
        }
        Self { kind, rows }
    }

    pub fn value(&self, given: Vec4, position: Vec3) -> Vec4 {
        let [constant, x, y, z] = self.rows;
        let linear = constant + x * position.x + y * position.y + z * position.z;
        match self.kind {
            Kind::Offset => given + linear,
            Kind::Weights => linear,
            Kind::Indices { last, unit } => {
                ((((linear * 4.0).fract_gl() * 3.0).floor() * (0.5 * last) + 0.25).floor() + bias(unit)) / unit
            }
        }
    }

    /// The same as an expression, which reads alike in GLSL and WGSL.
    pub fn code(&self, given: &str, position: &str) -> String {
        let [constant, x, y, z] =
            self.rows.map(|it| format!("vec4({:.9}, {:.9}, {:.9}, {:.9})", it.x, it.y, it.z, it.w));
        let linear = format!("({constant} + {x} * {position}.x + {y} * {position}.y + {z} * {position}.z)");
        match self.kind {
            Kind::Offset => format!("({given}) + {linear}"),
            Kind::Weights => linear,
            Kind::Indices { last, unit } => {
                let (half, bias) = (0.5 * last, bias(unit));
                format!("(floor(floor(fract({linear} * 4.0) * 3.0) * {half:?} + 0.25) + {bias:?}) / {unit:?}")
            }
        }
    }
}

/// Keeps an index that is stored as a colour from being truncated to the one before.
fn bias(unit: f32) -> f32 {
    if unit > 1.0 { 0.125 } else { 0.0 }
}

/// What both sides of a trial are given, by [`key`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    /// Of the position in the mesh.
    pub attributes: BTreeMap<String, Variation>,
    /// For a fragment stage that stands alone. They are offsets, of the clip position's x and y.
    pub varyings: BTreeMap<String, Variation>,
}

/// The inputs of one side.
struct Side {
    /// Those that are not the first to take a part of the mesh.
    idle: Vec<Location>,
    all: Vec<Location>,
}

impl Side {
    fn new(program: &Translated, of_fragment: bool) -> Self {
        let stages = &program.stages;
        let entry = if of_fragment { &stages.fragment } else { &stages.vertex };
        let mut all = locations(entry, false);
        all.retain(|it| entry.info.inputs_read >> it.number & 1 == 1);
        let source = match stages.preview.attribute {
            _ if are_semantics(&all) && of_fragment => d3d9::attribute,
            _ if of_fragment => meaning::attribute,
            Some(source) => source,
            // Its locations say which parts of the mesh it takes.
            None => return Self { idle: Vec::new(), all },
        };
        let (mut idle, mut taken) = (Vec::new(), Vec::new());
        for input in &all {
            let location = Some(input.number.into()).filter(|_| !of_fragment);
            match source(&input.name, &input.glsl_type(), location).filter(|value| value.contains("sl_")) {
                Some(value) if !taken.contains(&value) => taken.push(value),
                _ => idle.push(input.clone()),
            }
        }
        Self { idle, all }
    }

    /// Its idle inputs that `other` has none like.
    fn unmatched(&self, other: &Self) -> Vec<&Location> {
        self.idle.iter().filter(|own| other.idle.iter().all(|it| key(&it.name) != key(&own.name))).collect()
    }
}

impl Inputs {
    /// For two sides of one pass each. Also returns the names of the inputs that cannot be matched, and so stay as they are.
    pub fn between(original: &Isolated, translation: &Isolated) -> (Self, Vec<String>) {
        let ([own], [other]) = (&*original.programs, &*translation.programs) else { return Default::default() };
        let of_fragment = !own.has_own(naga::ShaderStage::Vertex);
        let (ours, theirs) = (Side::new(own, of_fragment), Side::new(other, of_fragment));
        let (mut chosen, mut left_out) = (Vec::<&Location>::new(), Vec::new());
        let by_semantic = are_semantics(&ours.all) && are_semantics(&theirs.all);
        if by_semantic {
            let is_kept = |it: &Location| {
                matches!(&*it.name, "POSITION0" | "POSITIONT0" | "NORMAL0" | "COLOR0" | "TANGENT0" | "FOG0")
            };
            chosen.extend(ours.all.iter().chain(&theirs.all).filter(|it| !is_kept(it)));
        } else {
            let (lone, spare) = (ours.unmatched(&theirs), theirs.unmatched(&ours));
            // One that only the original reads is ignored by the port, unless the port has it in another guise.
            let is_ignored = spare.is_empty() && theirs.all.len() < ours.all.len();
            for input in &ours.idle {
                let is_lone = lone.contains(&input);
                let has_namesake = theirs.all.iter().any(|it| key(&it.name) == key(&input.name));
                if is_lone && (has_namesake || !is_ignored) {
                    left_out.push(input.name.clone());
                } else {
                    chosen.push(input);
                }
            }
        }

        let mut inputs = Self::default();
        for input in chosen {
            let (key, is_float) = (key(&input.name), input.scalar.kind == ScalarKind::Float);
            let kind = if of_fragment {
                Kind::Offset
            } else if key.starts_with("weights") {
                Kind::Weights
            } else if key.starts_with("indices") || !is_float {
                let unit = if is_float && unpacks_colors(&own.stages.vertex) { 255.0 } else { 1.0 };
                // An index that is stored as a colour may count registers.
                let last = last_bone(own).filter(|_| key.starts_with("indices") && unit == 1.0);
                Kind::Indices { last: last.unwrap_or(Wholes::of(&original.programs).most.min(2) as usize) as f32, unit }
            } else {
                Kind::Offset
            };
            let mut variation = Variation::new(&key, kind);
            if by_semantic && input.name == "TEXCOORD0" {
                variation.rows = variation.rows.map(|row| row.with_x(0.0).with_y(0.0));
            }
            // The driver is given offsets only for varyings that are one vector.
            let is_plain = own.d3d9.is_some()
                || own.varyings.iter().any(|it| self::key(&it.name) == key && it.ty == input.glsl_type());
            if !of_fragment {
                inputs.attributes.insert(key, variation);
            } else if is_plain {
                variation.rows[3] = Vec4::ZERO;
                if !is_float {
                    // 1 or 2 at every vertex, so that no rounding chooses.
                    variation.rows = [(2.0 * variation.rows[0]).ceil(), Vec4::ZERO, Vec4::ZERO, Vec4::ZERO];
                }
                inputs.varyings.insert(key, variation);
            } else {
                left_out.push(input.name.clone());
            }
        }
        (inputs, left_out)
    }
}

/// The last index of its shortest array of matrices.
fn last_bone(program: &Translated) -> Option<usize> {
    let arrays = super::uniforms::of(program).into_values().filter(|it| it.length > 1 && it.count() / it.length >= 9);
    arrays.map(|array| array.length - 1).min()
}

/// Whether it multiplies by about 255, or by three times that, as `D3DCOLORtoUBYTE4` does.
fn unpacks_colors(vertex: &EntryPoint) -> bool {
    let module = vertex.module();
    let mut expressions = ir::functions(&module).flat_map(|function| function.expressions.iter());
    expressions.any(|(_, it)| matches!(it, Expression::Literal(Literal::F32(255.0..256.0 | 765.0..766.0))))
}
