//! naga's expressions as trees.

use naga::common::wgsl::TryToWgsl;
use naga::{
    AddressSpace, Arena, BinaryOperator, DerivativeAxis, DerivativeControl, Expression, Handle, ImageClass, ImageQuery,
    Literal, MathFunction, RelationalFunction, SampleLevel, Scalar, TypeInner,
};

use super::names::Names;
use super::tree::{Effects, Expr, Operation};

/// The error says what WGSL lacks.
pub type Lowered<T> = Result<T, String>;

const LANES: &str = "xyzwrgba";
const READS: Effects = Effects { user: false, reads: true, writes: false, derivatives: false };

/// The lanes that a swizzle's letters pick.
pub fn lane_numbers(letters: &str) -> impl Iterator<Item = usize> {
    letters.chars().filter_map(|letter| Some(LANES.find(letter)? % 4))
}

/// A function's expressions, or the module's constant ones.
pub trait Expressions<'a> {
    fn names(&self) -> &'a Names<'a>;
    fn arena(&self) -> &'a Arena<Expression>;
    fn ty(&self, handle: Handle<Expression>) -> &'a TypeInner;
    /// The tree for one use of an expression. For a pointer, it is what that points to.
    fn operand(&mut self, handle: Handle<Expression>) -> Lowered<Expr>;

    fn operands(&mut self, handles: impl IntoIterator<Item = Handle<Expression>>) -> Lowered<Vec<Expr>> {
        handles.into_iter().map(|handle| self.argument(handle)).collect()
    }

    /// The same as [`Self::operand`], but a pointer stays one.
    fn argument(&mut self, handle: Handle<Expression>) -> Lowered<Expr> {
        let mut operand = self.operand(handle)?;
        Ok(match operand.operation {
            _ if self.ty(handle).pointer_space().is_none() => operand,
            Operation::Dereference => operand.operands.remove(0),
            _ => Operation::AddressOf.of([operand]),
        })
    }

    /// The type of an expression, or of what it points to.
    fn value_type(&self, handle: Handle<Expression>) -> TypeInner {
        let (ty, types) = (self.ty(handle), &self.names().module.types);
        ty.pointer_base_type().map_or_else(|| ty.clone(), |base| base.inner_with(types).clone())
    }

    /// The vector that an expression is one lane of, its size, and the lane.
    fn lane(&self, handle: Handle<Expression>) -> Option<(Handle<Expression>, usize, usize)> {
        let Expression::AccessIndex { base, index } = self.arena()[handle] else { return None };
        let TypeInner::Vector { size, .. } = self.value_type(base) else { return None };
        Some((base, size as usize, index as usize))
    }

    /// Some lanes, in the letters that the source has at `handle`.
    fn letters(&self, handle: Handle<Expression>, lanes: &[usize]) -> String {
        let first = if (self.names().sources.is_rgba)(self.arena().get_span(handle)) { 4 } else { 0 };
        lanes.iter().map(|lane| &LANES[first + lane..=first + lane]).collect()
    }

    fn build(&mut self, handle: Handle<Expression>) -> Lowered<Expr> {
        let names = self.names();
        Ok(match self.arena()[handle] {
            Expression::Literal(literal) => Operation::Literal(literal).of([]),
            Expression::Constant(constant) => Operation::Constant(names.constants[constant.index()].clone()).of([]),
            Expression::Override(setting) => Operation::Constant(names.overrides[setting.index()].clone()).of([]),
            Expression::GlobalVariable(global) if let Some(constant) = names.aliases.get(&global) => {
                Operation::Constant(names.constants[constant.index()].clone()).of([])
            }
            Expression::GlobalVariable(global) => {
                let name = names.globals[global.index()].clone();
                match names.module.global_variables[global].space {
                    AddressSpace::Uniform | AddressSpace::Handle => Operation::Resource(name).of([]),
                    _ => Operation::Global(name).of([]),
                }
            }
            Expression::ZeroValue(ty) => Expr::call(names.ty(ty), []),
            Expression::Compose { ty, ref components } => {
                let is_vector = matches!(names.module.types[ty].inner, TypeInner::Vector { .. });
                let parts = if is_vector { self.swizzled(components)? } else { self.operands(components.clone())? };
                Expr::call(names.ty(ty), parts)
            }
            Expression::Splat { value, .. } => Expr::call(names.inner(self.ty(handle)), [self.operand(value)?]),
            Expression::Access { base, index } => Operation::Index.of([self.operand(base)?, self.operand(index)?]),
            Expression::AccessIndex { base, index } => {
                let (whole, index) = (self.operand(base)?, index as usize);
                match self.pointee(base) {
                    TypeInner::Struct { members, .. } => whole.member(Names::member(members, index)),
                    TypeInner::Vector { .. } | TypeInner::ValuePointer { .. } => {
                        whole.member(self.letters(handle, &[index]))
                    }
                    _ => Operation::Index.of([whole, Operation::Literal(Literal::I32(index as i32)).of([])]),
                }
            }
            Expression::Swizzle { size, vector, pattern } => {
                self.swizzle(vector, self.letters(handle, &pattern.map(|lane| lane as usize)[..size as usize]))?
            }
            Expression::Load { pointer } if self.ty(pointer).is_atomic_pointer(&names.module.types) => {
                Operation::Call("atomicLoad".into(), READS).of([self.argument(pointer)?])
            }
            Expression::Load { pointer } => self.operand(pointer)?,
            Expression::Unary { op, expr } => Operation::Unary(op).of([self.operand(expr)?]),
            Expression::Binary { op, left, right } => self.binary(op, [left, right])?,
            Expression::Select { condition, accept, reject } => {
                Expr::call("select", self.operands([reject, accept, condition])?)
            }
            Expression::Relational { fun: RelationalFunction::All, argument } => {
                Expr::call("all", [self.operand(argument)?])
            }
            Expression::Relational { fun: RelationalFunction::Any, argument } => {
                Expr::call("any", [self.operand(argument)?])
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let mut arguments = self.operands([Some(arg), arg1, arg2, arg3].into_iter().flatten())?;
                // A bare number takes its type from another argument. If none has one, the first states its own.
                let is_number = |argument: &Expr| matches!(argument.operation, Operation::Literal(_));
                let is_alone =
                    matches!(fun, MathFunction::Ldexp | MathFunction::ExtractBits | MathFunction::InsertBits);
                if is_number(&arguments[0]) && (is_alone || arguments.iter().all(is_number)) {
                    arguments[0] = Expr::call(names.inner(self.ty(arg)), [arguments[0].clone()]);
                }
                match (fun, self.ty(arg)) {
                    (MathFunction::Inverse, &TypeInner::Matrix { columns, scalar: Scalar::F32, .. }) => {
                        let effects = Effects { user: true, ..Effects::default() };
                        Operation::Call(names.inverses[columns as usize - 2].clone(), effects).of(arguments)
                    }
                    _ => Expr::call(fun.try_to_wgsl().ok_or_else(|| format!("WGSL has no {fun:?}"))?, arguments),
                }
            }
            Expression::As { expr, convert, .. } => {
                let ty = names.inner(self.ty(handle));
                Expr::call(if convert.is_some() { ty } else { format!("bitcast<{ty}>") }, [self.operand(expr)?])
            }
            Expression::Derivative { axis, ctrl, expr } => {
                let axis = match axis {
                    DerivativeAxis::X => "dpdx",
                    DerivativeAxis::Y => "dpdy",
                    DerivativeAxis::Width => "fwidth",
                };
                let control = match ctrl {
                    DerivativeControl::Coarse => "Coarse",
                    DerivativeControl::Fine => "Fine",
                    DerivativeControl::None => "",
                };
                let effects = Effects { derivatives: true, ..Effects::default() };
                Operation::Call(format!("{axis}{control}"), effects).of([self.operand(expr)?])
            }
            Expression::ArrayLength(array) => Operation::Call("arrayLength".into(), READS).of([self.argument(array)?]),
            _ => self.texture_call(handle)?,
        })
    }

    /// Like [`Self::value_type`], but leaves a pointer to a scalar or a vector that has no type of its own.
    fn pointee(&self, handle: Handle<Expression>) -> &'a TypeInner {
        match self.ty(handle) {
            TypeInner::Pointer { base, .. } => &self.names().module.types[*base].inner,
            other => other,
        }
    }

    /// `vec4f(v, 1.0).xyz` is `v`.
    fn swizzle(&mut self, vector: Handle<Expression>, lanes: String) -> Lowered<Expr> {
        let mut whole = self.operand(vector)?;
        if let (Expression::Compose { .. }, Operation::Call(..)) = (&self.arena()[vector], &whole.operation)
            && let (TypeInner::Vector { size, .. }, [_, padding @ ..]) = (self.ty(vector), &whole.operands[..])
            && padding.iter().all(|part| matches!(part.operation, Operation::Literal(_)))
            && lane_numbers(&lanes).eq(0..*size as usize - padding.len())
        {
            return Ok(whole.operands.remove(0));
        }
        Ok(whole.member(lanes))
    }

    /// A vector's components, with neighbouring lanes of one vector as a swizzle. naga's GLSL takes those apart.
    fn swizzled(&mut self, components: &[Handle<Expression>]) -> Lowered<Vec<Expr>> {
        let (mut parts, mut last) = (Vec::<Expr>::new(), None);
        for &component in components {
            let part = self.operand(component)?;
            let lane = self.lane(component).filter(|_| matches!(part.operation, Operation::Member(_)));
            match (lane, parts.last_mut()) {
                (Some((vector, size, lane)), Some(Expr { operation: Operation::Member(lanes), operands, .. }))
                    if last == Some(vector) && *operands == part.operands =>
                {
                    let at = lane + if lanes.starts_with(['r', 'g', 'b', 'a']) { 4 } else { 0 };
                    lanes.push_str(&LANES[at..=at]);
                    if lane_numbers(lanes).eq(0..size) {
                        parts.pop();
                        parts.extend(part.operands);
                        last = None;
                    }
                }
                _ => {
                    parts.push(part);
                    last = lane.map(|(vector, ..)| vector);
                }
            }
        }
        Ok(parts)
    }

    /// Arithmetic takes a scalar beside a vector, so one side need not be made a vector.
    fn binary(&mut self, op: BinaryOperator, sides: [Handle<Expression>; 2]) -> Lowered<Expr> {
        use BinaryOperator::{Add, Divide, Modulo, Multiply, Subtract};
        let mut operands = self.operands(sides)?;
        let are_vectors = sides.iter().all(|&side| matches!(self.ty(side), TypeInner::Vector { .. }));
        let is_splat = |&side: &usize| {
            matches!(self.arena()[sides[side]], Expression::Splat { .. })
                && matches!(operands[side].operation, Operation::Call(..))
        };
        if are_vectors
            && matches!(op, Add | Subtract | Multiply | Divide | Modulo)
            && let Some(side) = [1, 0].into_iter().find(is_splat)
        {
            operands[side] = operands[side].operands.remove(0);
        }
        Ok(Operation::Binary(op).of(operands))
    }

    fn texture_call(&mut self, handle: Handle<Expression>) -> Lowered<Expr> {
        let literal = |literal| Operation::Literal(literal).of([]);
        match self.arena()[handle] {
            Expression::ImageSample {
                image,
                sampler,
                gather,
                coordinate,
                array_index,
                offset,
                level,
                depth_ref,
                clamp_to_edge,
            } => {
                let is_depth = matches!(self.ty(image), TypeInner::Image { class: ImageClass::Depth { .. }, .. });
                let mut arguments = self.operands([image, sampler, coordinate])?;
                arguments.extend(self.operands(array_index.into_iter().chain(depth_ref))?);
                let compare = if depth_ref.is_some() { "Compare" } else { "" };
                let (suffix, more) = match level {
                    SampleLevel::Auto => ("", Vec::new()),
                    SampleLevel::Zero if gather.is_some() => ("", Vec::new()),
                    SampleLevel::Zero if clamp_to_edge => ("BaseClampToEdge", Vec::new()),
                    SampleLevel::Zero if depth_ref.is_some() => ("Level", Vec::new()),
                    SampleLevel::Zero if is_depth => ("Level", vec![literal(Literal::I32(0))]),
                    SampleLevel::Zero => ("Level", vec![literal(Literal::F32(0.0))]),
                    SampleLevel::Exact(level) => ("Level", self.operands([level])?),
                    SampleLevel::Bias(bias) => ("Bias", self.operands([bias])?),
                    SampleLevel::Gradient { x, y } => ("Grad", self.operands([x, y])?),
                };
                arguments.extend(more.into_iter().chain(self.operands(offset)?));
                if let Some(component) = gather
                    && !is_depth
                {
                    arguments.insert(0, literal(Literal::I32(component as i32)));
                }
                let name = format!("texture{}{compare}{suffix}", if gather.is_some() { "Gather" } else { "Sample" });
                Ok(Operation::Call(name, Effects { derivatives: level.implicit_derivatives(), ..READS }).of(arguments))
            }
            Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
                let arguments = [Some(image), Some(coordinate), array_index, sample.or(level)].into_iter().flatten();
                Ok(Operation::Call("textureLoad".into(), READS).of(self.operands(arguments)?))
            }
            Expression::ImageQuery { image, query } => {
                let (name, level) = match query {
                    ImageQuery::Size { level } => ("textureDimensions", level),
                    ImageQuery::NumLevels => ("textureNumLevels", None),
                    ImageQuery::NumLayers => ("textureNumLayers", None),
                    ImageQuery::NumSamples => ("textureNumSamples", None),
                };
                Ok(Expr::call(name, self.operands([image].into_iter().chain(level))?))
            }
            ref other => Err(format!("WGSL has nothing for {other:?}")),
        }
    }
}

/// The initial values of a module's constants, overrides and variables.
pub struct Constants<'a>(pub &'a Names<'a>, pub &'a naga::valid::ModuleInfo);

impl<'a> Expressions<'a> for Constants<'a> {
    fn names(&self) -> &'a Names<'a> {
        self.0
    }

    fn arena(&self) -> &'a Arena<Expression> {
        &self.0.module.global_expressions
    }

    fn ty(&self, handle: Handle<Expression>) -> &'a TypeInner {
        self.1[handle].inner_with(&self.0.module.types)
    }

    fn operand(&mut self, handle: Handle<Expression>) -> Lowered<Expr> {
        self.build(handle)
    }
}
