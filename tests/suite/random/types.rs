//! The types that random programs use, and their values as the reference holds them.

use std::fmt;
use std::rc::Rc;

use super::machine::Recipe;

#[derive(Clone, PartialEq)]
pub enum Type {
    Nothing,
    Int,
    Float,
    Bool,
    /// `Side`, which has three variants.
    Enum,
    /// With four lanes, a `quat`.
    Vector(usize),
    Transform,
    Struct(usize, Rc<[Type]>),
    Array(Rc<Type>, usize),
    Bone,
    Pose,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Also a `bool`, a variant and a bone.
    Int(i32),
    Float(f32),
    Parts(Vec<Value>),
    Pose(Rc<Recipe>),
}

pub const NOTHING: Value = Value::Parts(Vec::new());

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Type::Nothing => "",
            Type::Int => "int",
            Type::Float => "float",
            Type::Bool => "bool",
            Type::Enum => "Side",
            Type::Vector(lanes) => ["vec2", "vec3", "quat"][lanes - 2],
            Type::Transform => "transform",
            Type::Struct(id, _) => return write!(f, "S{id}"),
            Type::Array(element, length) => return write!(f, "[{element}; {length}]"),
            Type::Bone => "Bone",
            Type::Pose => "Pose",
        })
    }
}

impl Type {
    pub fn array(self, length: usize) -> Type {
        Type::Array(Rc::new(self), length)
    }

    pub fn parts(&self) -> Vec<Type> {
        match self {
            Type::Vector(lanes) => vec![Type::Float; *lanes],
            Type::Transform => [3, 4, 3].map(Type::Vector).to_vec(),
            Type::Struct(_, fields) => fields.to_vec(),
            Type::Array(element, length) => vec![(**element).clone(); *length],
            _ => Vec::new(),
        }
    }

    /// Whether fields, indices and swizzles can lead from this type to another.
    pub fn reaches(&self, part: &Type) -> bool {
        match (self, part) {
            _ if self == part => true,
            (Type::Vector(lanes), Type::Vector(picked @ ..4)) => picked <= lanes,
            (Type::Array(element, _), _) => element.reaches(part),
            _ => self.parts().iter().any(|field| field.reaches(part)),
        }
    }

    pub fn is_plain(&self) -> bool {
        !matches!(self, Type::Nothing | Type::Bone) && !self.reaches(&Type::Pose)
    }

    pub fn size(&self) -> usize {
        self.parts().iter().map(Type::size).sum::<usize>().max(1)
    }

    /// Zero, or the identity.
    pub fn blank(&self) -> Value {
        match self {
            Type::Int | Type::Bool | Type::Enum => Value::Int(0),
            Type::Float => Value::Float(0.0),
            Type::Vector(4) => [0.0, 0.0, 0.0, 1.0].into(),
            Type::Transform => {
                Value::Parts(vec![[0.0; 3].into(), Type::Vector(4).blank(), [1.0; 3].into()])
            }
            _ => Value::Parts(self.parts().iter().map(Type::blank).collect()),
        }
    }

    /// Takes a value from the front of an instance's words.
    pub fn read(&self, words: &mut &[u32]) -> Value {
        let (value, used) = match self {
            Type::Int | Type::Bool | Type::Enum => (Value::Int(words[0] as i32), 1),
            Type::Float => (Value::Float(f32::from_bits(words[0])), 1),
            _ => {
                let parts = self.parts().iter().map(|part| part.read(words)).collect();
                (Value::Parts(parts), if let Type::Vector(lanes) = self { 4 - lanes } else { 0 })
            }
        };
        *words = &words[used..];
        value
    }
}

impl<const N: usize> From<[f32; N]> for Value {
    fn from(lanes: [f32; N]) -> Self {
        Value::Parts(lanes.map(Value::Float).to_vec())
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Value::Int(truth.into())
    }
}

impl Value {
    pub fn int(&self) -> i32 {
        if let Value::Int(int) = self { *int } else { panic!("{self:?} is not an int") }
    }

    pub fn float(&self) -> f32 {
        if let Value::Float(float) = self { *float } else { panic!("{self:?} is not a float") }
    }

    pub fn number(&self) -> f64 {
        if let Value::Int(int) = self { (*int).into() } else { self.float().into() }
    }

    pub fn parts(&self) -> &[Value] {
        if let Value::Parts(parts) = self { parts } else { panic!("{self:?} has no parts") }
    }

    pub fn parts_mut(&mut self) -> &mut [Value] {
        if let Value::Parts(parts) = self { parts } else { panic!("{self:?} has no parts") }
    }

    pub fn is_finite(&self) -> bool {
        match self {
            Value::Float(float) => float.is_finite(),
            Value::Parts(parts) => parts.iter().all(Value::is_finite),
            _ => true,
        }
    }

    /// One of `+ - *`, on two numbers or lane by lane.
    pub fn arithmetic(&self, sign: char, other: &Value) -> Value {
        match (self, other, sign) {
            (Value::Int(a), Value::Int(b), '+') => Value::Int(a.wrapping_add(*b)),
            (Value::Int(a), Value::Int(b), '-') => Value::Int(a.wrapping_sub(*b)),
            (Value::Int(a), Value::Int(b), _) => Value::Int(a.wrapping_mul(*b)),
            (Value::Float(a), Value::Float(b), '+') => Value::Float(a + b),
            (Value::Float(a), Value::Float(b), '-') => Value::Float(a - b),
            (Value::Float(a), Value::Float(b), _) => Value::Float(a * b),
            _ => {
                let lanes = self.parts().iter().zip(other.parts());
                Value::Parts(lanes.map(|(a, b)| a.arithmetic(sign, b)).collect())
            }
        }
    }
}
