//! An effect, whether it came from source or from a compiled file.

use super::Type;

/// `P` is a program, and `E` an expression that depends on the effect's variables.
#[derive(Clone, Debug)]
pub struct Effect<P, E> {
    pub variables: Vec<Variable<E>>,
    pub techniques: Vec<Technique<E>>,
    pub programs: Vec<P>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Annotation {
    Text(String),
    Numbers(Vec<f32>),
}

#[derive(Clone, Debug)]
pub struct Variable<E> {
    pub name: String,
    pub semantic: String,
    pub ty: Type,
    /// Its components in initializer order; empty if it has no initializer.
    pub default: Vec<f32>,
    pub annotations: Vec<(String, Annotation)>,
    /// For each sampler, its states.
    pub states: Vec<Vec<State<E>>>,
    /// For each shader, which of the effect's programs it is.
    pub programs: Vec<Option<usize>>,
}

impl<E> Variable<E> {
    pub fn new(name: &str, ty: Type) -> Self {
        let (name, semantic) = (name.into(), String::new());
        Self { name, semantic, ty, default: vec![], annotations: vec![], states: vec![], programs: vec![] }
    }

    /// The first annotation with one of `names`, in any letter case.
    pub fn annotation(&self, names: &[&str]) -> Option<&Annotation> {
        let found =
            self.annotations.iter().find(|(name, _)| names.iter().any(|known| known.eq_ignore_ascii_case(name)));
        found.map(|(_, value)| value)
    }
}

#[derive(Clone, Debug)]
pub struct Technique<E> {
    pub name: String,
    pub passes: Vec<Pass<E>>,
}

#[derive(Clone, Debug)]
pub struct Pass<E> {
    pub name: String,
    pub states: Vec<State<E>>,
}

#[derive(Clone, Debug)]
pub struct State<E> {
    /// As it is written; letter case does not count.
    pub name: String,
    pub index: usize,
    pub value: StateValue<E>,
}

#[derive(Clone, Debug)]
pub enum StateValue<E> {
    /// `NULL`.
    None,
    Numbers(Vec<f32>),
    /// A whole number, which may be a colour or a mask with more bits than a float holds.
    Bits(u32),
    /// A variable, or one of the state's keywords, such as `Linear`.
    Word(String),
    Program(usize),
    Computed(E),
    /// The element of an array of shaders that an expression picks.
    Element(String, E),
}

impl<P, E> Effect<P, E> {
    pub fn variable(&self, name: &str) -> Option<&Variable<E>> {
        self.variables.iter().find(|variable| variable.name == name)
    }
}

impl<E> State<E> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}
