//! Colour targets and the `gl_` variables, and the entry point that has them.
//!
//! A stage's inputs are the members of one structure, which is passed to each function that reads them. What WGSL cannot
//! have there, such as a matrix, is a plain global that is copied around `main`.

use naga::{Binding, BuiltIn, ResourceBinding, ShaderStage};

use super::attributes::Attribute;
use super::uniforms::Layout;
use super::{ATOM, Access, Done, End, Form, Line, Lower, Symbol, Value};
use crate::atom::AtomMap;
use crate::shader::attributes::{self, AttributeValue};
use crate::shader::glsl::ast::Qualifiers;
use crate::shader::glsl::entry::{ENTRY, INPUTS, OUTPUTS, Signature};
use crate::shader::glsl::names;
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::ir::located;
use crate::shader::token::Token;

/// The length of `gl_FragData`.
const MAX_DRAW_BUFFERS: usize = 4;

/// The uniform that turns WGSL's rows into OpenGL's, where the host has none that serves.
pub const TARGET_HEIGHT: &str = "sl_target_height";

/// What differs between the families of shaders.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub attribute: AttributeValue,
    /// Whether clip depth runs from -1, as in OpenGL.
    pub signed_depth: bool,
    /// The uniform in which the host gives the target's size, if it has one.
    pub resolution: Option<&'static str>,
    /// The output that goes to the first colour target, wherever it is declared.
    pub first_color: Option<&'static str>,
    /// Where the resources start that state no binding.
    pub unstated: ResourceBinding,
}

#[derive(Default)]
pub(super) struct Interface {
    pub loose: Layout,
    pub(super) inputs: Vec<End>,
    pub(super) outputs: Vec<End>,
    pub attributes: Vec<Attribute>,
    /// The value of each of a fragment stage's `outputs`.
    results: Vec<String>,
    /// The first location of each varying, if all fit without sharing one.
    pub planned: Option<AtomMap<usize>>,
    /// The varyings that a vertex stage writes, by their number.
    pub written: Vec<usize>,
    /// The varyings that a fragment stage copies to variables: each one's number, name and variable.
    pub copied: Vec<(usize, Token, Value)>,
}

impl Lower<'_> {
    pub(super) fn private(&mut self, name: &str, ty: Ty) -> Value {
        let code = self.unique(name);
        self.lines.push((format!("{ty} {code};"), self.at));
        Value::variable(code, ty, Access::Write)
    }

    /// A variable that is read at each `return` of `main`, where no local can hide it.
    pub(super) fn output(&mut self, name: &str, ty: Ty) -> Value {
        self.private(&format!("{OUTPUTS}_{name}"), ty)
    }

    /// `name`, or the nearest to it that is none of the author's.
    fn own_name(&self, name: &str) -> String {
        let mut name = name.to_owned();
        while self.declared.keys().any(|known| known.as_str() == name)
            || self.shared.varyings.iter().any(|varying| varying.name == name)
        {
            name.push('_');
        }
        name
    }

    fn position_name(&self) -> String {
        self.own_name("clip_position")
    }

    fn built_in_input(&mut self, name: &str, ty: Ty, built_in: BuiltIn) -> Value {
        let (name, binding) = (self.own_name(name), Binding::BuiltIn(built_in));
        let value = Value::new(format!("{INPUTS}.{name}"), ty.clone(), ATOM);
        if self.interface.inputs.iter().all(|end| end.binding != binding) {
            self.interface.inputs.push(End { name, ty, binding });
        }
        value
    }

    /// Whether an input needs a variable of its own. GLSL forbids assigning to one, but old drivers allow it.
    pub(super) fn is_assigned(&self, name: Token) -> bool {
        let is_step = |token: &Token| token.is("++") || token.is("--");
        let assigns = |at: usize| {
            let mut rest = &self.tokens[at + 1..];
            loop {
                rest = match rest {
                    [dot, _, rest @ ..] if dot.is(".") => rest,
                    [open, ..] if open.is("[") => {
                        &rest[rest.iter().position(|token| token.is("]")).map_or(rest.len(), |end| end + 1)..]
                    }
                    _ => break,
                };
            }
            let before = at.checked_sub(1).map(|before| &self.tokens[before]);
            let is_other = before.is_some_and(|before| before.is(".") || Ty::named(before.str()).is_some());
            let follows = |next: &Token| is_step(next) || matches!(next.str(), "=" | "+=" | "-=" | "*=" | "/=");
            !is_other && (rest.first().is_some_and(follows) || before.is_some_and(is_step))
        };
        self.es.is_none() && (0..self.tokens.len()).any(|at| self.tokens[at].text == name.text && assigns(at))
    }

    /// The target's height in pixels: from the host's own uniform, or else from one that is added for it.
    fn target_height(&mut self, at: Token) -> Done<String> {
        if let Some(name) = self.dialect.resolution.map(|name| Token { text: name.into(), ..at })
            && let Some(Symbol::Value(size)) = self.at_top(at, 0, |this| this.symbol(name))?
            && matches!((&size.form, &size.ty), (Form::Uniform(_), Ty::Vector(Base::Float, 2..)))
        {
            return Ok(format!("{}.y", size.code));
        }
        Ok(self.loose_uniform(TARGET_HEIGHT, Ty::FLOAT, None)?.code)
    }

    /// OpenGL counts rows from the bottom, and WGSL from the top.
    fn frag_coord(&mut self, name: Token) -> Done<Value> {
        let redeclared = (self.unit.declarations.iter())
            .find(|declaration| declaration.declarators.iter().any(|declarator| declarator.name.text == name.text));
        let says = |key: &str| redeclared.is_some_and(|it| it.qualifiers.layout.iter().any(|(word, _)| word.is(key)));
        let at = self.built_in_input("frag_coord", Ty::VEC4, BuiltIn::Position { invariant: false }).code;
        let mut code = match says("origin_upper_left") {
            true => at,
            false => format!("vec4({at}.x, {} - {at}.y, {at}.zw)", self.target_height(name)?),
        };
        if says("pixel_center_integer") {
            code += " - vec4(0.5, 0.5, 0.0, 0.0)";
        }
        let value = self.private("frag_coord", Ty::VEC4);
        self.prologue.push((format!("{} = {code};", value.code), name));
        Ok(Value { access: Access::Read, ..value })
    }

    pub(super) fn interface_variable(&mut self, name: Token, qualifiers: &Qualifiers, ty: Ty) -> Done<Value> {
        let location = qualifiers.layout("location").map(|location| self.whole_number(location)).transpose()?;
        let is_output = qualifiers.has("out") || qualifiers.has("varying") && self.stage == ShaderStage::Vertex;
        let value = match (self.stage, is_output) {
            (ShaderStage::Vertex, false) => self.attribute(name, location, ty),
            (ShaderStage::Vertex, true) => self.write_varying(name, location, qualifiers, ty)?,
            (_, false) => self.read_varying(name, location, qualifiers, ty)?,
            (_, true) => {
                let (first, value) = (location.unwrap_or_else(|| self.target_of(name)), self.output(name.str(), ty));
                if qualifiers.layout("index").map(|index| self.whole_number(index)).transpose()? == Some(1) {
                    self.warn(name, "blending with a second source is not translated, so this has no effect".into());
                } else {
                    self.targets(name.str(), &value, first as u32, |_| true);
                }
                value
            }
        };
        Ok(if self.es.is_some() && !is_output { Value { access: Access::Read, ..value } } else { value })
    }

    /// The location of an output that states none: its place among the others.
    fn target_of(&self, name: Token) -> i64 {
        let outputs = self.unit.declarations.iter().filter(|declaration| declaration.qualifiers.has("out"));
        let place = outputs.flat_map(|declaration| declaration.variables()).position(|own| own.text == name.text);
        place.filter(|_| self.dialect.first_color != Some(name.str())).unwrap_or(0) as i64
    }

    /// Gives each vector of `value` a colour target, from `first` on. One that is taken stays as it is.
    fn targets(&mut self, name: &str, value: &Value, first: u32, is_used: impl Fn(u32) -> bool) {
        for (location, (selector, ty, _)) in (first..).zip(value.ty.leaves(0)) {
            let binding = located(location);
            if is_used(location) && self.interface.outputs.iter().all(|end| end.binding != binding) {
                let name = names::flat(format!("{}{selector}", names::safe(name)));
                self.interface.outputs.push(End { name, ty, binding });
                self.interface.results.push(format!("{}{selector}", value.code));
            }
        }
    }

    pub(super) fn built_in_variable(&mut self, name: Token) -> Done<Option<Value>> {
        let read = |code: &str, ty| Value::new(code, ty, ATOM);
        let uvec3 = Ty::Vector(Base::Uint, 3);
        let point_warning = "points are drawn one pixel wide, so this has no effect".to_owned();
        Ok(Some(match (self.stage, name.str()) {
            (ShaderStage::Vertex, "gl_Position") => {
                Value::variable(format!("{OUTPUTS}.{}", self.position_name()), Ty::VEC4, Access::Write)
            }
            (ShaderStage::Vertex, "gl_VertexID" | "gl_VertexIndex") => {
                self.built_in_input("vertex_index", Ty::UINT, BuiltIn::VertexIndex).with_base(Base::Int)
            }
            (ShaderStage::Vertex, "gl_InstanceID" | "gl_InstanceIndex") => {
                self.built_in_input("instance_index", Ty::UINT, BuiltIn::InstanceIndex).with_base(Base::Int)
            }
            (ShaderStage::Vertex, "gl_PointSize") => {
                self.warn(name, point_warning);
                self.private("point_size", Ty::FLOAT)
            }
            (ShaderStage::Fragment, "gl_PointCoord") => {
                self.warn(name, point_warning);
                read("vec2(0.5)", Ty::Vector(Base::Float, 2))
            }
            (ShaderStage::Fragment, "gl_FragCoord") => self.frag_coord(name)?,
            (ShaderStage::Fragment, "gl_FrontFacing") => {
                self.built_in_input("front_facing", Ty::BOOL, BuiltIn::FrontFacing)
            }
            (ShaderStage::Fragment, "gl_FragDepth" | "gl_FragDepthEXT") => {
                let (value, binding) = (self.output("frag_depth", Ty::FLOAT), Binding::BuiltIn(BuiltIn::FragDepth));
                self.interface.outputs.push(End { name: self.own_name("depth"), ty: Ty::FLOAT, binding });
                self.interface.results.push(value.code.clone());
                value
            }
            (ShaderStage::Fragment, "gl_FragColor") => {
                let value = self.output("frag_color", Ty::VEC4);
                self.targets("color", &value, 0, |_| true);
                value
            }
            (ShaderStage::Fragment, "gl_FragData") => {
                let (value, tokens) =
                    (self.output("frag_data", Ty::Array(Ty::VEC4.into(), MAX_DRAW_BUFFERS)), self.tokens);
                // Any index but a plain number may be that of any target.
                let may_be = |four: &[Token], target: u32| {
                    !(four[1].is("[") && four[3].is("]")) || four[2].str().parse().unwrap_or(target) == target
                };
                self.targets("color", &value, 0, |target| {
                    tokens.windows(4).any(|four| four[0].text == name.text && may_be(four, target))
                });
                value
            }
            (ShaderStage::Compute, "gl_WorkGroupSize") => {
                read(&format!("uvec3({})", self.workgroup()?.map(|size| format!("{size}u")).join(", ")), uvec3)
            }
            (ShaderStage::Compute, "gl_LocalInvocationIndex") => {
                self.built_in_input("local_index", Ty::UINT, BuiltIn::LocalInvocationIndex)
            }
            (ShaderStage::Compute, "gl_GlobalInvocationID") => {
                self.built_in_input("global_id", uvec3, BuiltIn::GlobalInvocationId)
            }
            (ShaderStage::Compute, "gl_LocalInvocationID") => {
                self.built_in_input("local_id", uvec3, BuiltIn::LocalInvocationId)
            }
            (ShaderStage::Compute, "gl_WorkGroupID") => {
                self.built_in_input("workgroup_id", uvec3, BuiltIn::WorkGroupId)
            }
            (ShaderStage::Compute, "gl_NumWorkGroups") => {
                self.built_in_input("workgroups", uvec3, BuiltIn::NumWorkGroups)
            }
            (_, "gl_MaxDrawBuffers") => Value::literal(Base::Int, MAX_DRAW_BUFFERS as f64),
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

    /// The type of the structure of the stage's inputs.
    pub(super) fn inputs_type(&self) -> String {
        match self.stage {
            ShaderStage::Vertex => format!("sl_{}", attributes::STRUCTURE),
            stage => format!("sl_{stage:?}Input"),
        }
    }

    fn write_structure(&mut self, name: &str, ends: &[End]) {
        if !ends.is_empty() {
            let members: String = ends.iter().map(|end| format!("{} {}; ", end.ty, end.name)).collect();
            self.header.push((format!("struct {name} {{ {members}}};"), self.at));
        }
    }

    fn close_vertex(&mut self, invariant: bool) -> Done<()> {
        let (name, binding) = (self.position_name(), Binding::BuiltIn(BuiltIn::Position { invariant }));
        if self.dialect.signed_depth {
            self.epilogue.push((format!("{0}.z = 0.5 * ({0}.z + {0}.w);", format_args!("{OUTPUTS}.{name}")), self.at));
        }
        self.interface.outputs.push(End { name, ty: Ty::VEC4, binding });
        self.close_written_varyings()?;
        self.close_attributes();
        Ok(())
    }

    /// Declares the stage's inputs and outputs, once all that it uses is known. Returns the entry point around `main`.
    pub(super) fn close_interface(&mut self, main: Vec<Line>, invariant: bool) -> Done<(Vec<Line>, Signature)> {
        match self.stage {
            ShaderStage::Vertex => self.close_vertex(invariant)?,
            ShaderStage::Fragment => {
                self.close_read_varyings();
                // A colour target that is never written is still one.
                for declaration in self.unit.declarations.iter().filter(|it| it.qualifiers.has("out")) {
                    for name in declaration.variables().into_iter().filter(|name| !name.str().starts_with("gl_")) {
                        self.symbol(name)?;
                    }
                }
            }
            _ => {
                let [x, y, z] = self.workgroup()?;
                self.header
                    .push((format!("layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;"), self.at));
            }
        }
        let Interface { loose, mut inputs, outputs, results, .. } = std::mem::take(&mut self.interface);
        self.write_block(&format!("{:?}Uniforms", self.stage), loose)?;

        let place = |end: &End| if let Binding::Location { location, .. } = end.binding { location } else { u32::MAX };
        inputs.sort_by_key(place);
        let (parameter, structure) = (self.inputs_type(), format!("sl_{:?}Output", self.stage));
        self.write_structure(&parameter, &inputs);
        let (result, value, outputs) = if self.stage == ShaderStage::Vertex {
            self.write_structure(&structure, &outputs);
            self.header.push((format!("{structure} {OUTPUTS};"), self.at));
            (structure, OUTPUTS.into(), outputs)
        } else {
            let mut pairs: Vec<_> = outputs.into_iter().zip(results).collect();
            pairs.sort_by_key(|(end, _)| place(end));
            let (outputs, results): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
            match &outputs[..] {
                [] => ("void".into(), String::new(), outputs),
                [only] => (only.ty.to_string(), results.concat(), outputs),
                _ => {
                    self.write_structure(&structure, &outputs);
                    (structure.clone(), format!("{structure}({})", results.join(", ")), outputs)
                }
            }
        };

        let parameter = if inputs.is_empty() { String::new() } else { format!("{parameter} {INPUTS}") };
        let at = main.first().map_or(self.at, |(_, token)| *token);
        let mut lines = vec![(format!("{result} {ENTRY}({parameter}) {{ {}", self.body.temporaries.concat()), at)];
        lines.append(&mut self.prologue);
        let epilogue = std::mem::take(&mut self.epilogue);
        for (text, token) in main.into_iter().chain([("return ;".into(), at)]) {
            if text == "return ;" {
                lines.extend(epilogue.iter().cloned());
                lines.push((format!("return {value};"), token));
            } else {
                lines.push((text, token));
            }
        }
        lines.push(("} void main() {}".into(), at));
        let bindings = |ends: Vec<End>| ends.into_iter().map(|end| end.binding).collect();
        Ok((lines, Signature { inputs: bindings(inputs), outputs: bindings(outputs) }))
    }
}
