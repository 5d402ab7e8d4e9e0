//! Attributes, varyings, outputs and the `gl_` variables. The author's are plain globals, copied to and from the
//! stage's real inputs and outputs around `main`.

use naga::ShaderStage;

use super::uniforms::Layout;
use super::{ATOM, Access, Done, Lower, Value};
use crate::atom::Atom;
use crate::codecs::text::identifiers;
use crate::shader::glsl::ast::Qualifiers;
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::token::Token;

/// A mesh's attributes by location, as [`Dialect::attribute`] may use them.
pub const MESH: [(&str, &str); 6] = [
    ("vec3", "sl_position"),
    ("vec3", "sl_normal"),
    ("vec2", "sl_uv"),
    ("vec2", "sl_uv1"),
    ("vec4", "sl_color"),
    ("vec4", "sl_tangent"),
];

/// The vectors that every device can pass between the stages, beside the built-in ones.
const MAX_VARYINGS: usize = 15;

/// What differs between the families of shaders.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// The value of an attribute, given its name, type and location: GLSL for a `vec4`, in terms of the mesh's
    /// attributes and `sl_world`.
    pub attribute: fn(&str, &str, Option<i64>) -> Option<&'static str>,
    /// Whether clip depth runs from -1, as in OpenGL.
    pub signed_depth: bool,
}

/// An input of the fragment stage.
#[derive(Clone, Debug)]
pub struct Varying {
    pub name: String,
    pub ty: String,
    /// The author's `location`.
    location: Option<i64>,
    /// For each scalar or vector in it: how it is selected, its slot, and its first lane there.
    places: Vec<(String, usize, usize)>,
}

impl Varying {
    /// The location and the lane at which it starts.
    pub fn place(&self) -> Option<(usize, usize)> {
        self.places.first().map(|&(_, slot, lane)| (slot, lane))
    }
}

/// One location between the stages, which small varyings share.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    base: Base,
    flat: bool,
    lanes: usize,
}

#[derive(Default)]
pub struct Interface {
    pub loose: Layout,
    /// The vertex stage's outputs, each with its name and location.
    outputs: Vec<(Token, Option<i64>, Value)>,
    /// The fragment stage's colour.
    color: Option<Value>,
}

impl Lower<'_> {
    fn private(&mut self, name: &str, ty: Ty) -> Value {
        let code = self.unique(name);
        self.lines.push((format!("{ty} {code};"), self.at));
        Value::variable(code, ty, Access::Write)
    }

    /// A uniform that takes the renderer's input `name`.
    fn input(&mut self, name: &str, ty: Ty) -> Done<String> {
        let name = format!("sl_{name}");
        if !self.taken.contains(&name) {
            self.loose_uniform(&name, ty, None)?;
        }
        Ok(name)
    }

    pub(super) fn interface_variable(&mut self, name: Token, qualifiers: &Qualifiers, ty: Ty) -> Done<Value> {
        let location = qualifiers.layout("location").map(|location| self.whole_number(location)).transpose()?;
        let value = self.private(name.str(), ty);
        let is_output = qualifiers.has("out") || qualifiers.has("varying") && self.stage == ShaderStage::Vertex;
        match (self.stage, is_output) {
            (ShaderStage::Vertex, false) => self.attribute(name, location, &value)?,
            (ShaderStage::Vertex, true) => self.interface.outputs.push((name, location, value.clone())),
            (_, false) => self.varying(name, location, qualifiers.has("flat"), &value)?,
            // There is one target, so later outputs go nowhere.
            (_, true) if location.is_none_or(|location| location == 0) && self.is_first_output(name) => {
                self.interface.color = Some(value.clone())
            }
            (_, true) => {}
        }
        Ok(if self.es.is_some() && !is_output { Value { access: Access::Read, ..value } } else { value })
    }

    fn is_first_output(&self, name: Token) -> bool {
        let mut outputs = self.unit.declarations.iter().filter(|declaration| declaration.qualifiers.has("out"));
        let own = outputs
            .clone()
            .find(|declaration| declaration.declarators.iter().any(|declarator| declarator.name.text == name.text));
        own.is_some_and(|own| own.qualifiers.layout("location").is_some())
            || name.is("cc_FragColor")
            || self.interface.color.is_none()
                && outputs.next().is_some_and(|first| own.is_some_and(|own| std::ptr::eq(first, own)))
    }

    fn attribute(&mut self, name: Token, location: Option<i64>, value: &Value) -> Done<()> {
        let Some(source) = (self.dialect.attribute)(name.str(), &value.ty.to_string(), location) else {
            let is_matrix = matches!(value.ty, Ty::Matrix(..));
            self.warn(
                name,
                format!(
                    "meshes have no attribute `{}`, so it reads as {}",
                    name.text,
                    if is_matrix { "the identity" } else { "zero" }
                ),
            );
            let identity = is_matrix
                .then(|| self.construct(value.ty.clone(), vec![Value::literal(Base::Float, 1.0)], name))
                .transpose()?;
            self.prologue.extend(identity.map(|identity| (format!("{} = {};", value.code, identity.code), name)));
            return Ok(());
        };
        for word in identifiers(source) {
            match MESH.iter().position(|(_, known)| *known == word) {
                Some(location) if self.taken.insert(word.into()) => {
                    self.header.push((format!("layout(location = {location}) in {} {word};", MESH[location].0), name))
                }
                None if word == "sl_world" => _ = self.input("world", Ty::Matrix(4, 4))?,
                _ => {}
            }
        }
        let converted =
            self.construct(value.ty.clone(), vec![Value::new(format!("({source})"), Ty::VEC4, ATOM)], name)?;
        self.prologue.push((format!("{} = {};", value.code, converted.code), name));
        Ok(())
    }

    fn varying(&mut self, name: Token, location: Option<i64>, flat: bool, value: &Value) -> Done<()> {
        let mut places = Vec::new();
        for (selector, leaf, _) in value.ty.leaves(0) {
            let (base, size) = leaf.components().unwrap_or((Base::Float, 1));
            let (slots, wanted) = (
                &mut self.shared.slots,
                Slot { base: base.max(Base::Int), flat: flat || base != Base::Float, lanes: 0 },
            );
            let slot = slots
                .iter()
                .position(|slot| (slot.base, slot.flat) == (wanted.base, wanted.flat) && slot.lanes + size <= 4)
                .unwrap_or(slots.len());
            slots.extend((slot == slots.len()).then_some(wanted));
            if slots.len() > MAX_VARYINGS {
                let message = format!("the varyings need more than the {MAX_VARYINGS} vectors that a device has");
                return Err(self.untranslatable(name.fault(message)));
            }
            places.push((selector, slot, slots[slot].lanes));
            slots[slot].lanes += size;
        }
        let varying = Varying { name: name.str().into(), ty: value.ty.to_string(), location, places };
        self.interface.outputs.push((name, location, value.clone()));
        self.shared.varyings.push(varying);
        Ok(())
    }

    pub(super) fn built_in_variable(&mut self, name: Token) -> Done<Option<Value>> {
        let read = |code: &str, ty| Value::new(code, ty, ATOM);
        let point_warning = "points are drawn one pixel wide, so this has no effect".to_owned();
        Ok(Some(match (self.stage, name.str()) {
            (ShaderStage::Vertex, "gl_Position") => Value::variable("gl_Position", Ty::VEC4, Access::Write),
            (ShaderStage::Vertex, "gl_VertexID" | "gl_VertexIndex") => read("int(gl_VertexIndex)", Ty::INT),
            (ShaderStage::Vertex, "gl_InstanceID" | "gl_InstanceIndex") => read("int(gl_InstanceIndex)", Ty::INT),
            (ShaderStage::Vertex, "gl_PointSize") => {
                self.warn(name, point_warning);
                self.private("point_size", Ty::FLOAT)
            }
            (ShaderStage::Fragment, "gl_PointCoord") => {
                self.warn(name, point_warning);
                read("vec2(0.5)", Ty::Vector(Base::Float, 2))
            }
            // OpenGL counts rows from the bottom of the whole picture.
            (ShaderStage::Fragment, "gl_FragCoord") => {
                let (corner, value) =
                    (self.input("tile_corner", Ty::Vector(Base::Float, 2))?, self.private("frag_coord", Ty::VEC4));
                self.prologue.push((
                    format!(
                        "{} = vec4({corner}.x + gl_FragCoord.x, {corner}.y - gl_FragCoord.y, gl_FragCoord.zw);",
                        value.code
                    ),
                    name,
                ));
                let redeclared = self.unit.declarations.iter().find(|declaration| {
                    declaration.declarators.iter().any(|declarator| declarator.name.text == name.text)
                });
                let says = |key: &str| {
                    redeclared
                        .is_some_and(|declaration| declaration.qualifiers.layout.iter().any(|(word, _)| word.is(key)))
                };
                if says("origin_upper_left") {
                    let size = self.input("resolution", Ty::Vector(Base::Float, 2))?;
                    self.prologue.push((format!("{0}.y = {size}.y - {0}.y;", value.code), name));
                }
                self.prologue.extend(
                    says("pixel_center_integer")
                        .then(|| (format!("{} -= vec4(0.5, 0.5, 0.0, 0.0);", value.code), name)),
                );
                Value { access: Access::Read, ..value }
            }
            (ShaderStage::Fragment, "gl_FrontFacing") => read("gl_FrontFacing", Ty::BOOL),
            (ShaderStage::Fragment, "gl_FragDepth" | "gl_FragDepthEXT") => {
                Value::variable("gl_FragDepth", Ty::FLOAT, Access::Write)
            }
            (ShaderStage::Fragment, "gl_FragColor" | "gl_FragData") => {
                let value = self.private(
                    "frag_color",
                    if name.is("gl_FragColor") { Ty::VEC4 } else { Ty::Array(Ty::VEC4.into(), 4) },
                );
                self.interface.color.insert(value).clone()
            }
            (ShaderStage::Compute, "gl_WorkGroupSize") => read(
                &format!("uvec3({})", self.workgroup()?.map(|size| format!("{size}u")).join(", ")),
                Ty::Vector(Base::Uint, 3),
            ),
            (ShaderStage::Compute, "gl_LocalInvocationIndex") => read(name.str(), Ty::UINT),
            (
                ShaderStage::Compute,
                "gl_GlobalInvocationID" | "gl_LocalInvocationID" | "gl_WorkGroupID" | "gl_NumWorkGroups",
            ) => read(name.str(), Ty::Vector(Base::Uint, 3)),
            (_, "gl_MaxDrawBuffers") => Value::literal(Base::Int, 4.0),
            _ => return Ok(None),
        }))
    }

    fn workgroup(&mut self) -> Done<[i64; 3]> {
        let mut size = [1; 3];
        for (size, key) in size.iter_mut().zip(["local_size_x", "local_size_y", "local_size_z"]) {
            *size = self.unit.defaults.layout(key).map_or(Ok(1), |expr| self.whole_number(expr))?;
        }
        Ok(size)
    }

    /// Declares the stage's real inputs and outputs, once all that it uses is known.
    pub(super) fn close_interface(&mut self) -> Done<()> {
        match self.stage {
            ShaderStage::Vertex => {
                // A declared output that is never written still has to match.
                for name in self.shared.varyings.iter().map(|varying| Atom::from(&*varying.name)).collect::<Vec<_>>() {
                    let is_output = |&index: &usize| {
                        ["out", "varying"].iter().any(|word| self.unit.declarations[index].qualifiers.has(word))
                    };
                    if self.declared.get(&name).is_some_and(is_output) {
                        self.symbol(Token { text: name, ..self.at })?;
                    }
                }
                self.connect_varyings("out")?;
                // The second only makes sure that there is a position.
                let depth =
                    if self.dialect.signed_depth { "0.5 * (gl_Position.z + gl_Position.w)" } else { "gl_Position.z" };
                self.epilogue.push((format!("gl_Position.z = {depth};"), self.at));
            }
            ShaderStage::Fragment => {
                self.connect_varyings("in")?;
                let leaf = self.interface.color.take().and_then(|color| {
                    color
                        .ty
                        .leaves(0)
                        .into_iter()
                        .next()
                        .map(|(selector, ty, _)| Value::new(color.code + &selector, ty, ATOM))
                });
                let size = leaf.as_ref().and_then(|leaf| leaf.ty.components()).map_or(0, |(_, size)| size);
                let padding = [0.0, 0.0, 0.0, 1.0][size..].iter().map(|&number| Value::literal(Base::Float, number));
                let color = self.construct(Ty::VEC4, leaf.into_iter().chain(padding).collect(), self.at)?;
                self.header.push(("layout(location = 0) out vec4 sl_target;".into(), self.at));
                self.epilogue.push((format!("sl_target = {};", color.code), self.at));
            }
            _ => {
                let [x, y, z] = self.workgroup()?;
                self.header
                    .push((format!("layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;"), self.at));
            }
        }
        let loose = std::mem::take(&mut self.interface.loose);
        self.write_block(&format!("{:?}Uniforms", self.stage), loose)
    }

    fn connect_varyings(&mut self, direction: &str) -> Done<()> {
        let slots = self.shared.slots.iter().enumerate().map(|(index, slot)| {
            let ty = Ty::Vector(slot.base, slot.lanes);
            (
                format!(
                    "layout(location = {index}) {}{direction} {ty} sl_varying{index};",
                    if slot.flat { "flat " } else { "" }
                ),
                Value::new(format!("sl_varying{index}"), ty, ATOM),
            )
        });
        let (declarations, slots): (Vec<_>, Vec<_>) = slots.unzip();
        self.header.extend(declarations.into_iter().map(|line| (line, self.at)));
        // Every output has to be written, or naga leaves it out.
        let cleared = slots
            .iter()
            .filter(|_| direction == "out")
            .filter_map(|slot| Some(format!("{} = {};", slot.code, Self::zero(&slot.ty)?.code)));
        let mut copies: Vec<_> = cleared.map(|line| (line, self.at)).collect();
        for varying in self.shared.varyings.clone() {
            let ours = &self.interface.outputs;
            let by_location =
                || ours.iter().find(|(_, location, _)| location.is_some() && *location == varying.location);
            let Some((name, _, value)) =
                ours.iter().find(|(name, ..)| name.is(&varying.name)).or_else(by_location).cloned()
            else {
                self.warn(
                    self.at,
                    format!("the vertex stage has no output `{}`, so the fragment stage reads zero", varying.name),
                );
                continue;
            };
            if value.ty.to_string() != varying.ty {
                return Err(name.fault(format!(
                    "`{}` is a {} here, but a {} in the fragment stage",
                    name.text, value.ty, varying.ty
                )));
            }
            for ((selector, slot, lane), (_, leaf, _)) in varying.places.iter().zip(value.ty.leaves(0)) {
                let (base, size) = leaf.components().unwrap_or((Base::Float, 1));
                let (own, shared) = (
                    Value::new(format!("{}{selector}", value.code), leaf, ATOM),
                    slots[*slot].lanes(&(*lane..lane + size).collect::<Vec<_>>()),
                );
                let (to, from) = if direction == "out" {
                    (shared, own.with_base(base.max(Base::Int)))
                } else {
                    (own, shared.with_base(base))
                };
                copies.push((format!("{} = {};", to.code, from.code), name));
            }
        }
        // Initialisers may read varyings, so those come first.
        if direction == "out" {
            self.epilogue.extend(copies)
        } else {
            _ = self.prologue.splice(..0, copies)
        }
        Ok(())
    }
}
