//! HLSL's types, as source, constant tables and compiled effects all describe them.

use std::fmt;
use std::sync::Arc;

/// In order of promotion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Base {
    Bool,
    Int,
    Uint,
    Half,
    Float,
    Double,
}

impl Base {
    pub const ALL: [Self; 6] = [Self::Bool, Self::Int, Self::Uint, Self::Half, Self::Float, Self::Double];

    pub fn name(self) -> &'static str {
        ["bool", "int", "uint", "half", "float", "double"][self as usize]
    }

    pub fn is_float(self) -> bool {
        self >= Self::Half
    }

    pub fn is_whole(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector(usize),
    /// Rows and columns.
    Matrix(usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub base: Base,
    pub shape: Shape,
}

impl Numeric {
    /// A scalar, if `size` is 1.
    pub fn vector(base: Base, size: usize) -> Self {
        Self { base, shape: if size == 1 { Shape::Scalar } else { Shape::Vector(size) } }
    }

    /// Rows and columns.
    pub fn size(self) -> (usize, usize) {
        match self.shape {
            Shape::Scalar => (1, 1),
            Shape::Vector(size) => (1, size),
            Shape::Matrix(rows, columns) => (rows, columns),
        }
    }

    pub fn count(self) -> usize {
        self.size().0 * self.size().1
    }

    pub fn of(self, base: Base) -> Self {
        Self { base, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
}

impl Dimension {
    pub const ALL: [Self; 4] = [Self::D1, Self::D2, Self::D3, Self::Cube];

    pub fn suffix(self) -> &'static str {
        ["1D", "2D", "3D", "CUBE"][self as usize]
    }

    pub fn coordinates(self) -> usize {
        [1, 2, 3, 3][self as usize]
    }

    /// The sampler type in a `dcl` token.
    pub fn from_token(token: u32) -> Self {
        [Self::D2, Self::D2, Self::D2, Self::Cube, Self::D3][(token as usize >> 27 & 15).min(4)]
    }

    pub fn token(self) -> u32 {
        [2, 2, 4, 3][self as usize] << 27
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub semantic: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Struct {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub enum Type {
    Void,
    /// The flag is whether a matrix is packed row-major.
    Numeric(Numeric, bool),
    Array(Arc<Type>, usize),
    Struct(Arc<Struct>),
    Sampler(Option<Dimension>),
    Texture(Option<Dimension>),
    Text,
    /// A compiled shader of an effect; `true` for a pixel shader.
    Program(bool),
}

/// Packing does not change a type.
impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Numeric(a, _), Self::Numeric(b, _)) => a == b,
            (Self::Array(a, count), Self::Array(b, other_count)) => count == other_count && a == b,
            (Self::Struct(a), Self::Struct(b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::Sampler(a), Self::Sampler(b)) | (Self::Texture(a), Self::Texture(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl From<Numeric> for Type {
    fn from(numeric: Numeric) -> Self {
        Self::Numeric(numeric, false)
    }
}

impl Type {
    /// The most numbers in one variable.
    pub const MAX_COUNT: usize = 1 << 14;

    /// The number of elements that indexing selects from.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Array(_, count)
            | Self::Numeric(Numeric { shape: Shape::Vector(count) | Shape::Matrix(count, _), .. }, _) => Some(*count),
            Self::Numeric(..) => Some(1),
            _ => None,
        }
    }

    pub fn numeric(&self) -> Option<Numeric> {
        if let Self::Numeric(numeric, _) = self { Some(*numeric) } else { None }
    }

    /// The type inside any arrays.
    pub fn element(&self) -> &Self {
        if let Self::Array(inner, _) = self { inner.element() } else { self }
    }

    /// How many of [`Self::element`] it holds.
    pub fn elements(&self) -> usize {
        if let Self::Array(inner, count) = self { count.saturating_mul(inner.elements()) } else { 1 }
    }

    /// Whether it holds numbers and nothing else.
    pub fn is_data(&self) -> bool {
        match self.element() {
            Self::Struct(structure) => structure.fields.iter().all(|field| field.ty.is_data()),
            other => other.numeric().is_some(),
        }
    }

    /// How many numbers and objects it holds.
    pub fn count(&self) -> usize {
        self.elements().saturating_mul(match self.element() {
            Self::Numeric(numeric, _) => numeric.count(),
            Self::Struct(structure) => structure.fields.iter().map(|field| field.ty.count()).sum(),
            _ => 1,
        })
    }

    /// Its size for [`Self::MAX_COUNT`], in which even an empty structure counts as 1.
    pub fn bulk(&self) -> usize {
        self.elements().saturating_mul(match self.element() {
            Self::Struct(structure) => structure.fields.iter().map(|field| field.ty.bulk()).sum::<usize>().max(1),
            other => other.count(),
        })
    }

    /// Its scalars, vectors and matrices in order, each with its packing and with its path from `name`.
    pub fn leaves(&self, name: &str) -> Vec<(String, Numeric, bool)> {
        match self {
            Self::Numeric(numeric, by_rows) => vec![(name.into(), *numeric, *by_rows)],
            Self::Array(inner, count) => (0..*count).flat_map(|at| inner.leaves(&format!("{name}[{at}]"))).collect(),
            Self::Struct(structure) => {
                structure.fields.iter().flat_map(|field| field.ty.leaves(&format!("{name}.{}", field.name))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The register and lane of each component, in initializer order.
    pub fn packing(&self) -> Vec<(u32, u8)> {
        let (mut cells, mut next) = (Vec::new(), 0);
        for (_, numeric, by_rows) in self.leaves("") {
            let (rows, columns) = numeric.size();
            let by_columns = matches!(numeric.shape, Shape::Matrix(..)) && !by_rows;
            let place = |row, column| if by_columns { (column, row) } else { (row, column) };
            let places = (0..numeric.count()).map(|at| place(at / columns, at % columns));
            cells.extend(places.map(|(register, lane)| ((next + register) as u32, lane as u8)));
            next += place(rows, columns).0;
        }
        cells
    }

    pub fn registers(&self) -> u32 {
        match self {
            Self::Numeric(Numeric { shape: Shape::Matrix(_, columns), .. }, false) => *columns as u32,
            Self::Numeric(numeric, _) => numeric.size().0 as u32,
            Self::Array(inner, count) => *count as u32 * inner.registers(),
            Self::Struct(structure) => structure.fields.iter().map(|field| field.ty.registers()).sum(),
            _ => 0,
        }
    }

    /// As it is declared with `name`.
    pub fn declare(&self, name: &str) -> String {
        match self {
            Self::Array(inner, count) => inner.declare(&format!("{name}[{count}]")),
            Self::Numeric(Numeric { shape: Shape::Matrix(..), .. }, true) => format!("row_major {self} {name}"),
            Self::Struct(structure) if structure.name.is_empty() => {
                let fields: String =
                    structure.fields.iter().map(|field| field.ty.declare(&field.name) + "; ").collect();
                format!("struct {{ {fields}}} {name}")
            }
            _ => format!("{self} {name}"),
        }
    }

    /// The type of a class and a type number of D3DX, other than a structure.
    pub(super) fn from_codes(class: u32, code: u32, rows: usize, columns: usize) -> Option<Self> {
        let dimension = |first: u32| Dimension::ALL.get((code - first).wrapping_sub(1) as usize).copied();
        let base = match code {
            1 => Base::Bool,
            2 => Base::Int,
            3 => Base::Float,
            4 => return Some(Self::Text),
            5..=9 => return Some(Self::Texture(dimension(5))),
            10..=14 => return Some(Self::Sampler(dimension(10))),
            15 | 16 => return Some(Self::Program(code == 15)),
            _ => return None,
        };
        let shape = match (class, rows, columns) {
            (0, 1, 1) => Shape::Scalar,
            (1, 1, 1..=4) => Shape::Vector(columns),
            (2 | 3, 1..=4, 1..=4) => Shape::Matrix(rows, columns),
            _ => return None,
        };
        Some(Self::Numeric(Numeric { base, shape }, class == 2))
    }

    /// The class, type number, rows and columns of its element.
    pub(super) fn codes(&self) -> [usize; 4] {
        match self.element() {
            Self::Numeric(numeric, by_rows) => {
                let class = match numeric.shape {
                    Shape::Scalar => 0,
                    Shape::Vector(_) => 1,
                    Shape::Matrix(..) => 3 - usize::from(*by_rows),
                };
                [class, [1, 2, 2, 3, 3, 3][numeric.base as usize], numeric.size().0, numeric.size().1]
            }
            Self::Sampler(dimension) => [4, dimension.map_or(10, |dimension| 11 + dimension as usize), 1, 1],
            other => [5, 0, 1, other.count()],
        }
    }
}

impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.base.name())?;
        match self.shape {
            Shape::Scalar => Ok(()),
            Shape::Vector(size) => write!(f, "{size}"),
            Shape::Matrix(rows, columns) => write!(f, "{rows}x{columns}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Numeric(numeric, _) => numeric.fmt(f),
            Self::Array(..) => f.write_str(&self.declare("").replace(" [", "[")),
            Self::Struct(structure) => f.write_str(if structure.name.is_empty() { "struct" } else { &structure.name }),
            Self::Sampler(dimension) => write!(f, "sampler{}", dimension.map_or("", Dimension::suffix)),
            Self::Texture(dimension) => write!(f, "texture{}", dimension.map_or("", Dimension::suffix)),
            Self::Text => f.write_str("string"),
            Self::Program(pixel) => f.write_str(if *pixel { "pixelshader" } else { "vertexshader" }),
        }
    }
}
