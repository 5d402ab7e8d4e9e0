//! Draws two programs on the CPU with the same varied inputs, and tells whether they differ.

use std::cell::OnceCell;
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{Vec4, vec4};

use crate::shader::d3d9::bytecode::{Base, File, Semantic, Shader};
use crate::shader::d3d9::{Machine, Signals, Simple};

const TRIALS: usize = 96;
const POINTS: usize = 16;
pub const SAMPLES: usize = TRIALS * POINTS;

/// Half a level of an 8-bit picture, or the same share of a larger value.
const TOLERANCE: f32 = 0.5 / 255.0;

/// A number from 0 to 1 that only `seed` decides.
fn random(seed: impl Hash) -> f32 {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    (hasher.finish() >> 40) as f32 / (1 << 24) as f32
}

/// Each point's outputs. Uniforms and textures get their values by name, since their registers may differ.
fn draw(shader: &Shader, program: &Simple, trial: usize) -> Vec<Option<Signals>> {
    let mut machine = Machine::default();
    for constant in shader.all_constants().filter(|constant| constant.register.file != File::Sampler) {
        let bases = constant.ty.leaves("").into_iter().flat_map(|(_, ty, _)| std::iter::repeat_n(ty.base, ty.count()));
        let number = |(at, base): (usize, Base)| {
            let chance = random((&constant.name, at, trial));
            // Whole numbers go round from -2 to 9, and a lone float sometimes holds one, so that every case is met.
            let whole = ((trial / 2 + (12.0 * random((&constant.name, at, trial / 24))) as usize) % 12) as f32 - 2.0;
            match base {
                Base::Bool => f32::from(chance < 0.5),
                _ if base.is_whole() || constant.ty.count() == 1 && trial % 2 == 1 => whole,
                _ => 1.5 * chance - 0.5,
            }
        };
        machine.set(constant, &Vec::from_iter(bases.enumerate().map(number)));
    }
    let fetch = |register, at: Vec4| {
        let holder = shader.constants.iter().find(|constant| constant.holds(File::Sampler.at(register)));
        let seed = holder.map(|holder| (&holder.name, register - holder.register.index));
        let wave = |lane: usize| {
            0.5 + 0.5
                * (at.x * (3.0 + lane as f32) + at.y * (7.0 - lane as f32) + 6.0 * random((seed, lane, trial))).sin()
        };
        vec4(wave(0), wave(1), wave(2), wave(3))
    };
    let point = |point: usize| {
        let input = |semantic: Semantic| {
            let value = Vec4::from_array(std::array::from_fn(|lane| random((semantic, lane, trial, point))));
            if semantic.usage == "BLENDINDICES" { (4.0 * value).floor() } else { value }
        };
        machine.run(
            program,
            &program.inputs.iter().map(|(semantic, ..)| (*semantic, input(*semantic))).collect(),
            &fetch,
        )
    };
    (0..POINTS).map(point).collect()
}

/// What a program draws in each trial. A trial is drawn when it is first needed.
pub struct Picture<'a> {
    shader: &'a Shader,
    program: Option<Simple>,
    trials: [OnceCell<Vec<Option<Signals>>>; TRIALS],
}

impl<'a> Picture<'a> {
    pub fn of(shader: &'a Shader) -> Self {
        Self { shader, program: Simple::new(shader).ok(), trials: [const { OnceCell::new() }; TRIALS] }
    }

    /// How that of `after` first differs, if it does.
    pub fn difference(&self, after: &Shader) -> Option<String> {
        let (Some(old), Ok(new)) = (&self.program, Simple::new(after)) else {
            return Some("it cannot be drawn".into());
        };
        let is_near =
            |a: f32, b: f32| !a.is_finite() || a.abs() > 1e30 || (a - b).abs() <= TOLERANCE * a.abs().max(1.0);
        let before = |trial: usize| self.trials[trial].get_or_init(|| draw(self.shader, old, trial));
        (0..TRIALS).flat_map(|trial| before(trial).iter().zip(draw(after, &new, trial))).find_map(|pair| match pair {
            (Some(old), Some(new)) => old.iter().zip(new.values()).find_map(|((semantic, old), new)| {
                (!(0..4).all(|lane| is_near(old[lane], new[lane])))
                    .then(|| format!("it changes {semantic} from {old:.4} to {new:.4}"))
            }),
            (old, new) => (old.is_some() != new.is_some()).then(|| "it changes which pixels are drawn".into()),
        })
    }
}
