//! An expanded stage as a driver takes it. Declarations are touched, and names that differ between versions of GLSL;
//! every expression stays as it was written.

use naga::ShaderStage;

use super::perturbation::{self, INEXACT, SHIFT};
use super::version::Version;
use super::zero::Zeros;
use crate::shader::Translated;
use crate::shader::glsl::{Listing, MESH};
use crate::shader::token::{self, Gap, Token};

/// A declaration or a function.
struct Item<'a> {
    all: &'a [Token],
    layout: &'a [Token],
    rest: Vec<Token>,
}

impl<'a> Item<'a> {
    /// The top level of a stage, without the functions of ours that stand in for built-in ones.
    fn all(listing: &'a Listing) -> Vec<Self> {
        let (mut items, mut start, mut depth, mut is_body) = (Vec::new(), 0, 0, false);
        let tokens = &listing.tokens;
        for (at, token) in tokens.iter().enumerate() {
            if token.is("{") && depth == 0 {
                is_body = at > 0 && tokens[at - 1].is(")");
            }
            depth += i32::from(token.is("{")) - i32::from(token.is("}"));
            if depth == 0 && (token.is(";") || token.is("}") && is_body) {
                items.push(Self::new(&tokens[std::mem::replace(&mut start, at + 1)..=at]));
            }
        }
        let stand_ins = crate::files::built_in("desktop.glsl");
        items.retain(|item| listing.sources.get(&item.all[0].site.file).is_none_or(|file| file.path != stand_ins));
        items.retain(|item| !matches!(item.rest[..], [_] | [_, _]) || !item.layout.is_empty() && !item.has("uniform"));
        items
    }

    fn new(all: &'a [Token]) -> Self {
        let words = all.iter().take_while(|token| token.is_word()).count();
        let start = words.checked_sub(1).filter(|&last| all[last].is("layout"));
        let range = start.and_then(|start| Some(start..all.iter().position(|token| token.is(")"))? + 1));
        let range = range.unwrap_or(0..0);
        Self { all, rest: [&all[..range.start], &all[range.end..]].concat(), layout: &all[range] }
    }

    fn words(&self) -> &[Token] {
        &self.rest[..self.rest.iter().take_while(|token| token.is_word()).count()]
    }

    fn has(&self, qualifier: &str) -> bool {
        self.words().iter().any(|word| word.is(qualifier))
    }

    /// Whether it is an output, if it is an input or an output.
    fn direction(&self, stage: ShaderStage) -> Option<bool> {
        let output = self.has("out") || self.has("varying") && stage == ShaderStage::Vertex;
        (output || ["in", "attribute", "varying"].iter().any(|word| self.has(word))).then_some(output)
    }

    /// Its type and its names, unless it is a block.
    fn variables(&self) -> Option<(&'static str, Vec<&'static str>)> {
        let [.., ty, first] = self.words() else { return None };
        let others = self.rest.windows(2).filter(|pair| pair[0].is(",")).map(|pair| pair[1].str());
        (!self.rest.iter().any(|token| token.is("{")))
            .then(|| (ty.str(), [first.str()].into_iter().chain(others).collect()))
    }

    fn location(&self) -> Option<i64> {
        self.layout.windows(3).find(|three| three[0].is("location"))?[2].str().parse().ok()
    }
}

/// The text of a stage.
pub struct Source {
    pub text: String,
    /// The first token of each line that has any.
    pub lines: Vec<Option<Token>>,
    version: Version,
}

impl Source {
    pub fn new(program: &Translated, listing: &Listing, version: Version, wobbled: bool) -> Self {
        let (stage, items) = (listing.stage, Item::all(listing));
        let mentions = |word: &str| listing.tokens.iter().any(|token| token.is(word));
        let mut source = Self { text: String::new(), lines: Vec::new(), version };
        source.write(&version.header());
        source.write(&format!("uniform vec4 {SHIFT};"));
        source.write(if wobbled { INEXACT } else { "" });

        // Varyings meet by name, unless one of them can only meet by its location.
        let declared = |stage, output| {
            let items = program.listing(stage).map(Item::all).unwrap_or_default();
            let ends = items.iter().filter(|item| item.direction(stage) == Some(output));
            let ends = ends.filter_map(|item| Some((item.variables()?.1, item.location())));
            ends.flat_map(|(names, at)| names.into_iter().map(move |name| (name, at))).collect::<Vec<_>>()
        };
        let (outputs, mut unmet) = (declared(ShaderStage::Vertex, true), declared(ShaderStage::Fragment, false));
        unmet.retain(|(name, _)| outputs.iter().all(|(output, _)| output != name));
        let by_location = unmet.iter().any(|(_, at)| at.is_some() && outputs.iter().any(|(_, other)| other == at));

        let (mut before, mut after, mut has_color) = (String::new(), String::new(), false);
        let mut zeros = Zeros::default();
        for item in &items {
            let (direction, variables) = (item.direction(stage), item.variables());
            let is_unmet = |name: &&str| !by_location && unmet.iter().any(|(other, _)| other == name);
            match (stage, direction, variables) {
                (ShaderStage::Vertex, Some(false), Some((ty, names))) => {
                    for name in names {
                        let given = program.dialect.and_then(|it| (it.attribute)(name, ty, item.location()));
                        let value = given.unwrap_or(if ty.starts_with("mat") { "1.0" } else { "0.0" });
                        source.write(&format!("{ty} {name};"));
                        before += &format!("{name} = {ty}({});\n", value.replace("gl_VertexIndex", "gl_VertexID"));
                    }
                }
                // OpenGL leaves these undefined: an input that nothing writes, and alpha that no output has.
                (ShaderStage::Fragment, Some(false), Some((ty, names))) if names.iter().any(is_unmet) => {
                    for name in names {
                        let storage = if is_unmet(&name) { "" } else { version.storage(stage, false) };
                        source.write(&format!("{storage} {ty} {name};"));
                        before.extend(is_unmet(&name).then(|| format!("{name} = {ty}(0);\n")));
                    }
                }
                (ShaderStage::Fragment, Some(true), Some((ty @ ("float" | "vec2" | "vec3"), names)))
                    if !has_color && item.location().is_none_or(|at| at == 0) =>
                {
                    source.write(&format!("{ty} {};\nlayout(location = 0) out vec4 sl_target;", names.join(", ")));
                    let zeros =
                        ["0.0, "; 2][..ty.strip_prefix("vec").map_or(2, |size| usize::from(size == "2"))].concat();
                    after += &format!("sl_target = vec4({}, {zeros}1.0);\n", names[0]);
                }
                (_, Some(output), _) => {
                    let is_placed = stage == ShaderStage::Fragment
                        && (output || item.words().iter().any(|word| word.is("gl_FragCoord")));
                    source.copy(if by_location || is_placed { item.layout } else { &[] });
                    let is_storage = |token: &Token| matches!(token.str(), "in" | "out" | "varying");
                    let storage = version.storage(stage, output).into();
                    let respell =
                        |token: &Token| Token { text: if is_storage(token) { storage } else { token.text }, ..*token };
                    source.copy(&item.rest.iter().map(respell).collect::<Vec<_>>());
                }
                // The driver chooses the places of uniforms, and is asked for them.
                _ if item.has("uniform") => source.copy(&item.rest),
                _ if item.rest.get(item.words().len()).is_some_and(|next| next.is("(")) => {
                    let function = zeros.function(item.all);
                    source.copy(&if wobbled { perturbation::function(&function) } else { function })
                }
                _ => {
                    source.copy(item.all);
                    source.copy(&token::generated(&zeros.structure(item.all), item.all[0].site));
                }
            }
            before.extend((direction != Some(false)).then(|| zeros.clearing(&item.rest, "")));
            has_color |= direction == Some(true);
        }
        if stage == ShaderStage::Vertex {
            let attributes = MESH.map(|(ty, name)| format!("{} {ty} {name};\n", version.storage(stage, false)));
            source.write(&attributes.concat());
            source.write(if mentions("sl_world") { "" } else { "uniform mat4 sl_world;" });
            after += &format!("gl_PointSize = 1.0;\ngl_Position.xy += {SHIFT}.xy * gl_Position.w;\n");
            if program.dialect.is_some_and(|dialect| !dialect.signed_depth) {
                after += "gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;\n";
            }
        } else if version.0 != 100 && (mentions("gl_FragColor") || mentions("gl_FragData")) {
            let header = version.header().len() + 1;
            source.text.insert_str(header, "layout(location = 0) out vec4 sl_frag_data[4]; ");
        }
        for (name, element) in [("gl_Position", ""), ("gl_FragColor", ""), ("gl_FragData", "[0]")] {
            before.extend(mentions(name).then(|| format!("{}{element} = vec4(0.0);\n", version.spelling(name))));
        }
        source.write(&format!("void main() {{\n{before}sl_main();\n{after}}}"));
        source
    }

    fn write(&mut self, text: &str) {
        for line in text.lines() {
            self.text.extend([line, "\n"]);
            self.lines.push(None);
        }
    }

    fn copy(&mut self, tokens: &[Token]) {
        for line in tokens.chunk_by(|_, next| next.gap < Gap::Continued) {
            self.text.extend(line.iter().flat_map(|token| [self.version.spelling(token.str()), " "]));
            self.text.push('\n');
            self.lines.push(Some(line[0]));
        }
    }
}
