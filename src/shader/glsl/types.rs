//! GLSL's types, and their std140 layout.

use std::fmt;
use std::rc::Rc;

use wgpu_types::TextureViewDimension as Dimension;

/// In the order of implicit conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Structure {
    /// Unique in the output.
    pub name: String,
    pub members: Vec<(&'static str, Ty)>,
    /// In std140.
    size: usize,
    bulk: usize,
}

impl Structure {
    pub fn new(name: String, members: Vec<(&'static str, Ty)>) -> Self {
        let end = members
            .iter()
            .map(|(_, ty)| ty.layout())
            .fold(0_usize, |end, (alignment, size)| end.next_multiple_of(alignment) + size);
        let bulk = members.iter().map(|(_, ty)| ty.bulk()).sum::<usize>().max(end).max(16);
        Self { name, members, size: end.next_multiple_of(16), bulk }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ty {
    Void,
    /// A scalar has one component.
    Vector(Base, usize),
    /// Columns and rows.
    Matrix(usize, usize),
    /// A length of 0 is one that only a buffer knows.
    Array(Rc<Ty>, usize),
    Struct(Rc<Structure>),
    Sampler {
        dimension: Dimension,
        texel: Base,
        shadow: bool,
    },
}

impl Ty {
    pub const BOOL: Self = Self::Vector(Base::Bool, 1);
    pub const INT: Self = Self::Vector(Base::Int, 1);
    pub const UINT: Self = Self::Vector(Base::Uint, 1);
    pub const FLOAT: Self = Self::Vector(Base::Float, 1);
    pub const VEC4: Self = Self::Vector(Base::Float, 4);

    /// The built-in type called `name`. Doubles become floats.
    pub fn named(name: &str) -> Option<Self> {
        let size = |digit: &str| digit.parse().ok().filter(|size| (2..=4).contains(size));
        let base = |prefix| match prefix {
            "" | "d" => Some(Base::Float),
            "i" | "i32" => Some(Base::Int),
            "u" | "u32" => Some(Base::Uint),
            "b" => Some(Base::Bool),
            _ => None,
        };
        let kind = name.trim_start_matches(['d', 'i', 'u', 'b', '3', '2']);
        let prefix = &name[..name.len() - kind.len()];
        match name {
            "void" => Some(Self::Void),
            "bool" => Some(Self::BOOL),
            "int" => Some(Self::INT),
            "uint" => Some(Self::UINT),
            "float" | "double" => Some(Self::FLOAT),
            _ if let Some(count) = kind.strip_prefix("vec") => Some(Self::Vector(base(prefix)?, size(count)?)),
            _ if let ("" | "d", Some(shape)) = (prefix, kind.strip_prefix("mat")) => {
                let (columns, rows) = shape.split_once('x').unwrap_or((shape, shape));
                Some(Self::Matrix(size(columns)?, size(rows)?))
            }
            _ => {
                let shape = kind.strip_prefix("sampler")?;
                let dimension = match shape.trim_end_matches("Shadow") {
                    "2D" | "ExternalOES" => Dimension::D2,
                    "2DArray" => Dimension::D2Array,
                    "Cube" => Dimension::Cube,
                    "3D" => Dimension::D3,
                    _ => return None,
                };
                Some(Self::Sampler { dimension, texel: base(prefix)?, shadow: shape.ends_with("Shadow") })
            }
        }
    }

    /// The scalar type and the number of components of a scalar, vector or matrix.
    pub fn components(&self) -> Option<(Base, usize)> {
        match *self {
            Self::Vector(base, size) => Some((base, size)),
            Self::Matrix(columns, rows) => Some((Base::Float, columns * rows)),
            _ => None,
        }
    }

    /// Whether it holds nothing but samplers.
    pub fn is_opaque(&self) -> bool {
        match self {
            Self::Array(element, _) => element.is_opaque(),
            Self::Struct(structure) => structure.members.iter().all(|(_, ty)| ty.is_opaque()),
            ty => matches!(ty, Self::Sampler { .. }),
        }
    }

    /// The alignment and the size in a std140 block.
    pub fn layout(&self) -> (usize, usize) {
        match self {
            Self::Vector(_, size) => (4 * size.next_power_of_two(), 4 * size),
            Self::Matrix(columns, _) => (16, 16 * columns),
            Self::Array(element, count) => (16, element.layout().1.next_multiple_of(16).saturating_mul(*count)),
            Self::Struct(structure) => (16, structure.size),
            Self::Void | Self::Sampler { .. } => (4, 0),
        }
    }

    /// The bytes that count towards a limit. Here even a sampler or an empty structure has some.
    pub fn bulk(&self) -> usize {
        match self {
            Self::Array(element, count) => element.bulk().max(16).saturating_mul(*count.max(&1)),
            Self::Struct(structure) => structure.bulk,
            _ => self.layout().1.max(4),
        }
    }

    /// Its [`Self::parts`], each with its std140 offset when it starts at `start`.
    pub fn placed_parts(&self, start: usize) -> Vec<(String, Self, usize)> {
        let mut end = start;
        let place = |(selector, ty): (String, Self)| {
            let (alignment, size) = ty.layout();
            let offset = end.next_multiple_of(if matches!(self, Self::Struct(_)) { alignment } else { 16 });
            end = offset + size;
            (selector, ty, offset)
        };
        self.parts().into_iter().map(place).collect()
    }

    /// Every scalar or vector in it, with how it is selected and its offset.
    pub fn leaves(&self, start: usize) -> Vec<(String, Self, usize)> {
        if matches!(self, Self::Vector(..)) {
            return vec![(String::new(), self.clone(), start)];
        }
        let within = |(outer, ty, offset): (String, Self, usize)| {
            ty.leaves(offset).into_iter().map(move |(inner, ty, offset)| (format!("{outer}{inner}"), ty, offset))
        };
        self.placed_parts(start).into_iter().flat_map(within).collect()
    }

    /// Whether a value converts to `wanted` by itself, as desktop GLSL allows.
    pub fn converts_to(&self, wanted: &Self) -> bool {
        self == wanted
            || matches!((self, wanted), (Self::Vector(from, size), Self::Vector(to, same)) if size == same && *from != Base::Bool && from < to)
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let prefix = |base: &Base| ["b", "i", "u", ""][*base as usize];
        match self {
            Self::Void => f.write_str("void"),
            Self::Vector(base, 1) => f.write_str(["bool", "int", "uint", "float"][*base as usize]),
            Self::Vector(base, size) => write!(f, "{}vec{size}", prefix(base)),
            Self::Matrix(columns, rows) if columns == rows => write!(f, "mat{columns}"),
            Self::Matrix(columns, rows) => write!(f, "mat{columns}x{rows}"),
            // naga reads the innermost size first, which is the reverse of GLSL's order.
            Self::Array(element, 0) => write!(f, "{element}[]"),
            Self::Array(element, count) => write!(f, "{element}[{count}]"),
            Self::Struct(structure) => f.write_str(&structure.name),
            Self::Sampler { dimension, texel, shadow } => {
                write!(f, "{}sampler{}{}", prefix(texel), shape(*dimension), if *shadow { "Shadow" } else { "" })
            }
        }
    }
}

/// How GLSL's type names spell a dimension.
pub fn shape(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::D1 | Dimension::D2 => "2D",
        Dimension::D2Array => "2DArray",
        Dimension::Cube | Dimension::CubeArray => "Cube",
        Dimension::D3 => "3D",
    }
}
