//! One value, and where a shader worked it out.

use std::fmt;
use std::sync::Arc;

use naga::ScalarKind;
use serde_json::{Value as Json, json};

use crate::shader::SourceFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// What the stage is given at a location.
    Input,
    /// A variable or a constant.
    Variable,
    /// What a call gives a parameter.
    Argument,
    Return,
    /// The test of an `if` or a loop, or the selector of a `switch`.
    Condition,
    Discard,
    /// What is given to an operation that can magnify rounding, such as `fract` or a comparison.
    Operand,
    /// The result of an operation that is not defined for all numbers.
    Partial,
    /// What is divided by.
    Divisor,
    /// What is given to an operation that needs a positive number, or to `pow` ahead of its [`Self::Exponent`].
    Base,
    Exponent,
}

impl Kind {
    /// Whether such a step has a name of the author's.
    pub fn is_named(self) -> bool {
        matches!(self, Self::Input | Self::Variable | Self::Argument)
    }

    /// Whether it is the value of a statement, and not of an operation within one.
    pub(super) fn is_stated(self) -> bool {
        self.is_named() || matches!(self, Self::Return | Self::Condition)
    }
}

#[derive(Clone, Debug)]
pub struct Line {
    pub file: Arc<SourceFile>,
    /// A byte of the line. Bytecode has none.
    pub offset: Option<usize>,
    /// From 1.
    pub number: Option<usize>,
}

impl Line {
    pub fn at(file: &Arc<SourceFile>, offset: Option<usize>) -> Self {
        let before = offset.and_then(|offset| file.text.get(..offset));
        let number = before.map(|before| 1 + before.matches('\n').count());
        Self { file: Arc::clone(file), offset: before.map(str::len), number }
    }

    pub fn text(&self) -> Option<&str> {
        let start = self.file.text[..self.offset?].rfind('\n').map_or(0, |end| end + 1);
        self.file.text[start..].lines().next()
    }
}

/// A place in a shader that gives a value each time that it runs.
#[derive(Clone, Debug)]
pub struct Site {
    pub name: String,
    /// Its name without what translations add to names: capitals, underscores and numbered suffixes.
    pub key: String,
    pub kind: Kind,
    /// Absent if Slicelight wrote the code or made up the name.
    pub line: Option<Line>,
}

/// A scalar, a vector, or the columns of a matrix one after another.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub scalar: ScalarKind,
    pub numbers: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub site: Arc<Site>,
    pub value: Value,
}

impl Value {
    fn spell(&self, number: f64) -> String {
        match self.scalar {
            ScalarKind::Bool => (number != 0.0).to_string(),
            ScalarKind::Float => format!("{:?}", number as f32),
            _ => number.to_string(),
        }
    }

    /// A number or a list of them. JSON has no numbers for `NaN` and `inf`, so those are strings.
    pub fn describe(&self) -> Json {
        let one = |&number: &f64| {
            let text = self.spell(number);
            serde_json::from_str(&text).unwrap_or(Json::String(text))
        };
        match &self.numbers[..] {
            [only] => one(only),
            all => all.iter().map(one).collect(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let spell = |&number: &f64| match f.precision() {
            Some(digits) if self.scalar == ScalarKind::Float => format!("{number:.digits$}"),
            _ => self.spell(number),
        };
        let all: Vec<_> = self.numbers.iter().map(spell).collect();
        if let [only] = &all[..] { f.write_str(only) } else { write!(f, "({})", all.join(", ")) }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.file.path.display())?;
        self.number.map_or(Ok(()), |number| write!(f, ":{number}"))
    }
}

impl Site {
    /// Its `file`, `line` and `name`.
    pub fn describe(&self) -> Json {
        let file = self.line.as_ref().map(|line| line.file.path.display().to_string());
        json!({"file": file, "line": self.line.as_ref().and_then(|line| line.number), "name": self.name})
    }
}
