//! GLSL's built-in functions, but for those of textures. Arguments reach naga with exactly matching types.

use super::{ATOM, Done, Lower, Value, texture};
use crate::shader::glsl::ast::Expr;
use crate::shader::glsl::atomics;
use crate::shader::glsl::types::{Base, Ty, shape};
use crate::shader::token::Token;

/// Names, the parameters of each form, and the result. A capital has the call's common size; a small letter may
/// also be a scalar. `F` is float, `I` int, `U` uint, `B` bool, and `N` the arguments' common type. A digit is a
/// float vector of that size, `u` and `i` alone are scalars, and `M` is a matrix.
const FUNCTIONS: [(&str, &str, char); 31] = [
    (
        "radians degrees sin cos tan asin acos sinh cosh tanh asinh acosh atanh exp log exp2 log2 sqrt inversesqrt",
        "F",
        'F',
    ),
    ("floor trunc round roundEven ceil fract normalize", "F", 'F'),
    ("dFdx dFdy fwidth dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse", "F", 'F'),
    ("atan", "F FF", 'F'),
    ("pow reflect modf", "FF", 'F'),
    ("mod", "Ff", 'F'),
    ("step", "fF", 'F'),
    ("abs sign bitfieldReverse", "N", 'N'),
    ("min max", "Nn", 'N'),
    ("clamp", "Nnn", 'N'),
    ("mix", "FFB FFf", 'F'),
    ("smoothstep", "ffF", 'F'),
    ("faceforward fma", "FFF", 'F'),
    ("refract", "FF1", 'F'),
    ("ldexp frexp", "FI", 'F'),
    ("length", "F", '1'),
    ("distance dot", "FF", '1'),
    ("cross", "33", '3'),
    ("lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual", "NN", 'B'),
    ("isnan isinf", "F", 'B'),
    ("not any all", "B", 'B'),
    ("floatBitsToInt", "F", 'I'),
    ("floatBitsToUint", "F", 'U'),
    ("intBitsToFloat uintBitsToFloat", "N", 'F'),
    ("bitCount findLSB findMSB", "N", 'I'),
    ("bitfieldExtract bitfieldInsert", "Nii NNii", 'N'),
    ("packSnorm2x16 packUnorm2x16 packHalf2x16 packSnorm4x8 packUnorm4x8", "2 4", 'u'),
    ("unpackSnorm2x16 unpackUnorm2x16 unpackHalf2x16", "u", '2'),
    ("unpackSnorm4x8 unpackUnorm4x8", "u", '4'),
    ("transpose inverse determinant matrixCompMult outerProduct", "M", 'M'),
    ("barrier memoryBarrier memoryBarrierShared memoryBarrierBuffer groupMemoryBarrier", "", 'V'),
];

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    FUNCTIONS.iter().flat_map(|row| row.0.split(' ')).chain(["texture", "textureLod", "textureSize", "texelFetch"])
}

pub fn exists(name: &str) -> bool {
    names().any(|known| known == name) || texture::Form::of(name).is_some()
}

impl Lower<'_> {
    /// `None` if no built-in function has that name and takes those arguments.
    pub(super) fn built_in(&mut self, token: Token, arguments: &[Value], exprs: &[Expr]) -> Done<Option<Value>> {
        let name = token.str();
        if let Some(form) = texture::Form::of(name) {
            // The older names say which kind of sampler they take.
            let is_other_kind = |argument: &Value| {
                let Ty::Sampler { dimension, .. } = argument.ty else { return false };
                ["2D", "3D", "Cube"].iter().any(|kind| name.contains(kind) && *kind != shape(dimension))
            };
            if self.es.is_some() && arguments.first().is_some_and(is_other_kind) {
                return Ok(None);
            }
            return self.texture(form, arguments);
        }
        if let (Some(_), [target, operand]) = (name.strip_prefix("atomic").and_then(atomics::operation), arguments) {
            return self.atomic(token, target, operand, &exprs[0]).map(Some);
        }
        let Some(&(_, forms, result)) = FUNCTIONS.iter().find(|row| row.0.split(' ').any(|known| known == name)) else {
            return Ok(None);
        };
        match result {
            'M' => return Ok(self.matrix_function(name, arguments)),
            // WGSL's one barrier serves for both, and a memory barrier alone may stand where not all threads pass.
            'V' => {
                return Ok(Some(Value {
                    effects: true,
                    ..Value::new(if name == "barrier" { "barrier()" } else { "" }, Ty::Void, ATOM)
                }));
            }
            _ => {}
        }
        // Selecting by booleans takes any type.
        let selects = name == "mix" && arguments.iter().all(|it| !matches!(it.ty, Ty::Vector(Base::Float, _)));
        let (forms, result) = if selects && self.es.is_some() { ("NNB", 'N') } else { (forms, result) };
        let fitted = forms.split(' ').find_map(|form| {
            fit(form, result, arguments).filter(|(fitted, _)| self.is_in_version(name, form, arguments, fitted))
        });
        let Some((mut arguments, ty)) = fitted else { return Ok(None) };
        let (first, is_scalar) = (arguments[0].ty.clone(), matches!(arguments[0].ty, Ty::Vector(_, 1)));
        let size = first.components().map_or(1, |(_, size)| size);
        let (bits, helper) =
            (Ty::Vector(Base::Uint, size), |this: &mut Self, ty: Ty, arguments: &[Value], body: String| {
                this.call_helper(name, ty, arguments, |_| body)
            });
        let compared = |vector: &str, scalar: &str| {
            let (magnitude, infinity) =
                (format!("(floatBitsToUint(a) & {bits}(0x7FFFFFFFu))"), format!("{bits}(0x7F800000u)"));
            if is_scalar {
                format!("return {magnitude} {scalar} {infinity};")
            } else {
                format!("return {vector}({magnitude}, {infinity});")
            }
        };
        let value = match name {
            "isnan" => helper(self, ty, &arguments, compared("greaterThan", ">")),
            "isinf" => helper(self, ty, &arguments, compared("equal", "==")),
            // WGSL's `%` has the other sign, and naga would spell the formula out at each use.
            "mod" if self.body.result.is_some() && !arguments.iter().all(|argument| argument.fixed) => {
                self.call_sole_helper(&format!("mod_{ty}"), ty, &arguments, |_| "return mod(a, b);".into())
            }
            "any" | "all" => Value {
                ty: Ty::BOOL,
                ..if is_scalar { arguments.remove(0) } else { Value::call(name, Ty::BOOL, &arguments) }
            },
            "normalize" if is_scalar => Value::call("sign", ty, &arguments),
            "dot" if is_scalar => helper(self, ty, &arguments, "return a * b;".into()),
            "reflect" | "refract" | "faceforward" if is_scalar => {
                let third = match name {
                    "refract" => ", c",
                    "faceforward" => ", vec2(c, 0.0)",
                    _ => "",
                };
                helper(self, ty, &arguments, format!("return {name}(vec2(a, 0.0), vec2(b, 0.0){third}).x;"))
            }
            "modf" | "frexp" => return self.with_second_result(name, arguments.remove(0), &exprs[1]).map(Some),
            _ if name.starts_with("dFd") || name.starts_with("fwidth") => {
                self.derivative(token, arguments.remove(0))?
            }
            _ => {
                // WGSL refuses limits that are constant and the wrong way round.
                let backwards = |low: &Value, high: &Value| {
                    low.fixed
                        && high.fixed
                        && low.number.zip(high.number).is_none_or(|(low, high)| low >= high)
                        && (is_scalar || self.cautious)
                };
                let doubtful = match (name, &arguments[..]) {
                    ("clamp", [_, low, high]) | ("smoothstep", [low, high, _]) => backwards(low, high),
                    _ => self.cautious && arguments.iter().all(|argument| argument.fixed),
                };
                if doubtful {
                    let at = usize::from(arguments.len() > 1);
                    arguments[at] = self.at_run_time(arguments[at].clone());
                }
                let number = arguments
                    .iter()
                    .map(|argument| argument.number)
                    .collect::<Option<Vec<_>>>()
                    .and_then(|numbers| super::fold::function(name, &numbers));
                let value = Value { number, ..Value::call(name, ty.clone(), &arguments) };
                if matches!(name, "bitCount" | "findLSB" | "findMSB") {
                    Value::call(&ty, ty.clone(), &[value])
                } else {
                    value
                }
            }
        };
        // Its value may be constant, but naga cannot be trusted to fold it in a `const`.
        Ok(Some(Value { fixed: value.fixed && self.body.result.is_some(), ..value }))
    }

    /// Whether the declared version of GLSL ES has `form` of a function, for the arguments as they were `given`.
    fn is_in_version(&self, name: &str, form: &str, given: &[Value], fitted: &[Value]) -> bool {
        let Some(es) = self.es else { return true };
        let shapes = |values: &[Value]| values.iter().filter_map(|value| value.ty.components()).collect::<Vec<_>>();
        let (given, fitted) = (shapes(given), shapes(fitted));
        let converts = given.iter().zip(&fitted).any(|(given, fitted)| given.0 != fitted.0);
        // Either all that may be scalars are, or none is.
        let mut spread =
            form.chars().zip(&given).filter(|(letter, _)| "fn".contains(*letter)).map(|(_, shape)| shape.1);
        let is_mixed = spread.next().is_some_and(|first| spread.any(|size| size != first));
        let (base, size) = fitted[0];
        let exists = match name {
            "abs" | "sign" => base == Base::Float || base == Base::Int && es.version >= 300,
            "min" | "max" | "clamp" => base == Base::Float || base != Base::Bool && es.version >= 300,
            "mix" if form == "NNB" => es.version >= 310 || es.enables("shader_integer_mix"),
            "mix" => form == "FFf" || es.version >= 300,
            "equal" | "notEqual" | "not" | "any" | "all" => size > 1,
            "lessThan" | "lessThanEqual" | "greaterThan" | "greaterThanEqual" => size > 1 && base != Base::Bool,
            "intBitsToFloat" => base == Base::Int,
            "uintBitsToFloat" => base == Base::Uint,
            _ => true,
        };
        exists && !is_mixed && !(converts && self.exact().is_some())
    }

    /// Rows count upwards in GLSL and downwards in WGSL.
    fn derivative(&mut self, token: Token, of: Value) -> Done<Value> {
        if self.stage != naga::ShaderStage::Fragment {
            return Err(token.fault(format!("`{}` exists only in the fragment stage", token.text)));
        }
        let value = Value { fixed: false, ..Value::call(token.text, of.ty.clone(), &[of]) };
        if token.str().starts_with("dFdy") { self.unary(Token { text: "-".into(), ..token }, value) } else { Ok(value) }
    }

    fn with_second_result(&mut self, name: &str, of: Value, target: &Expr) -> Done<Value> {
        let (mut steps, place) = self.place(target)?;
        let (whole, second) = (
            self.temporary(&of.ty, "number"),
            self.temporary(&of.ty, if name == "modf" { "whole" } else { "exponent" }),
        );
        let (ty, first) = (&of.ty, of.within(super::ASSIGN));
        let (split, rest) = match name {
            "modf" => (format!("trunc({whole})"), format!("{whole} - {second}")),
            _ => (
                format!("abs(sign({whole})) * floor(log2(max(abs({whole}), {ty}(1e-37))) + 1.0)"),
                format!("{whole} * exp2(-{second})"),
            ),
        };
        steps.extend([
            format!("{whole} = {first}"),
            format!("{second} = {split}"),
            self.store(&place, &format!("{}({second})", place.ty)),
        ]);
        Ok(Value::sequence(steps, &rest, of.ty))
    }

    fn matrix_function(&mut self, name: &str, arguments: &[Value]) -> Option<Value> {
        let types: Vec<_> = arguments.iter().map(|argument| &argument.ty).collect();
        let ty = match (name, &types[..]) {
            ("transpose", [Ty::Matrix(columns, rows)]) => Ty::Matrix(*rows, *columns),
            ("inverse", [square @ Ty::Matrix(columns, rows)]) if columns == rows => (*square).clone(),
            ("determinant", [Ty::Matrix(columns, rows)]) if columns == rows => Ty::FLOAT,
            ("matrixCompMult", [matrix @ Ty::Matrix(..), same]) if matrix == same => {
                return Some(self.by_columns("*", (*matrix).clone(), [arguments[0].clone(), arguments[1].clone()]));
            }
            ("outerProduct", [Ty::Vector(Base::Float, rows @ 2..), Ty::Vector(Base::Float, columns @ 2..)]) => {
                let (ty, products) = (
                    Ty::Matrix(*columns, *rows),
                    (0..*columns).map(|column| format!("a * b[{column}]")).collect::<Vec<_>>(),
                );
                return Some(
                    self.call_helper(name, ty.clone(), arguments, |_| format!("return {ty}({});", products.join(", "))),
                );
            }
            _ => return None,
        };
        let matrix = self.at_run_time(arguments[0].clone());
        Some(Value::call(name, ty, &[matrix]))
    }

    fn atomic(&mut self, token: Token, target: &Value, operand: &Value, expr: &Expr) -> Done<Value> {
        let operand = self.convert(operand.clone(), &target.ty, token)?;
        let (steps, place) = self.place(expr)?;
        // The target's indices become parameters, under the names that they were hoisted to.
        let indices = steps.iter().filter_map(|step| step.split_once(" = "));
        let (parameters, values): (String, String) =
            indices.map(|(name, value)| (format!(", int {name}"), format!(", int({value})"))).unzip();
        let name = format!("{}{}_{}", atomics::PREFIX, &token.str()["atomic".len()..], self.steps);
        let name = self.helper(&place.ty, name, |_| {
            (format!("{} operand{parameters}", place.ty), format!("return {};", place.code))
        });
        Ok(Value {
            effects: true,
            ..Value::new(format!("{name}({}{values})", operand.within(super::ASSIGN)), place.ty, ATOM)
        })
    }
}

/// The arguments converted for one form, and the result's type.
fn fit(form: &str, result: char, arguments: &[Value]) -> Option<(Vec<Value>, Ty)> {
    let shapes = arguments
        .iter()
        .map(|argument| if let Ty::Vector(base, size) = argument.ty { Some((base, size)) } else { None })
        .collect::<Option<Vec<_>>>()?;
    let of = |letters: &'static str| {
        form.chars().zip(&shapes).filter(move |(letter, _)| letters.contains(*letter)).map(|(_, shape)| *shape)
    };
    let (common, size) = (of("Nn").map(|shape| shape.0).max(), of("FIUBN").map(|shape| shape.1).max().unwrap_or(1));
    let ty = |letter: char| match letter {
        'F' | 'f' => Some(Ty::Vector(Base::Float, size)),
        'I' => Some(Ty::Vector(Base::Int, size)),
        'U' => Some(Ty::Vector(Base::Uint, size)),
        'B' => Some(Ty::Vector(Base::Bool, size)),
        'N' | 'n' => Some(Ty::Vector(common?, size)),
        'i' => Some(Ty::INT),
        'u' => Some(Ty::UINT),
        digit => Some(Ty::Vector(Base::Float, digit.to_digit(10)? as usize)),
    };
    let convert = |(letter, argument): (char, &Value)| {
        let (wanted @ Ty::Vector(base, size), spreads) = (ty(letter)?, "fn".contains(letter)) else { return None };
        let argument = if spreads && argument.ty.converts_to(&Ty::Vector(base, 1)) {
            argument.clone().with_base(base).splat(size)
        } else {
            argument.clone()
        };
        argument.ty.converts_to(&wanted).then(|| argument.with_base(base))
    };
    (form.len() == arguments.len()).then_some(())?;
    Some((form.chars().zip(arguments).map(convert).collect::<Option<_>>()?, ty(result)?))
}
