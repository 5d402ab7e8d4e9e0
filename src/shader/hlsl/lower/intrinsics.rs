//! The built-in functions, with Direct3D 9's meanings.

use super::types::spell_numeric;
use super::value::{Binding, Value, has_rows};
use super::{Lowered, Writer};
use crate::shader::d3d9::bytecode::{Base, Numeric, Shape, Type};

/// Functions that work number by number on floats, each with its WGSL. `@` is the type of the arguments.
/// `log`, `sqrt` and their like ignore the sign of their argument, and `round` takes a half upwards.
const FLOATS: [(&str, &str); 42] = [
    ("abs", "abs($0)"),
    ("acos", "acos($0)"),
    ("asin", "asin($0)"),
    ("atan", "atan($0)"),
    ("atan2", "atan2($0, $1)"),
    ("ceil", "ceil($0)"),
    ("clamp", "clamp($0, $1, $2)"),
    ("cos", "cos($0)"),
    ("cosh", "cosh($0)"),
    ("ddx", "dpdx($0)"),
    ("ddy", "dpdy($0)"),
    ("degrees", "degrees($0)"),
    ("exp", "exp($0)"),
    ("exp2", "exp2($0)"),
    ("floor", "floor($0)"),
    ("fmod", "(#0 % #1)"),
    ("frac", "fract($0)"),
    ("fwidth", "fwidth($0)"),
    ("isfinite", "(abs($0) < @(3.4028233e38))"),
    ("isinf", "(abs($0) >= @(3.4028233e38))"),
    ("isnan", "!(abs($0) >= @())"),
    ("ldexp", "(#0 * exp2($1))"),
    ("lerp", "mix($0, $1, $2)"),
    ("log", "log(abs($0))"),
    ("log10", "(log2(abs($0)) * 0.30103)"),
    ("log2", "log2(abs($0))"),
    ("mad", "(#0 * #1 + #2)"),
    ("max", "max($0, $1)"),
    ("min", "min($0, $1)"),
    ("radians", "radians($0)"),
    ("rcp", "1.0 / #0"),
    ("round", "floor(#0 + 0.5)"),
    ("rsqrt", "inverseSqrt(abs($0))"),
    ("saturate", "saturate($0)"),
    ("sign", "sign($0)"),
    ("sin", "sin($0)"),
    ("sinh", "sinh($0)"),
    ("smoothstep", "smoothstep($0, $1, $2)"),
    ("sqrt", "sqrt(abs($0))"),
    ("step", "step($0, $1)"),
    ("tan", "tan($0)"),
    ("tanh", "tanh($0)"),
];

/// The others, with the number of their arguments.
const OTHERS: [(&str, usize); 22] = [
    ("all", 1),
    ("any", 1),
    ("clip", 1),
    ("cross", 2),
    ("D3DCOLORtoUBYTE4", 1),
    ("determinant", 1),
    ("distance", 2),
    ("dot", 2),
    ("dst", 2),
    ("faceforward", 3),
    ("frexp", 2),
    ("length", 1),
    ("lit", 3),
    ("modf", 2),
    ("mul", 2),
    ("normalize", 1),
    ("pow", 2),
    ("reflect", 2),
    ("refract", 3),
    ("sincos", 3),
    ("transpose", 1),
    ("trunc", 1),
];

/// Those of texture shaders, and of Shader Models 4 and 5. A `*` stands for any further letters.
const UNSUPPORTED: &str = "noise abort asdouble asfloat asint asuint countbits ddx_coarse ddx_fine ddy_coarse ddy_fine \
    errorf f16tof32 f32tof16 firstbithigh firstbitlow fma msad4 printf reversebits AllMemoryBarrier* \
    CheckAccessFullyMapped DeviceMemoryBarrier* EvaluateAttribute* GetRenderTargetSample* GroupMemoryBarrier* \
    Interlocked* Process2DQuadTess* ProcessIsolineTess* ProcessQuadTess* ProcessTriTess*";

/// Whether fxc knows the function, but only in other profiles.
pub fn is_unsupported(name: &str) -> bool {
    let is_it = |known: &str| known.strip_suffix('*').map_or(known == name, |start| name.starts_with(start));
    UNSUPPORTED.split_whitespace().any(is_it)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    FLOATS
        .iter()
        .map(|(name, _)| *name)
        .chain(OTHERS.iter().map(|(name, _)| *name))
        .chain(["tex2D", "tex2Dlod", "texCUBE"])
}

/// Fills in `$n` as an argument, `#n` as an operand, and `@` as the type of the first.
pub fn filled<'a>(template: &str, values: &[Value], ty: Numeric) -> Value<'a> {
    let (mut text, mut rest) = (String::new(), template.chars());
    while let Some(next) = rest.next() {
        let mut argument = |binding| {
            rest.next().and_then(|digit| values.get(digit.to_digit(10)? as usize)).map(|it| it.within(binding))
        };
        match next {
            '$' => text.extend(argument(Binding::Loose)),
            '#' => text.extend(argument(Binding::Postfix)),
            '@' => text += &spell_numeric(values[0].numeric()),
            _ => text.push(next),
        }
    }
    Value::new(text, ty, if template.starts_with('!') { Binding::Unary } else { Binding::Postfix })
}

impl<'a> Writer<'a, '_> {
    /// `None` if there is none of that name.
    pub(super) fn intrinsic(&mut self, name: &str, values: &[Value<'a>], at: usize) -> Option<Lowered<Value<'a>>> {
        if let Some(result) = self.texture_function(name, values, at) {
            return Some(result);
        }
        let template = FLOATS.iter().find(|(known, _)| *known == name).map(|(_, template)| *template);
        let count = template
            .map(|it| it.matches(['$', '#']).count())
            .or(OTHERS.iter().find(|it| it.0 == name).map(|it| it.1))?;
        if values.len() != count {
            return Some(Err(self.fault(
                at,
                "X3013",
                format!("`{name}` takes {count} arguments, not {}", values.len()),
            )));
        }
        Some(match template {
            Some(template) => self.each_number(name, template, values.into(), at),
            None => self.other(name, values.into(), at),
        })
    }

    /// The arguments as floats of one shape.
    fn floats(&mut self, values: &[Value<'a>], at: usize) -> Lowered<(Vec<Value<'a>>, Numeric)> {
        let common = self.common(values, at)?;
        let ty = common.of(if common.base.is_float() { common.base } else { Base::Float });
        Ok((self.convert_all(values.to_vec(), ty, at)?, ty))
    }

    fn each_number(&mut self, name: &str, template: &str, values: Vec<Value<'a>>, at: usize) -> Lowered<Value<'a>> {
        let common = self.common(&values, at)?;
        if name == "lerp" && self.module.legacy_multiply {
            let from = self.shared(values[0].clone());
            let span = self.binary("-", [values[1].clone(), from.clone()], at)?;
            let step = self.binary("*", [span, values[2].clone()], at)?;
            return self.binary("+", [from, step], at);
        }
        let (values, ty) = if common.base.is_whole() && matches!(name, "abs" | "min" | "max" | "clamp" | "sign" | "mad")
        {
            (self.convert_all(values, common, at)?, common)
        } else {
            self.floats(&values, at)?
        };
        let ty = if name.starts_with("is") { ty.of(Base::Bool) } else { ty };
        let value = self.by_rows(values, ty, &|writer, row| {
            let value = filled(template, &row, ty);
            if matches!(name, "rcp" | "rsqrt") {
                Value { text: writer.module.finite(row[0].ty.count(), &value.text), ..value }
            } else {
                value
            }
        });
        Ok(if name == "sign" { self.reshape(value, ty.of(Base::Int)) } else { value })
    }

    fn other(&mut self, name: &str, mut values: Vec<Value<'a>>, at: usize) -> Lowered<Value<'a>> {
        let (first, float) = (self.numeric_of(&values[0], at)?, |size| Numeric::vector(Base::Float, size));
        let nothing = Value::new("", Type::Void, Binding::Simple);
        match name {
            "mul" => return self.product(values.remove(0), values.remove(0), at),
            "all" | "any" | "clip" => {
                let (mut tested, one) = (values.remove(0), Numeric::vector(Base::Bool, 1));
                if name == "clip" {
                    let zero = self.literal(0.0, Base::Float);
                    tested = self.binary("<", [tested, zero], at)?;
                }
                let tested = self.reshape(tested, first.of(Base::Bool));
                let reduce = |row: Value<'a>| {
                    if row.ty.count() == 1 {
                        row
                    } else {
                        Value::call(if name == "all" { name } else { "any" }, &[row], one)
                    }
                };
                let mut rows: std::collections::VecDeque<_> = self.pieces(tested).into_iter().map(reduce).collect();
                let result = reduce(self.assemble(&Numeric::vector(Base::Bool, rows.len()).into(), &mut rows));
                if name != "clip" {
                    return Ok(result);
                }
                self.discard(Some(&result.text));
                return Ok(nothing);
            }
            "transpose" => {
                let value = values.remove(0);
                let Shape::Matrix(rows, columns) = first.shape else { return Ok(value) };
                let ty = Numeric { shape: Shape::Matrix(columns, rows), ..first };
                if has_rows(first) && first.base.is_float() {
                    return Ok(Value::call("transpose", &[value], ty));
                }
                let scalars = self.scalars(value);
                let mut turned =
                    (0..rows * columns).map(|at| scalars[at % rows * columns + at / rows].clone()).collect();
                return Ok(self.assemble(&ty.into(), &mut turned));
            }
            "sincos" | "modf" | "frexp" => {
                let (given, ty) = self.floats(&values[..1], at)?;
                let x = [self.snapshot(given[0].clone())];
                const EXPONENT: &str = "select(floor(log2(abs($0))) + 1.0, @(), #0 == @())";
                let templates = match name {
                    "sincos" => ["sin($0)".into(), "cos($0)".into()],
                    "modf" => ["trunc($0)".into(), "(#0 - trunc($0))".into()],
                    _ => [EXPONENT.to_owned(), format!("(#0 * exp2(-{EXPONENT}))")],
                };
                let results =
                    templates.map(|template| self.by_rows(x.to_vec(), ty, &|_, row| filled(&template, &row, ty)));
                for (target, result) in values[1..].iter().zip(results.clone()) {
                    let result = self.convert(result, &target.ty, at)?;
                    self.store(target, result, at)?;
                }
                return Ok(if name == "sincos" { nothing } else { results[1].clone() });
            }
            "lit" => {
                let arguments = super::value::list(&self.convert_all(values, float(1), at)?);
                return Ok(Value::new(self.module.lit(&arguments), float(4), Binding::Postfix));
            }
            "cross" => return Ok(Value::call(name, &self.convert_all(values, float(3), at)?, float(3))),
            "D3DCOLORtoUBYTE4" => {
                return Ok(filled(
                    "vec4i(($0).zyxw * 255.001953)",
                    &self.convert_all(values, float(4), at)?,
                    Numeric::vector(Base::Int, 4),
                ));
            }
            "dst" => {
                let pair: Vec<_> =
                    self.convert_all(values, float(4), at)?.into_iter().map(|value| self.shared(value)).collect();
                return Ok(filled("vec4f(1.0, #0.y * #1.y, #0.z, #1.w)", &pair, float(4)));
            }
            _ => {}
        }
        let exponent = values.get(1).and_then(|value| value.literal);
        let ratio =
            values.pop_if(|_| name == "refract").map(|ratio| self.convert(ratio, &float(1).into(), at)).transpose()?;
        let (whole, (mut values, ty)) = (self.common(&values, at)?.base.is_whole(), self.floats(&values, at)?);
        let (size, scalar) = (ty.count(), Numeric::vector(ty.base, 1));
        Ok(match name {
            "trunc" => self.by_rows(values, ty, &|_, row| Value::call(name, &row, ty)),
            // fxc multiplies small whole powers out, which keeps the sign of an odd one.
            "pow" if let Some(power @ (1.0 | 3.0 | 5.0)) = exponent => {
                let base = self.shared(values.remove(0));
                (1..power as usize)
                    .try_fold(base.clone(), |product, _| self.binary("*", [product, base.clone()], at))?
            }
            "pow" => self.by_rows(values, ty, &|writer, row| {
                Value::new(writer.module.power(row[0].ty.count(), &row[0].text, &row[1].text), ty, Binding::Postfix)
            }),
            "determinant" if size == 1 => values.remove(0).retyped(scalar),
            "determinant" if matches!(ty.shape, Shape::Matrix(..)) => {
                let side = ty.size().0.min(ty.size().1);
                let square = self.reshape(values.remove(0), Numeric { shape: Shape::Matrix(side, side), ..ty });
                if side == 1 { square.retyped(scalar) } else { Value::call(name, &[square], scalar) }
            }
            _ if has_rows(ty) || name == "determinant" => {
                return Err(self.fault(at, "X3013", format!("`{name}` does not take a `{ty}`")));
            }
            "dot" => {
                let result = self.dot(values, at)?;
                self.reshape(result, if whole { scalar.of(Base::Int) } else { scalar })
            }
            "length" | "distance" => Value::call(name, &values, scalar),
            "normalize" => Value::new(self.module.normalized(size, &values[0].text), ty, Binding::Postfix),
            _ => {
                // WGSL has these for vectors alone.
                let pair = |value: &Value<'a>| filled("vec2f($0, 0.0)", std::slice::from_ref(value), float(2));
                let vectors: Vec<_> = values
                    .iter()
                    .map(|value| if size == 1 { pair(value) } else { value.clone() })
                    .chain(ratio)
                    .collect();
                let result = Value::call(if name == "faceforward" { "faceForward" } else { name }, &vectors, ty);
                if size == 1 { result.part(".x", ty) } else { result }
            }
        })
    }
}
