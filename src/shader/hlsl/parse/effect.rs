//! What effects add: techniques, states and annotations.

use super::{Parsed, Parser};
use crate::shader::d3d9::bytecode::{Pass, State, StateValue, Technique};
use crate::shader::hlsl::ast::{Entry, Expr, ExprKind, Unit, Var};

/// The most `compile`s in a file.
const MAX_PROGRAMS: usize = 4096;

impl Parser {
    /// Reads a technique, or skips what only Direct3D 10 uses. Returns whether it found either.
    pub(super) fn effect_item(&mut self) -> Parsed<bool> {
        match self.peek(0).str().to_ascii_lowercase().as_str() {
            "technique" => {
                let (name, mut passes) = (self.heading()?, Vec::new());
                self.expect("{")?;
                while !self.eat("}") {
                    if self.peek(0).str().eq_ignore_ascii_case("pass") {
                        passes.push(Pass { name: self.heading()?, states: self.states()? });
                    } else if !self.eat(";") {
                        return Err(self.unexpected("`pass` or `}`"));
                    }
                }
                self.unit.techniques.push(Technique { name, passes });
            }
            "stateblock" => {
                self.heading()?;
                self.expect("=")?;
                self.take();
                self.skip("{", "}")?;
            }
            "technique10" | "technique11" | "fxgroup" | "blendstate" | "depthstencilstate" | "rasterizerstate" => {
                self.heading()?;
                self.skip("{", "}")?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A keyword, perhaps a name, and perhaps annotations.
    fn heading(&mut self) -> Parsed<String> {
        self.take();
        let name = if self.peek(0).is_word() { self.take().str() } else { "" };
        self.annotations().map(|_| name.into())
    }

    pub(super) fn annotations(&mut self) -> Parsed<Vec<Var>> {
        let mut annotations = Vec::new();
        if self.eat("<") {
            while !self.peek(0).str().starts_with('>') {
                annotations.extend(self.nested(Self::declaration)?);
            }
            // `>=` is the end, and then an initializer.
            if self.peek(0).is(">=") {
                self.unit.tokens[self.next].text = "=".into();
            } else {
                self.expect(">")?;
            }
        }
        Ok(annotations)
    }

    /// `sampler_state { ... }`, or `compile profile entry(...)`.
    pub(super) fn effect_value(&mut self) -> Parsed<ExprKind> {
        let keyword = self.take();
        if keyword.is("sampler_state") {
            return self.states().map(ExprKind::States);
        }
        if keyword.is("asm") {
            return Err(keyword
                .fault("an `asm` block cannot be assembled")
                .help("open the compiled effect instead".to_owned()));
        }
        if self.unit.entries.len() == MAX_PROGRAMS {
            return Err(keyword.over_limit(format!("the file compiles more than the limit of {MAX_PROGRAMS} programs")));
        }
        let (token, name) = (self.peek(0), self.word("a profile")?);
        let profile = name
            .parse()
            .map_err(|error: crate::diag::Diagnostic| token.fault(error.message).help(error.help).code("X3506"))?;
        let (at, name) = (self.next, self.word("a function's name")?.into());
        let entry = Entry { name, profile, arguments: self.arguments()?, at };
        self.unit.entries.push(entry);
        Ok(ExprKind::Compile(self.unit.entries.len() - 1))
    }

    /// The states of a `SamplerState`, or a list of such.
    pub(super) fn states_or_list(&mut self) -> Parsed<Expr> {
        let start = self.next;
        let kind = if self.peek(1).is("{") {
            self.take();
            ExprKind::List(self.nested(|parser| parser.list("}", Self::states_or_list))?)
        } else {
            ExprKind::States(self.states()?)
        };
        Ok(self.made(start, start, kind))
    }

    fn states(&mut self) -> Parsed<Vec<State<Expr>>> {
        let mut states = Vec::new();
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat(";") {
                continue;
            }
            let name = self.word("a state or `}`")?;
            let index = match self.sizes()?.first() {
                Some(Some(index)) => self.unit.integer(index).ok_or_else(|| {
                    self.unit.tokens[index.at].fault("a state's index must be a constant whole number").code("X3011")
                })? as usize,
                _ => 0,
            };
            self.expect("=")?;
            let is_bracketed = matches!(self.peek(0).str(), "<" | "(");
            let value = if self.eat("<") {
                self.sum().and_then(|inner| self.expect(">").map(|()| inner))?
            } else {
                self.initializer()?
            };
            self.expect(";")?;
            states.push(State { name: name.into(), index, value: state_value(&self.unit, name, value, is_bracketed) });
        }
        Ok(states)
    }
}

fn state_value(unit: &Unit, state: &str, value: Expr, is_bracketed: bool) -> StateValue<Expr> {
    /// One word or number, or several with `|` between them.
    fn words(value: &Expr) -> Option<String> {
        match &value.kind {
            ExprKind::Name(name) => Some((*name).into()),
            ExprKind::Number(number, base) if base.is_whole() => Some((*number as u32).to_string()),
            ExprKind::Binary("|", left, right) => Some(format!("{}|{}", words(left)?, words(right)?)),
            _ => None,
        }
    }
    let takes_object =
        ["VertexShader", "PixelShader", "Texture", "Sampler"].iter().any(|name| name.eq_ignore_ascii_case(state));
    // In brackets a constant's name means the constant, even if the state has such a word.
    let is_constant = matches!(value.kind, ExprKind::Name(name) if is_bracketed && !takes_object && unit.static_named(name).is_some());
    match (words(&value).filter(|_| !is_constant), &value.kind) {
        (Some(word), _) if word.eq_ignore_ascii_case("null") => StateValue::None,
        (Some(word), ExprKind::Name(_) | ExprKind::Binary(..)) => StateValue::Word(word),
        _ if let Some(bits) = unit.integer(&value) => StateValue::Bits(bits),
        (_, ExprKind::Compile(entry)) => StateValue::Program(*entry),
        (_, ExprKind::Index(array, index)) if takes_object && let ExprKind::Name(name) = array.kind => {
            StateValue::Element(name.into(), (**index).clone())
        }
        _ => StateValue::Computed(value),
    }
}
