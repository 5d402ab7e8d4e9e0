//! `tex2D` and its family, and the `Sample` methods of the newer spelling.

use super::value::{Binding, Value, list};
use super::{Lowered, Writer};
use crate::shader::d3d9::SamplerUse;
use crate::shader::d3d9::bytecode::{Base, Dimension, Numeric, Type};

/// How the level of detail is chosen.
enum Level<'a> {
    Automatic,
    Bias(Value<'a>),
    Exact(Value<'a>),
    Gradients(Box<[Value<'a>; 2]>),
}

fn floats(size: usize) -> Numeric {
    Numeric::vector(Base::Float, size)
}

impl<'a> Writer<'a, '_> {
    /// `None` if the name is not one of theirs.
    pub(super) fn texture_function(
        &mut self,
        name: &str,
        values: &[Value<'a>],
        at: usize,
    ) -> Option<Lowered<Value<'a>>> {
        let rest = name.strip_prefix("tex")?;
        let (dimension, kind) =
            Dimension::ALL.into_iter().find_map(|it| Some((it, rest.strip_prefix(it.suffix())?)))?;
        matches!(kind, "" | "proj" | "bias" | "lod" | "grad").then(|| {
            let (coordinates, level) = match (kind, values) {
                ("", [_, coordinates]) => (coordinates.clone(), Level::Automatic),
                ("" | "grad", [_, coordinates, x, y]) => {
                    (coordinates.clone(), Level::Gradients([x.clone(), y.clone()].into()))
                }
                ("proj" | "bias" | "lod", [_, four]) => {
                    let four = self.convert(four.clone(), &floats(4).into(), at)?;
                    let four = self.shared(four);
                    let (place, last) =
                        (self.lanes(&four, &Vec::from_iter(0..dimension.coordinates())), self.lanes(&four, &[3]));
                    match kind {
                        "proj" => (self.binary("/", [place, last], at)?, Level::Automatic),
                        "bias" => (place, Level::Bias(last)),
                        _ => (place, Level::Exact(last)),
                    }
                }
                _ => return Err(self.fault(at, "X3013", format!("`{name}` does not take {} arguments", values.len()))),
            };
            self.fetch(&values[0], None, dimension, coordinates, level, at)
        })
    }

    /// `values` starts with the texture.
    pub(super) fn method(&mut self, name: &str, values: Vec<Value<'a>>, at: usize) -> Lowered<Value<'a>> {
        let level = match (name, values.get(3..)) {
            ("Sample", Some([])) => Some(Level::Automatic),
            ("SampleBias", Some([bias])) => Some(Level::Bias(bias.clone())),
            ("SampleLevel", Some([level])) => Some(Level::Exact(level.clone())),
            ("SampleGrad", Some([x, y])) => Some(Level::Gradients([x.clone(), y.clone()].into())),
            _ => None,
        };
        let (Type::Texture(dimension), Some(level)) = (&values[0].ty, level) else {
            let help = "a texture has Sample, SampleBias, SampleLevel and SampleGrad, with no offset".to_owned();
            return Err(self
                .fault(at, "X4532", format!("Direct3D 9 has no such `{name}` for a `{}`", values[0].ty))
                .help(help));
        };
        let element = |texture: &super::value::Resource| {
            if texture.element > 0 { format!("_{}", texture.element) } else { String::new() }
        };
        let texture = values[0].resource.as_ref().map(|texture| format!("{}{}", texture.var.name, element(texture)));
        let texel =
            self.fetch(&values[1], texture, dimension.unwrap_or(Dimension::D2), values[2].clone(), level, at)?;
        let size = values[0].resource.as_ref().and_then(|texture| texture.var.ty.texel_size).filter(|&size| size < 4);
        Ok(match size {
            Some(size) => self.lanes(&texel, &Vec::from_iter(0..size)),
            None => texel,
        })
    }

    fn fetch(
        &mut self,
        sampler: &Value<'a>,
        texture: Option<String>,
        dimension: Dimension,
        place: Value<'a>,
        level: Level<'a>,
        at: usize,
    ) -> Lowered<Value<'a>> {
        let (Type::Sampler(_), Some(resource)) = (&sampler.ty, &sampler.resource) else {
            return Err(self.fault(at, "X3013", format!("a sampler is needed here, not a `{}`", sampler.ty)));
        };
        // A texture of one dimension is one of two, read along its diagonal.
        let dimension_held = if dimension == Dimension::D1 { Dimension::D2 } else { dimension };
        let vector = |writer: &mut Self, value| {
            let value = writer.convert(value, &floats(dimension.coordinates()).into(), at)?;
            Ok(writer.reshape(value, floats(dimension_held.coordinates())))
        };
        let mut arguments = vec![vector(self, place)?];
        let function = match level {
            Level::Automatic if self.profile.pixel => "textureSample",
            Level::Gradients(both) => {
                let [x, y] = *both;
                arguments.extend([vector(self, x)?, vector(self, y)?]);
                "textureSampleGrad"
            }
            Level::Bias(bias) if self.profile.pixel => {
                arguments.push(self.convert(bias, &floats(1).into(), at)?);
                "textureSampleBias"
            }
            Level::Exact(level) => {
                arguments.push(self.convert(level, &floats(1).into(), at)?);
                "textureSampleLevel"
            }
            _ => {
                return Err(self
                    .fault(at, "X4532", "a vertex shader has no gradients to choose a mip level by")
                    .help("use tex2Dlod".to_owned()));
            }
        };
        if resource.chosen.is_some() {
            arguments = arguments.into_iter().map(|argument| self.shared(argument)).collect();
        }
        let mut texel = |offset: usize| {
            let (name, element) = (resource.var.name.into(), resource.element + offset);
            let register = super::Evaluator(self.unit)
                .register(resource.var, 's', self.profile)
                .map(|first| first + element as u32);
            let wanted = SamplerUse {
                name,
                element,
                texture: texture.clone(),
                dimension: dimension_held,
                register,
                binding: String::new(),
            };
            let texel = format!("{function}({}, {})", self.module.sampler(wanted.clone()), list(&arguments));
            self.module.sampled(&wanted, &arguments[0].text, texel)
        };
        let (index, count) = resource.chosen.clone().unwrap_or_default();
        let text = (1..count.min(32))
            .fold(texel(0), |others, offset| format!("select({others}, {}, {index} == {offset})", texel(offset)));
        Ok(Value::new(text, floats(4), Binding::Postfix))
    }
}
