//! Literals that are nearly equal, such as 0.333 and 0.3333, become one.

use std::collections::{BTreeSet, HashSet};

use super::edit::{Rewrite, Text};
use crate::shader::d3d9::Counted;
use crate::shader::d3d9::bytecode::{File, Opcode, Shader};
use crate::shader::token::Kind;

/// How far apart two literals may be, as a share of their size. The rewrite must still draw the same picture.
const NEAR: f64 = 0.01;

/// A value, its token and its bytes.
type Literal = (f64, usize, std::ops::Range<usize>);

/// Whether it needs more constant registers than its profile has.
pub fn are_too_many(Counted { shader, merged_constants, .. }: &Counted) -> bool {
    shader.budget().constants.max(merged_constants.unwrap_or(0)) > shader.profile.constants()
}

/// The bits of each literal that a program reads, without its sign.
pub fn held(shader: &Shader) -> BTreeSet<u32> {
    let sources = shader.instructions.iter().flat_map(|it| &it.sources).filter(|it| it.register.file == File::Const);
    let read: HashSet<_> = sources.flat_map(|it| it.swizzle.map(|lane| (it.register.index, lane))).collect();
    let definitions = shader.instructions.iter().filter(|it| it.opcode == Opcode::Def);
    let lanes = definitions.filter_map(|it| Some((it.dest?.register.index, it.words)));
    let lanes = lanes.flat_map(|(index, words)| (0..4).zip(words).map(move |(lane, word)| ((index, lane), word)));
    lanes.filter(|(place, _)| read.contains(place)).map(|(_, word)| f32::from_bits(word).abs().to_bits()).collect()
}

pub fn shared(text: &Text) -> Vec<Rewrite> {
    if !are_too_many(text.counted) {
        return Vec::new();
    }
    // A divisor is held as its reciprocal.
    let held = held(&text.counted.shader);
    let is_held =
        |(value, ..): &Literal| [*value as f32, (*value as f32).recip()].iter().any(|it| held.contains(&it.to_bits()));
    let reached =
        text.types.keys().filter(|tokens| tokens.len() == 1 && text.unit.tokens[tokens.start].kind == Kind::Number);
    let number = |tokens| {
        let bytes = text.bytes(tokens)?;
        Some((text.slice(bytes.clone()).trim_end_matches(['f', 'F', 'h']).parse::<f64>().ok()?, tokens.start, bytes))
    };
    let mut numbers: Vec<_> = reached.filter_map(number).filter(is_held).collect();
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let alike: Vec<_> = numbers.chunk_by(|a, b| a.0 == b.0).collect();
    let near = alike.windows(2).filter(|pair| pair[1][0].0 - pair[0][0].0 < NEAR * pair[1][0].0);
    let rewrite = |(old, new): (&[Literal], &[Literal])| {
        let (was, spelled) = (text.slice(old[0].2.clone()), text.slice(new[0].2.clone()));
        let spelled = if spelled.contains('.') { spelled.to_owned() } else { format!("{spelled}.0") };
        let explanation = format!("the literal {was} becomes {spelled}, which the shader already has");
        Rewrite {
            at: old[0].1,
            explanation,
            edits: old.iter().map(|(.., bytes)| (bytes.clone(), spelled.clone())).collect(),
            prepares: false,
        }
    };
    near.flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])]).map(rewrite).collect()
}
