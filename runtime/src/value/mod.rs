//! A value whose type is known only at run time, for a host that reads and sets inputs by name.

mod write;

use std::fmt;

use posec_kernels::Transform;
use posec_package::tables::{Kind, SchemaId};

pub use self::write::write;
use crate::def::GraphDef;

/// A value of any of the language's types. It prints as a script would write it. A precision, as in `{:.3}`, applies to every float in it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// No handle, or no payload.
    None,
    /// A `bool`.
    Bool(bool),
    /// An `int`. One that needs more than 32 bits fits only a `float`.
    Int(i64),
    /// A `float`.
    Float(f32),
    /// In radians.
    Angle(f32),
    /// A variant, a mask, a montage or a section.
    Name(String),
    /// A name in quotes, as a clip's is.
    Text(String),
    /// With four lanes, it is a quaternion.
    Vector(Vec<f32>),
    /// An array's elements.
    Array(Vec<Value>),
    /// A type's name and its fields. A map has no name, and nor has a field that is given by position.
    Record(String, Vec<(String, Value)>),
}

impl Value {
    /// The value that `words` starts with.
    pub(crate) fn read(graph: &GraphDef, id: SchemaId, words: &[u32]) -> Self {
        let (schemas, schema) = (&graph.schemas, &graph.schemas[id]);
        let parts = (0..schema.parts()).map(|index| {
            let (offset, part) = schemas.part(id, index);
            Self::read(graph, part, &words[offset as usize..])
        });
        let handle = || graph.name_of(&schema.kind, words[0]).map(String::from);
        match &schema.kind {
            Kind::Bool => Self::Bool(words[0] != 0),
            Kind::Int => Self::Int((words[0] as i32).into()),
            Kind::Float if schema.name == "angle" => Self::Angle(f32::from_bits(words[0])),
            Kind::Float => Self::Float(f32::from_bits(words[0])),
            Kind::Clip | Kind::Label => handle().map_or(Self::None, Self::Text),
            Kind::Enum(_) | Kind::Mask | Kind::Montage | Kind::Section | Kind::Database => {
                handle().map_or(Self::None, Self::Name)
            }
            Kind::Vector(lanes) => {
                Self::Vector(words[..lanes.len()].iter().copied().map(f32::from_bits).collect())
            }
            Kind::Array(..) => Self::Array(parts.collect()),
            Kind::Transform(fields) | Kind::Struct(fields) | Kind::Trigger(fields) => {
                let names = fields.iter().map(|field| field.name.clone());
                Self::Record(schema.name.clone(), names.zip(parts).collect())
            }
        }
    }

    /// None, unless it is a record.
    pub fn fields(&self) -> &[(String, Self)] {
        if let Self::Record(_, fields) = self { fields } else { &[] }
    }
}

impl From<Transform> for Value {
    fn from(Transform { position, rotation, scale }: Transform) -> Self {
        let fields = [("position", &position[..]), ("rotation", &rotation), ("scale", &scale)];
        let fields = fields.map(|(name, lanes)| (name.into(), Self::Vector(lanes.into())));
        Self::Record("transform".into(), fields.into())
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        Self::Int(value.into())
    }
}

impl From<f32> for Value {
    fn from(value: f32) -> Self {
        Self::Float(value)
    }
}

pub fn vector_name(lanes: usize) -> &'static str {
    match lanes {
        2 => "vec2",
        3 => "vec3",
        _ => "quat",
    }
}

/// By its shortest digits: 0.1, and not 0.10000000149011612.
pub fn widen(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => decimal(f, widen(*value)),
            Self::Angle(radians) => decimal(f, degrees(*radians)).and_then(|()| f.write_str("deg")),
            Self::Name(name) => f.write_str(name),
            Self::Text(text) => write!(f, "\"{}\"", text.replace('"', "\"\"")),
            Self::Vector(lanes) => {
                f.write_str(vector_name(lanes.len()))?;
                list(f, ["(", ")"], lanes, |f, &lane| decimal(f, widen(lane)))
            }
            Self::Array(elements) => list(f, ["[", "]"], elements, |f, element| element.fmt(f)),
            Self::Record(name, fields) if fields.is_empty() && !name.is_empty() => {
                f.write_str(name)
            }
            Self::Record(name, fields) => {
                f.write_str(name)?;
                list(f, ["(", ")"], fields, |f, (name, value)| {
                    if !name.is_empty() {
                        write!(f, "{name}: ")?;
                    }
                    value.fmt(f)
                })
            }
        }
    }
}

fn list<T>(
    f: &mut fmt::Formatter,
    [open, close]: [&str; 2],
    parts: &[T],
    show: impl Fn(&mut fmt::Formatter, &T) -> fmt::Result,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, part) in parts.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { ", " })?;
        show(f, part)?;
    }
    f.write_str(close)
}

fn rounded(value: f64, decimals: usize) -> f64 {
    let scale = 10f64.powi(decimals.min(64) as i32);
    (value * scale).round() / scale
}

/// Adding zero keeps -0, or a speck that rounds to it, from showing its sign.
fn decimal(f: &mut fmt::Formatter, value: f64) -> fmt::Result {
    match f.precision() {
        Some(decimals) => write!(f, "{:.decimals$}", rounded(value, decimals) + 0.0),
        None => write!(f, "{}", value + 0.0),
    }
}

/// With the fewest decimals that give the same angle back.
fn degrees(radians: f32) -> f64 {
    let exact = f64::from(radians).to_degrees();
    let mut shortest = (0..16).map(|decimals| rounded(exact, decimals));
    shortest.find(|degrees| degrees.to_radians() as f32 == radians).unwrap_or(exact)
}
