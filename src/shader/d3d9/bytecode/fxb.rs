//! Compiled effects: fx_2_0, with or without the prefix that XNA 4 adds.

use std::collections::HashMap;
use std::sync::Arc;

use super::table::MAX_TYPE_DEPTH;
use super::words::Words;
use super::{
    Annotation, Base, Effect, Field, Pass, Preshader, Shader, State, StateValue, Struct, Technique, Type, Variable,
};
use crate::codecs::bytes::Bytes;
use crate::diag::Result;

const FX_2_0: u32 = 0xFEFF_0901;
const XNA_4: u32 = 0xBCF0_0BCF;
const NONE: usize = u32::MAX as usize;

/// The states that can change a preview, by their numbers in a file. Each run counts up from its number.
const STATES: [(u32, &str); 11] = [
    (0, "ZEnable FillMode ShadeMode ZWriteEnable AlphaTestEnable LastPixel SrcBlend DestBlend CullMode ZFunc AlphaRef"),
    (11, "AlphaFunc DitherEnable AlphaBlendEnable FogEnable"),
    (22, "StencilEnable StencilFail StencilZFail StencilPass StencilFunc StencilRef StencilMask StencilWriteMask"),
    (73, "ColorWriteEnable TweenFactor BlendOp"),
    (79, "SlopeScaleDepthBias"),
    (88, "TwoSidedStencilMode Ccw_StencilFail Ccw_StencilZFail Ccw_StencilPass Ccw_StencilFunc"),
    (96, "BlendFactor SRGBWriteEnable DepthBias SeparateAlphaBlendEnable SrcBlendAlpha DestBlendAlpha BlendOpAlpha"),
    (146, "VertexShader PixelShader"),
    (164, "Texture AddressU AddressV AddressW BorderColor MagFilter MinFilter MipFilter MipMapLodBias"),
    (175, "SRGBTexture"),
    (178, "Sampler"),
];

impl Effect<Shader, Preshader> {
    pub fn detect(data: &[u8]) -> bool {
        data.first_chunk().is_some_and(|tag| matches!(u32::from_le_bytes(*tag), FX_2_0 | XNA_4))
    }

    pub fn read(file: Bytes) -> Result<Self> {
        let start = if file.u32(0, "the tag")? == XNA_4 { file.pointer(4, 0, "the effect's offset")? } else { 0 };
        if file.u32(start, "the tag")? != FX_2_0 {
            return Err(file.error(start, "this is not a compiled fx_2_0 effect"));
        }
        let mut reader = Reader { pool: start + 8, budget: 64 * Type::MAX_COUNT, objects: HashMap::new() };
        let mut words = reader.follow(&mut Words { file, at: start + 4 })?;
        let (variables, techniques) =
            (words.count(16, "the number of parameters")?, words.count(12, "the number of techniques")?);
        words.at += 8;
        let mut effect = Self { variables: Vec::new(), techniques: Vec::new(), programs: Vec::new() };
        for index in 0..variables {
            let mut variable = reader.variable(&mut words, Some((index, None)), 0)?;
            words.next("a parameter's flags")?;
            let count = words.count(8, "the number of annotations")?;
            variable.annotations = reader.annotations(&mut words, count, Some(index))?;
            effect.variables.push(variable);
        }
        for _ in 0..techniques {
            let (name, passes) = reader.heading(&mut words)?;
            let pass = |_| {
                let (name, states) = reader.heading(&mut words)?;
                Ok(Pass { name, states: reader.states(&mut words, states, 0)? })
            };
            effect.techniques.push(Technique { name, passes: (0..passes).map(pass).collect::<Result<_>>()? });
        }
        let (objects, resources) =
            (words.count(8, "the number of objects")?, words.count(24, "the number of resources")?);
        for _ in 0..objects {
            let (owner, data) = (reader.objects.get(&words.next("an object's number")?), words.block("an object")?);
            match owner {
                Some(&(variable, Some(annotation), _)) => {
                    effect.variables[variable].annotations[annotation].1 = Annotation::Text(data.text()?);
                }
                Some(&(variable, None, element)) if Shader::detect(data.rest()) => {
                    effect.variables[variable].programs[element] = Some(effect.programs.len());
                    effect.programs.push(Shader::from_words(data)?);
                }
                _ => {}
            }
        }
        (0..resources).try_for_each(|_| effect.resource(&mut words))?;
        Ok(effect)
    }

    /// Reads the value of a state that is no plain number.
    fn resource(&mut self, words: &mut Words) -> Result<()> {
        let (offset, mut next) = (words.at, || words.next("a resource").map(|word| word as usize));
        let [technique, index, element, state, kind] = [next()?, next()?, next()?, next()?, next()?];
        let mut data = words.block("a resource")?;
        let value = match kind {
            _ if data.rest().is_empty() => StateValue::None,
            0 if Shader::detect(data.rest()) => {
                self.programs.push(Shader::from_words(data)?);
                StateValue::Program(self.programs.len() - 1)
            }
            0 => StateValue::Computed(Preshader::read(data)?),
            1 => StateValue::Word(data.text()?),
            _ => StateValue::Element(data.block("an array's name")?.text()?, Preshader::read(data)?),
        };
        let states = if technique == NONE {
            self.variables.get_mut(index).and_then(|variable| variable.states.get_mut(element % NONE))
        } else {
            self.techniques.get_mut(technique).and_then(|it| it.passes.get_mut(index)).map(|pass| &mut pass.states)
        };
        let state = states.and_then(|states| states.get_mut(state));
        state.ok_or_else(|| words.file.error(offset, "the resource belongs to no state"))?.value = value;
        Ok(())
    }
}

/// A variable, and perhaps one of its annotations.
type Owner = (usize, Option<usize>);

struct Reader {
    /// The base of all offsets.
    pool: usize,
    /// How many more numbers may be described. Offsets can repeat, so the file's size is no bound.
    budget: usize,
    /// For each string or shader object, its owner and array element.
    objects: HashMap<u32, (usize, Option<usize>, usize)>,
}

impl Reader {
    fn follow<'a>(&self, words: &mut Words<'a>) -> Result<Words<'a>> {
        words.at += 4;
        Ok(Words { at: words.file.pointer(words.at - 4, self.pool, "an offset")?, ..*words })
    }

    fn name(&self, words: &mut Words) -> Result<String> {
        self.follow(words)?.block("a name")?.text()
    }

    /// The name of a technique or a pass, and how many passes or states it has.
    fn heading(&mut self, words: &mut Words) -> Result<(String, usize)> {
        let (name, annotations) = (self.name(words)?, words.count(8, "the number of annotations")?);
        let count = words.count(12, "the number of passes or states")?;
        self.annotations(words, annotations, None).map(|_| (name, count))
    }

    fn annotations(&mut self, words: &mut Words, count: usize, of: Option<usize>) -> Result<Vec<(String, Annotation)>> {
        let annotation = |index| self.variable(words, of.map(|variable| (variable, Some(index))), 1);
        (0..count).map(annotation).map(|read| read.map(|it| (it.name, Annotation::Numbers(it.default)))).collect()
    }

    fn states(&mut self, words: &mut Words, count: usize, depth: usize) -> Result<Vec<State<Preshader>>> {
        let state = |_| {
            let (code, index) = (words.next("a state")?, words.next("a state's index")? as usize);
            let known = STATES.iter().rev().find(|(first, _)| *first <= code);
            let name = known.and_then(|(first, names)| names.split(' ').nth((code - first) as usize));
            let Variable { ty, default, .. } = self.variable(words, None, depth + 1)?;
            let value = match ty.numeric() {
                Some(ty) if ty.count() == 1 && ty.base.is_whole() => {
                    StateValue::Bits(self.follow(&mut Words { at: words.at - 4, ..*words })?.next("a value")?)
                }
                Some(_) => StateValue::Numbers(default),
                None => StateValue::None,
            };
            Ok(State { name: name.map_or_else(|| format!("State{code}"), str::to_owned), index: index % NONE, value })
        };
        (0..count).map(state).collect()
    }

    /// Reads the offsets of a type and a value, and what they point to.
    fn variable(&mut self, words: &mut Words, owner: Option<Owner>, depth: usize) -> Result<Variable<Preshader>> {
        let Field { name, ty, semantic } = self.field(&mut self.follow(words)?, depth)?;
        let mut value = self.follow(words)?;
        let mut variable = Variable { semantic: semantic.unwrap_or_default(), ..Variable::new(&name, ty.clone()) };
        for (_, numeric, _) in ty.leaves("") {
            for _ in 0..numeric.count() {
                let word = value.next("a value")?;
                variable.default.push(if numeric.base == Base::Float {
                    f32::from_bits(word)
                } else {
                    word as i32 as f32
                });
            }
        }
        for element in 0..ty.elements() {
            match (ty.element(), owner) {
                (Type::Sampler(_), _) => {
                    let count = value.count(16, "the number of states")?;
                    variable.states.push(self.states(&mut value, count, depth)?);
                }
                (Type::Program(_), Some((index, None))) | (Type::Text, Some((index, Some(_)))) => {
                    self.objects.insert(value.next("an object's number")?, (index, owner.and_then(|it| it.1), element));
                    variable.programs.push(None);
                }
                _ => {}
            }
        }
        Ok(variable)
    }

    fn field(&mut self, words: &mut Words, depth: usize) -> Result<Field> {
        let (file, offset) = (words.file, words.at);
        let too_large = || file.error(offset, "the type is too large, or nested too deep");
        let (code, class) = (words.next("a type")?, words.next("a class")?);
        let (name, semantic, elements) = (self.name(words)?, self.name(words)?, words.next("a number of elements")?);
        let element = match class {
            _ if depth == MAX_TYPE_DEPTH => return Err(too_large()),
            5 => {
                let count = words.count(20, "the number of members")?.max(1);
                let fields = (0..count).map(|_| self.field(words, depth + 1)).collect::<Result<_>>()?;
                Some(Type::Struct(Arc::new(Struct { name: String::new(), fields })))
            }
            4 => Type::from_codes(class, code, 1, 1),
            _ => {
                let [first, second] = [words.next("a size")?, words.next("a size")?].map(|size| size as usize);
                let (rows, columns) = if class == 1 { (first.min(second), first.max(second)) } else { (first, second) };
                // An effect holds every matrix row by row, whatever its programs do.
                Type::from_codes(if class == 2 { 3 } else { class }, code, rows, columns)
            }
        };
        let element = element.ok_or_else(|| file.error(offset, "unknown type"))?;
        let ty = if elements > 0 { Type::Array(element.into(), elements as usize) } else { element };
        let bulk = ty.bulk();
        self.budget = self.budget.checked_sub(bulk).ok_or_else(too_large)?;
        if bulk > Type::MAX_COUNT { Err(too_large()) } else { Ok(Field { name, ty, semantic: Some(semantic) }) }
    }
}
