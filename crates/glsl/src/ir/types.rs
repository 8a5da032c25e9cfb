//! The types of GLSL.

use std::fmt;
use std::sync::Arc;

use crate::front::token::TokenRange;
use crate::interface::{Interpolation, ValueType};

pub use crate::interface::ScalarType as Scalar;

impl Scalar {
    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Bool => "b",
            Self::Int => "i",
            Self::Uint => "u",
            Self::Float => "",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SamplerShape {
    Line,
    Plane,
    Volume,
    Cube,
}

/// A sampler type or an image type. The same rules say where either may be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub scalar: Scalar,
    pub shape: SamplerShape,
    pub is_array: bool,
    pub is_shadow: bool,
    pub is_image: bool,
}

impl Sampler {
    /// Vulkan's type `sampler`, which is a filter with no texture. GLSL has no shadow volumes, so nothing else has this value.
    pub const STATE: Self = Self { is_shadow: true, ..Self::of(SamplerShape::Volume) };

    pub const fn of(shape: SamplerShape) -> Self {
        Self { scalar: Scalar::Float, shape, is_array: false, is_shadow: false, is_image: false }
    }

    /// The number of coordinates that address one layer.
    pub fn axes(self) -> u8 {
        match self.shape {
            SamplerShape::Line => 1,
            SamplerShape::Plane => 2,
            SamplerShape::Volume | SamplerShape::Cube => 3,
        }
    }
}

#[derive(Debug)]
pub struct Field {
    pub name: Arc<str>,
    pub ty: Type,
    /// The interpolation qualifier on a member of an input or output block.
    pub interpolation: Option<Interpolation>,
    /// The position of the field's name.
    pub at: TokenRange,
}

#[derive(Debug)]
pub struct Struct {
    pub name: Arc<str>,
    pub fields: Vec<Field>,
    // These three are cached, since computing them for nested structs would take exponential time.
    components: usize,
    has_sampler: bool,
    depth: usize,
}

impl Struct {
    pub fn new(name: Arc<str>, fields: Vec<Field>) -> Self {
        let types = fields.iter().map(|field| &field.ty);
        let components = types.clone().fold(0, |sum: usize, ty| sum.saturating_add(ty.components()));
        let has_sampler = types.clone().any(Type::has_sampler);
        let depth = 1 + types.map(Type::depth).max().unwrap_or(0);
        Self { name, fields, components, has_sampler, depth }
    }
}

/// Two structs are one type only if they come from one declaration.
impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Struct {}

impl std::hash::Hash for Struct {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of an expression that already has an error. This type causes no further errors.
    Error,
    Void,
    /// A scalar is a vector of width 1.
    Vector(Scalar, u8),
    Matrix {
        columns: u8,
        rows: u8,
    },
    Sampler(Sampler),
    Struct(Arc<Struct>),
    /// An element type and a length. Length 0 means unsized: an initialiser, the indices in use, or the bound buffer
    /// decides.
    Array(Arc<Type>, u32),
}

impl Type {
    pub const BOOL: Self = Self::Vector(Scalar::Bool, 1);
    pub const INT: Self = Self::Vector(Scalar::Int, 1);
    pub const UINT: Self = Self::Vector(Scalar::Uint, 1);
    pub const FLOAT: Self = Self::Vector(Scalar::Float, 1);

    pub const fn vec(width: u8) -> Self {
        Self::Vector(Scalar::Float, width)
    }

    pub fn array(self, length: u32) -> Self {
        if self == Self::Error { self } else { Self::Array(Arc::new(self), length) }
    }

    /// The built-in type of this name. Doubles are 32 bits wide here, like every other precision.
    pub fn named(name: &str) -> Option<Self> {
        let (scalar, stem) = match name {
            "void" => return Some(Self::Void),
            "bool" => return Some(Self::BOOL),
            "int" => return Some(Self::INT),
            "uint" => return Some(Self::UINT),
            "float" | "double" => return Some(Self::FLOAT),
            _ => match name.split_at_checked(1)? {
                ("b", stem) => (Scalar::Bool, stem),
                ("i", stem) if !stem.starts_with("mage") => (Scalar::Int, stem),
                ("u", stem) => (Scalar::Uint, stem),
                ("d", stem) if !stem.starts_with('s') => (Scalar::Float, stem),
                _ => (Scalar::Float, name),
            },
        };
        let matrix = |columns: u8, rows: u8| Self::Matrix { columns: columns - b'0', rows: rows - b'0' };
        match (scalar, stem.as_bytes()) {
            (_, &[b'v', b'e', b'c', width @ b'2'..=b'4']) => Some(Self::Vector(scalar, width - b'0')),
            (Scalar::Float, &[b'm', b'a', b't', side @ b'2'..=b'4']) => Some(matrix(side, side)),
            (Scalar::Float, &[b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']) => {
                Some(matrix(columns, rows))
            }
            (Scalar::Bool, _) => None,
            _ => {
                let is_image = stem.starts_with("image");
                let rest = stem.strip_prefix(if is_image { "image" } else { "sampler" })?;
                let (rest, is_shadow) =
                    rest.strip_suffix("Shadow").map_or((rest, false), |rest| (rest, true));
                let (rest, is_array) = rest.strip_suffix("Array").map_or((rest, false), |rest| (rest, true));
                let shape = SHAPES.iter().find(|(name, _)| *name == rest)?.1;
                let exists = !(shape == SamplerShape::Volume && (is_array || is_shadow)
                    || is_shadow && (is_image || scalar != Scalar::Float));
                exists.then_some(Self::Sampler(Sampler { scalar, shape, is_array, is_shadow, is_image }))
            }
        }
    }

    /// The component type of a scalar, vector or matrix.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Vector(scalar, _) => Some(*scalar),
            Self::Matrix { .. } => Some(Scalar::Float),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Vector(_, 1))
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self, Self::Matrix { .. })
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_))
    }

    /// The width of a scalar or vector, and 0 for anything else.
    pub fn width(&self) -> u8 {
        if let Self::Vector(_, width) = self { *width } else { 0 }
    }

    pub fn with_scalar(&self, scalar: Scalar) -> Self {
        if let Self::Vector(_, width) = self { Self::Vector(scalar, *width) } else { self.clone() }
    }

    /// The element type and the number of elements, for a type that can be indexed.
    pub fn element(&self) -> Option<(Self, u32)> {
        match self {
            Self::Vector(scalar, width @ 2..) => Some((Self::Vector(*scalar, 1), (*width).into())),
            Self::Matrix { columns, rows } => Some((Self::vec(*rows), (*columns).into())),
            Self::Array(element, length) => Some(((**element).clone(), *length)),
            _ => None,
        }
    }

    pub fn fields(&self) -> &[Field] {
        if let Self::Struct(definition) = self { &definition.fields } else { &[] }
    }

    /// The type of each field or element, with the suffix that selects it, such as `.colour` or `[2]`.
    pub fn parts(&self) -> Vec<(String, Self)> {
        match self.element() {
            Some((element, length)) => (0..length).map(|n| (format!("[{n}]"), element.clone())).collect(),
            None => {
                self.fields().iter().map(|field| (format!(".{}", field.name), field.ty.clone())).collect()
            }
        }
    }

    /// The number of scalars in a value. A sampler counts as one.
    pub fn components(&self) -> usize {
        match self {
            Self::Error | Self::Void => 0,
            Self::Sampler(_) => 1,
            Self::Vector(_, width) => (*width).into(),
            Self::Matrix { columns, rows } => (columns * rows).into(),
            Self::Struct(definition) => definition.components,
            Self::Array(element, length) => element.components().saturating_mul(*length as usize),
        }
    }

    /// How many arrays and structs enclose the innermost part.
    pub fn depth(&self) -> usize {
        match self {
            Self::Struct(definition) => definition.depth,
            Self::Array(element, _) => 1 + element.depth(),
            _ => 0,
        }
    }

    pub fn has_sampler(&self) -> bool {
        match self {
            Self::Sampler(_) => true,
            Self::Struct(definition) => definition.has_sampler,
            Self::Array(element, _) => element.has_sampler(),
            _ => false,
        }
    }

    /// Whether the type is or contains a sampler that satisfies `is_wanted`.
    pub fn has_sampler_that(&self, is_wanted: fn(&Sampler) -> bool) -> bool {
        match self {
            Self::Sampler(sampler) => is_wanted(sampler),
            Self::Array(element, _) => element.has_sampler_that(is_wanted),
            _ => self.has_sampler() && self.fields().iter().any(|field| field.ty.has_sampler_that(is_wanted)),
        }
    }

    pub fn is_unsized(&self) -> bool {
        matches!(self, Self::Array(element, length) if *length == 0 || element.is_unsized())
    }

    /// Whether this is an unsized array whose elements have a size.
    pub fn lacks_only_its_length(&self) -> bool {
        matches!(self, Self::Array(element, 0) if !element.is_unsized())
    }

    /// Whether this is an unsized array, or a storage block that ends in one. Such a type can only be used part by part.
    pub fn is_open(&self) -> bool {
        self.is_unsized() || self.fields().last().is_some_and(|last| last.ty.is_unsized())
    }

    /// Whether a value converts implicitly to `target`, as in desktop GLSL.
    pub fn converts_to(&self, target: &Self) -> bool {
        match (self, target) {
            (Self::Vector(from, a), Self::Vector(to, b)) if from != to => {
                a == b && *from != Scalar::Bool && from < to
            }
            _ => self == target,
        }
    }

    /// The name with its article, as in "an int".
    pub fn a(&self) -> String {
        let name = self.to_string();
        match self {
            Self::Void => "nothing (void)".into(),
            _ if name.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']) => format!("an {name}"),
            _ => format!("a {name}"),
        }
    }
}

const SHAPES: [(&str, SamplerShape); 4] = [
    ("1D", SamplerShape::Line),
    ("2D", SamplerShape::Plane),
    ("3D", SamplerShape::Volume),
    ("Cube", SamplerShape::Cube),
];

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error => out.write_str("?"),
            Self::Void => out.write_str("void"),
            Self::Vector(scalar, 1) => out.write_str(["bool", "int", "uint", "float"][*scalar as usize]),
            Self::Vector(scalar, width) => write!(out, "{}vec{width}", scalar.prefix()),
            Self::Matrix { columns, rows } if columns == rows => write!(out, "mat{columns}"),
            Self::Matrix { columns, rows } => write!(out, "mat{columns}x{rows}"),
            Self::Sampler(Sampler::STATE) => out.write_str("sampler"),
            Self::Sampler(sampler) => {
                let array = if sampler.is_array { "Array" } else { "" };
                let shadow = if sampler.is_shadow { "Shadow" } else { "" };
                let kind = if sampler.is_image { "image" } else { "sampler" };
                write!(
                    out,
                    "{}{kind}{}{array}{shadow}",
                    sampler.scalar.prefix(),
                    SHAPES[sampler.shape as usize].0
                )
            }
            Self::Struct(definition) => out.write_str(&definition.name),
            Self::Array(..) => {
                let mut inner = self;
                let mut lengths = String::new();
                while let Self::Array(element, length) = inner {
                    lengths += &if *length == 0 { "[]".into() } else { format!("[{length}]") };
                    inner = element;
                }
                write!(out, "{inner}{lengths}")
            }
        }
    }
}

/// The scalar or vector type with this GLSL name, if there is one.
pub fn value_type(name: &str) -> Option<ValueType> {
    if let Type::Vector(scalar, width) = Type::named(name)? {
        Some(ValueType { scalar, width })
    } else {
        None
    }
}

/// Whether `name` is reserved for a built-in type. The names of image types do not count, since most GLSL versions leave
/// them free.
pub fn is_type_name(name: &str) -> bool {
    Type::named(name).is_some() && !name.contains("image")
}
