//! Textures. A combined sampler becomes a texture and a sampler, and a texture holds plain colours or depths.

use naga::ShaderStage;
use wgpu_types::TextureViewDimension as Dimension;

use super::{ATOM, Done, Lower, Value};
use crate::shader::glsl::names;
use crate::shader::glsl::types::{Base, Ty, shape};
use crate::shader::reflect::{SAMPLER_SUFFIX, Shape};

/// What a texture function's name says.
#[derive(Clone, Copy, Default)]
pub struct Form {
    size: bool,
    fetch: bool,
    projected: bool,
    level: bool,
    gradient: bool,
    offset: bool,
}

impl Form {
    /// Takes the older names too, such as `texture2DLodEXT`.
    pub fn of(name: &str) -> Option<Self> {
        let fetched = name.strip_prefix("texelFetch");
        let mut rest = fetched.or(name.strip_prefix("texture"))?;
        let mut eat = |part: &str| rest.strip_prefix(part).map(|after| rest = after).is_some();
        _ = eat("2D") || eat("3D") || eat("Cube");
        let form = Self {
            size: eat("Size"),
            fetch: fetched.is_some(),
            projected: eat("Proj"),
            level: eat("Lod"),
            gradient: eat("Grad"),
            offset: eat("Offset"),
        };
        matches!(rest, "" | "EXT" | "ARB").then_some(form)
    }
}

/// Each sampler in a value of `ty`: how it is selected, its dimension, and whether it is a shadow sampler.
pub(super) fn samplers(ty: &Ty) -> Vec<(String, Dimension, bool)> {
    let within = |outer: String, ty: &Ty| {
        samplers(ty)
            .into_iter()
            .map(move |(inner, dimension, shadow)| (format!("{outer}{inner}"), dimension, shadow))
            .collect::<Vec<_>>()
    };
    match ty {
        Ty::Sampler { dimension, shadow, .. } => vec![(String::new(), *dimension, *shadow)],
        Ty::Array(..) => ty.parts().into_iter().flat_map(|(selector, ty)| within(selector, &ty)).collect(),
        _ => Vec::new(),
    }
}

fn suffix(shadow: bool) -> &'static str {
    if shadow { "Shadow" } else { "" }
}

impl Lower<'_> {
    pub(super) fn sampler_parameters(&mut self, name: &str, ty: &Ty) -> Vec<String> {
        let declare = |(selector, dimension, shadow)| {
            let (name, shape, suffix) = (names::flat(format!("{name}{selector}")), shape(dimension), suffix(shadow));
            if shadow {
                // naga takes a texture for one of depths only once it has been combined as such.
                self.emit(format!("sampler{shape}Shadow({name}, {name}{SAMPLER_SUFFIX});"));
            }
            format!("texture{shape} {name}, sampler{suffix} {name}{SAMPLER_SUFFIX}")
        };
        samplers(ty).into_iter().map(declare).collect()
    }

    /// A texture and a sampler for each in `value`. Those of a uniform are declared now, if they are not yet.
    pub(super) fn sampler_arguments(&mut self, value: &Value) -> Done<Vec<Value>> {
        let mut arguments = Vec::new();
        for (selector, dimension, shadow) in samplers(&value.ty) {
            let name = names::flat(format!("{}{selector}", value.code));
            if let (super::Form::Uniform(path), true) =
                (&value.form, !self.taken.contains(&format!("{name}{SAMPLER_SUFFIX}")))
            {
                self.taken.insert(format!("{name}{SAMPLER_SUFFIX}"));
                let path = format!("{path}{selector}");
                let (texture, sampler) = (
                    self.bind(&path, Shape::Texture { dimension, depth: shadow }),
                    self.bind(&path, Shape::Sampler { comparison: shadow }),
                );
                self.header.push((
                    format!(
                        "{texture} uniform texture{} {name}; {sampler} uniform sampler{} {name}{SAMPLER_SUFFIX};",
                        shape(dimension),
                        suffix(shadow)
                    ),
                    self.at,
                ));
            }
            arguments.extend([name.clone(), name + SAMPLER_SUFFIX].map(|code| Value::new(code, Ty::Void, ATOM)));
        }
        Ok(arguments)
    }

    pub(super) fn texture(&mut self, form: Form, arguments: &[Value]) -> Done<Option<Value>> {
        let [first @ Value { ty: Ty::Sampler { dimension, shadow, .. }, .. }, rest @ ..] = arguments else {
            return Ok(None);
        };
        let pair = self.sampler_arguments(first)?;
        let combined = Value::call(format!("sampler{}{}", shape(*dimension), suffix(*shadow)), Ty::Void, &pair);
        Ok(self.read_texture(form, &first.ty, combined, rest))
    }

    fn read_texture(&mut self, form: Form, ty: &Ty, combined: Value, arguments: &[Value]) -> Option<Value> {
        let Ty::Sampler { dimension, texel, shadow } = *ty else { return None };
        let axes = if dimension == Dimension::D2 { 2 } else { 3 };
        let flat_axes = if dimension == Dimension::D2Array { 2 } else { axes };
        let mut rest = arguments.iter().cloned();
        let exact = self.exact().is_some();
        let mut take = |base: Base, size: usize| {
            let wanted = Ty::Vector(base, size);
            let fits = |value: &Value| if exact { value.ty == wanted } else { value.ty.converts_to(&wanted) };
            rest.next().filter(fits).map(|value| value.with_base(base))
        };
        if form.size {
            let ty = Ty::Vector(Base::Int, if dimension == Dimension::Cube { 2 } else { axes });
            return Some(Value::call("textureSize", ty, &[combined, take(Base::Int, 1)?]));
        }
        let (mut steps, mut reference) = (Vec::new(), None);
        let given = arguments.first()?.ty.components()?.1;
        let mut at = take(
            if form.fetch { Base::Int } else { Base::Float },
            if form.projected { given.max(axes + 1) } else { axes + usize::from(shadow) },
        )?;
        if form.projected || shadow {
            let held = Value::new(self.temporary(&at.ty, "coordinates"), at.ty.clone(), ATOM);
            steps.push(format!("{} = {}", held.code, at.within(super::ASSIGN)));
            steps.extend(form.projected.then(|| format!("{0} = {0} / {1}", held.code, held.lanes(&[given - 1]).code)));
            (at, reference) = (held.lanes(&(0..axes).collect::<Vec<_>>()), shadow.then(|| held.lanes(&[axes])));
        }
        let mut extras = Vec::new();
        if form.fetch || form.level {
            extras.push(take(if form.fetch { Base::Int } else { Base::Float }, 1)?);
        }
        if form.gradient {
            extras.extend([take(Base::Float, flat_axes)?, take(Base::Float, flat_axes)?]);
        }
        // WGSL wants an offset to be a literal; as part of the coordinates it can be anything.
        if form.offset {
            let offset = take(Base::Int, flat_axes)?.within(super::ASSIGN);
            let offset = if flat_axes < axes { format!("ivec3({offset}, 0)") } else { offset };
            let level =
                extras.first().filter(|_| form.level).map_or("0".into(), |level| format!("int({})", level.code));
            let step = if form.fetch {
                offset
            } else {
                format!("vec{axes}({offset}) / vec{axes}(textureSize({}, {level}))", combined.code)
            };
            at = Value { effects: at.effects, ..Value::new(format!("({} + ({step}))", at.within(ATOM)), at.ty, ATOM) };
        }
        let name = match () {
            () if form.fetch => "texelFetch",
            () if form.gradient => "textureGrad",
            () if form.level => "textureLod",
            // Outside the fragment stage there are no neighbours to choose a level by.
            () if self.stage != ShaderStage::Fragment => {
                extras.push(Value::literal(Base::Float, 0.0));
                "textureLod"
            }
            () => {
                extras.extend(if arguments.len() > 1 + usize::from(form.offset) {
                    Some(take(Base::Float, 1)?)
                } else {
                    None
                });
                "texture"
            }
        };
        rest.next().is_none().then_some(())?;
        let value = match reference {
            Some(reference) => {
                let at = Value::call(format!("vec{}", axes + 1), Ty::Vector(Base::Float, axes + 1), &[at, reference]);
                // WGSL can choose no mipmap level for a comparison but the first.
                let level = Value::new(format!("vec{flat_axes}(0.0)"), Ty::Vector(Base::Float, flat_axes), ATOM);
                match extras.is_empty() {
                    true => Value::call("texture", Ty::FLOAT, &[combined, at]),
                    false => Value::call("textureGrad", Ty::FLOAT, &[combined, at, level.clone(), level]),
                }
            }
            None => match Value::call(name, Ty::VEC4, &[vec![combined, at], extras].concat()) {
                color if texel == Base::Float => color,
                color => Value::of(format!("round({} * 255.0)", color.code), Ty::VEC4, ATOM, &[color]).with_base(texel),
            },
        };
        Some(if steps.is_empty() { value } else { Value::sequence(steps, &value.code, value.ty) })
    }
}
