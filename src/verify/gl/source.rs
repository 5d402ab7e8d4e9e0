//! An expanded stage as a driver takes it. Declarations are touched, and names that differ between versions of GLSL;
//! every expression stays as it was written.

use std::sync::Arc;

use naga::ShaderStage;

use super::perturbation::{self, SHIFT, STRIDE};
use super::version::Version;
use super::watch;
use super::zero::Zeros;
use crate::shader::attributes::COLUMN;
use crate::shader::glsl::{Listing, MESH};
use crate::shader::token::{self, Gap, Token};
use crate::shader::{Location, Translated};
use crate::verify::inputs::{Inputs, key, locations};
use crate::verify::output::Watched;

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

/// How a drawing changes a program.
#[derive(Clone, PartialEq)]
pub struct Changes {
    /// A perturbation's error in a sine, and whether it breaks ties.
    pub wobbled: Option<(f32, bool)>,
    pub inputs: Inputs,
    pub varyings: Vec<Option<Location>>,
    pub watched: Option<Arc<[Watched]>>,
}

/// The numbers in a scalar or a vector, or in a column of a matrix.
fn lanes(ty: &str) -> usize {
    ty.chars().last().and_then(|size| size.to_digit(10)).map_or(1, |size| size.clamp(1, 4) as usize)
}

fn columns(ty: &str) -> Option<usize> {
    ty.strip_prefix("mat")?.get(..1)?.parse().ok()
}

/// A varying that is passed on as a `vec4` of ours, to be written to a colour target.
pub struct Shown {
    pub target: u32,
    /// How it is interpolated.
    manner: &'static str,
    value: String,
}

/// Those of `wanted` that the vertex stage declares.
pub fn shown_varyings(program: &Translated, wanted: &[Option<Location>]) -> Vec<Shown> {
    let mut outputs = program.listing(ShaderStage::Vertex).map(Item::all).unwrap_or_default();
    outputs.retain(|item| item.direction(ShaderStage::Vertex) == Some(true));
    let shown = |(target, wanted): (u32, &Option<Location>)| {
        let Location { number, lanes, attributes, .. } = wanted.as_ref()?;
        let (name, part) = program.varyings.iter().find_map(|it| Some((&it.name, it.part_at(*number as usize)?)))?;
        let item = outputs.iter().find(|item| item.rest.iter().any(|token| token.is(name)))?;
        let instance = match &item.rest[..] {
            [.., brace, instance, _] if brace.is("}") && !instance.is(name) => format!("{}.", instance.str()),
            _ => String::new(),
        };
        let manners = [("flat", "flat"), ("linear", "noperspective")];
        let manner = manners.into_iter().find(|(wgsl, _)| attributes.contains(wgsl)).map_or("", |(_, glsl)| glsl);
        Some(Shown { target, manner, value: format!("vec4({instance}{part}{})", ", 0.0".repeat(4 - lanes)) })
    };
    (0..).zip(wanted).filter_map(shown).collect()
}

/// What a fragment stage writes to one colour target.
pub struct Color {
    pub target: u32,
    variable: &'static str,
    /// The variable, or an element of it.
    value: String,
}

/// The colours of a fragment stage, but for `gl_FragColor`. Outputs with no location are numbered in their order.
pub fn colors(listing: &Listing) -> Vec<Color> {
    let (mut colors, mut next) = (Vec::new(), 0);
    if listing.stage != ShaderStage::Fragment {
        return colors;
    }
    // What follows each mention of an array: its length or an index, if that is a number.
    let numbers = |tokens: &[Token], name: &str| -> Vec<Option<u32>> {
        let subscripts = tokens.windows(3).filter(|three| three[0].is(name) && three[1].is("["));
        subscripts.map(|three| three[2].str().parse().ok()).collect()
    };
    for item in Item::all(listing).iter().filter(|item| item.direction(listing.stage) == Some(true)) {
        next = item.location().map_or(next, |location| location as u32);
        for variable in item.variables().into_iter().flat_map(|(_, names)| names) {
            let values = match numbers(&item.rest, variable)[..] {
                [length] => (0..length.unwrap_or(1).min(8)).map(|at| format!("{variable}[{at}]")).collect(),
                _ => vec![variable.to_owned()],
            };
            let is_used = listing.tokens.iter().filter(|token| token.is(variable)).count() > 1;
            for value in values {
                if is_used && colors.iter().all(|color| color.target != next) {
                    colors.push(Color { target: next, variable, value });
                }
                next += 1;
            }
        }
    }
    let indices = numbers(&listing.tokens, "gl_FragData");
    for target in (0..4).filter(|&target| indices.iter().any(|index| index.is_none_or(|index| index == target))) {
        colors.push(Color { target, variable: "gl_FragData", value: format!("gl_FragData[{target}]") });
    }
    colors
}

/// The text of a stage.
pub struct Source {
    pub text: String,
    /// The first token of each line that has any.
    pub lines: Vec<Option<Token>>,
    version: Version,
}

impl Source {
    /// A fragment stage that writes varyings to the colour targets.
    fn showing(program: &Translated, shown: &[Option<Location>], version: Version) -> Self {
        let (mut source, mut body) = (Self { text: String::new(), lines: Vec::new(), version }, String::new());
        source.write(&version.header());
        for Shown { target, manner, .. } in shown_varyings(program, shown) {
            source.write(&format!("{manner} {} vec4 sl_shown{target};", version.storage(ShaderStage::Fragment, false)));
            if version.0 == 100 {
                body += &format!("gl_FragData[{target}] = sl_shown{target};\n");
            } else {
                source.write(&format!("layout(location = {target}) out vec4 sl_target{target};"));
                body += &format!("sl_target{target} = sl_shown{target};\n");
            }
        }
        source.write(&format!("void main() {{\n{body}}}"));
        source
    }

    pub fn new(program: &Translated, listing: &Listing, version: Version, changes: &Changes) -> Self {
        let Changes { wobbled, ref inputs, ref varyings, ref watched } = *changes;
        let watched = watched.as_deref().filter(|_| listing.stage == ShaderStage::Fragment);
        if listing.stage == ShaderStage::Fragment && !varyings.is_empty() {
            return Self::showing(program, varyings, version);
        }
        let (stage, items) = (listing.stage, Item::all(listing));
        let mentions = |word: &str| listing.tokens.iter().any(|token| token.is(word));
        let mut source = Self { text: String::new(), lines: Vec::new(), version };
        source.write(&version.header());
        source.write(&format!("uniform vec4 {SHIFT};\nuniform float {STRIDE};"));
        source.write(&wobbled.map(perturbation::inexact).unwrap_or_default());
        source.write(&watched.map(|_| watch::declarations()).unwrap_or_default());

        // Varyings meet by name, unless one of them can only meet by its location.
        let declared = |stage, output| {
            let items = program.listing(stage).map(Item::all).unwrap_or_default();
            let ends = items.iter().filter(|item| item.direction(stage) == Some(output));
            let ends = ends.filter_map(|item| Some((item.variables()?.1, item.location())));
            ends.flat_map(|(names, at)| names.into_iter().map(move |name| (name, at))).collect::<Vec<_>>()
        };
        let (outputs, mut unmet) = (declared(ShaderStage::Vertex, true), declared(ShaderStage::Fragment, false));
        unmet.retain(|(name, _)| outputs.iter().all(|(output, _)| output != name));
        let (offset, unmet): (Vec<_>, Vec<_>) =
            unmet.into_iter().partition(|(name, _)| inputs.varyings.contains_key(&key(name)));
        let by_location = varyings.is_empty()
            && unmet.iter().any(|(_, at)| at.is_some() && outputs.iter().any(|(_, other)| other == at));

        let (mut before, mut after, colors) = (String::new(), String::new(), colors(listing));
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
                        let value = value.replace("gl_VertexIndex", "gl_VertexID");
                        before += &format!("{name} = {ty}({value});\n");
                        if let Some(variation) = inputs.attributes.get(&key(name)) {
                            before += &format!("{name} = {ty}({});\n", variation.code(&value, "sl_position"));
                        }
                        for column in 0..columns(ty).unwrap_or(0) {
                            if let Some(variation) = inputs.attributes.get(&key(&format!("{name}{COLUMN}{column}"))) {
                                let offset = variation.code("0.0", "sl_position");
                                before += &format!("{name}[{column}] += vec{}({offset});\n", lanes(ty));
                            }
                        }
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
                (ShaderStage::Fragment, Some(true), Some((ty, names))) => {
                    source.copy(&item.rest[item.words().len() - 2..]);
                    let padding = [", 0.0", ", 0.0", ", 1.0"][lanes(ty) - 1..].concat();
                    for Color { target, value, .. } in colors.iter().filter(|color| names.contains(&color.variable)) {
                        source.write(&format!("layout(location = {target}) out vec4 sl_target{target};"));
                        after += &format!("sl_target{target} = vec4({value}{padding});\n");
                    }
                    before += &zeros.clearing(&item.rest[item.words().len() - 2..], "");
                    continue;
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
                    let noting = watched.map(|watched| watch::function(item.all, listing, watched));
                    let function = zeros.function(noting.as_deref().unwrap_or(item.all));
                    let function = if wobbled.is_some() { perturbation::function(&function) } else { function };
                    source.copy(&perturbation::placed(&function))
                }
                _ => {
                    source.copy(&perturbation::placed(item.all));
                    source.copy(&token::generated(&zeros.structure(item.all), item.all[0].site));
                }
            }
            before.extend((direction != Some(false)).then(|| zeros.clearing(&item.rest, "")));
        }
        if stage == ShaderStage::Vertex {
            let attributes = MESH.map(|(ty, name)| format!("{} {ty} {name};\n", version.storage(stage, false)));
            source.write(&attributes.concat());
            source.write(if mentions("sl_world") { "" } else { "uniform mat4 sl_world;" });
            for varying in &program.varyings {
                let (name, ty) = (&varying.name, &varying.ty);
                let Some(variation) = inputs.varyings.get(&key(name)) else { continue };
                if offset.iter().any(|(unmet, _)| unmet == name) {
                    let is_it = |input: &Location| key(&input.name) == key(name) && input.attributes.contains("flat");
                    let manner = if locations(&program.stages.fragment, false).iter().any(is_it) { "flat" } else { "" };
                    source.write(&format!("{manner} {} {ty} {name};", version.storage(stage, true)));
                    after += &format!("{name} = {ty}(0);\n");
                }
                after += &format!("{name} += {ty}({});\n", variation.code("0.0", "gl_Position"));
            }
            for Shown { target, manner, value } in shown_varyings(program, varyings) {
                source.write(&format!("{manner} {} vec4 sl_shown{target};", version.storage(stage, true)));
                after += &format!("sl_shown{target} = {value};\n");
            }
            after += &format!("gl_PointSize = 1.0;\ngl_Position.xy += {SHIFT}.xy * gl_Position.w;\n");
            if program.dialect.is_some_and(|dialect| !dialect.signed_depth) && !program.stages.preview.signed_depth {
                after += "gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;\n";
            }
        } else if version.0 != 100 && (mentions("gl_FragColor") || mentions("gl_FragData")) {
            let header = version.header().len() + 1;
            source.text.insert_str(header, "layout(location = 0) out vec4 sl_frag_data[4]; ");
        }
        for name in ["gl_Position", "gl_FragColor"] {
            before.extend(mentions(name).then(|| format!("{} = vec4(0.0);\n", version.spelling(name))));
        }
        for color in colors.iter().filter(|color| color.variable == "gl_FragData") {
            before += &format!("{}[{}] = vec4(0.0);\n", version.spelling(color.variable), color.target);
        }
        if let Some(watched) = watched {
            let first = match colors.iter().find(|color| color.target == 0) {
                None => version.spelling("gl_FragColor").into(),
                Some(color) if color.variable == "gl_FragData" => format!("{}[0]", version.spelling(color.variable)),
                Some(_) => "sl_target0".to_owned(),
            };
            before += &watch::inputs(watched);
            after += &format!("{first} = {};\n", watch::SEEN);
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
