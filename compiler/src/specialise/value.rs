//! What the specialiser knows of a value, and of how one lies in memory.

use std::rc::Rc;

use posec_lang::Type;
use posec_lang::hir::{CurveId, Program};

use crate::ir::algebra::{NO_ROTATION, NO_SCALE, Trs, ZERO};
use crate::ir::{self, Address, Val};
use crate::layout;

/// An array with more leaves than this lives in memory, and not in registers.
pub const LARGE: u64 = 64;

/// A joint of the graph's skeleton, or with `None`, the origin.
pub type Bone = Option<u32>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Word(Val),
    /// The fields of a struct or the like, or the elements of an array.
    Parts(Rc<[Value]>),
    /// A large array, in memory that stays as it is while this value can be used.
    Stored(Place),
    Bone(Bone),
    Curve(CurveId),
    Text(Rc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub address: Address,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Word(Word),
    /// Known when compiling, and so it takes no memory.
    Fixed(Rc<Value>),
    Parts(Rc<[Shape]>),
    Array(Rc<Shape>, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Int,
    Float,
    /// With so many lanes in use.
    Vector(u8),
    /// A transform's, which is one where others are zero.
    Scale,
}

/// Which of a value's constants its shape fixes.
#[derive(Clone, Copy, PartialEq)]
pub enum Fix {
    /// Only what has no other form, such as a bone.
    Least,
    /// Also whether a pose is additive.
    Kinds,
    Constants,
}

impl Word {
    pub fn ty(self) -> ir::Type {
        match self {
            Word::Int => ir::Type::Int,
            Word::Float => ir::Type::Float,
            Word::Vector(_) | Word::Scale => ir::Type::Vector,
        }
    }

    pub fn lanes(self) -> u8 {
        match self {
            Word::Int | Word::Float => 1,
            Word::Vector(lanes) => lanes,
            Word::Scale => 3,
        }
    }

    /// Zero, or the identity.
    pub fn blank(self) -> Val {
        match self {
            Word::Int => Val::Int(0),
            Word::Float => Val::Float(0),
            Word::Vector(4) => NO_ROTATION,
            Word::Vector(_) => ZERO,
            Word::Scale => NO_SCALE,
        }
    }
}

impl From<Val> for Value {
    fn from(word: Val) -> Self {
        Value::Word(word)
    }
}

impl From<Trs> for Value {
    fn from(transform: Trs) -> Self {
        transform.into_iter().map(Value::Word).collect()
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(parts: I) -> Self {
        Value::Parts(parts.into_iter().collect())
    }
}

/// The checker has proved each value's type, so the accessors take it on trust.
impl Value {
    pub fn nothing() -> Self {
        Value::Parts(Rc::default())
    }

    pub fn word(&self) -> Val {
        let Value::Word(word) = self else { unreachable!("{self:?} is not a word") };
        *word
    }

    pub fn parts(&self) -> &[Value] {
        let Value::Parts(parts) = self else { unreachable!("{self:?} has no parts") };
        parts
    }

    pub fn bone(&self) -> Bone {
        let Value::Bone(bone) = self else { unreachable!("{self:?} is not a bone") };
        *bone
    }

    pub fn text(&self) -> &str {
        let Value::Text(text) = self else { unreachable!("{self:?} is not text") };
        text
    }

    pub fn words<const N: usize>(&self) -> [Val; N] {
        std::array::from_fn(|index| self.parts()[index].word())
    }

    /// The elements of an array or a chain.
    pub fn len(&self) -> u32 {
        match self {
            Value::Stored(place) => place.shape.len(),
            _ => self.parts().len() as u32,
        }
    }

    pub fn is_constant(&self) -> bool {
        match self {
            Value::Word(word) => word.is_constant(),
            Value::Parts(parts) => parts.iter().all(Value::is_constant),
            Value::Stored(_) => false,
            Value::Bone(_) | Value::Curve(_) | Value::Text(_) => true,
        }
    }

    /// The steps that a walk over it takes.
    pub fn size(&self) -> u64 {
        if let Value::Parts(parts) = self {
            parts.iter().map(Value::size).sum::<u64>().max(1)
        } else {
            1
        }
    }

    pub fn is_large(&self) -> bool {
        fn spend(value: &Value, budget: u64) -> Option<u64> {
            match value {
                Value::Parts(parts) => {
                    parts.iter().try_fold(budget, |budget, part| spend(part, budget))
                }
                Value::Stored(_) => None,
                _ => budget.checked_sub(1),
            }
        }
        spend(self, LARGE).is_none()
    }

    /// This value with each of its words replaced, in order.
    pub fn map(&self, change: &mut impl FnMut(Val) -> Val) -> Value {
        match self {
            Value::Word(word) => Value::Word(change(*word)),
            Value::Parts(parts) => parts.iter().map(|part| part.map(change)).collect(),
            _ => self.clone(),
        }
    }
}

impl Shape {
    /// The shape of a type whose lengths are all written.
    pub fn of_type(program: &Program, ty: &Type) -> Shape {
        match ty {
            Type::Float | Type::Angle => Shape::Word(Word::Float),
            Type::Transform => Shape::Parts(
                [Word::Vector(3), Word::Vector(4), Word::Scale].map(Shape::Word).into(),
            ),
            Type::Array(element, length) => {
                Shape::Array(Rc::new(Shape::of_type(program, element)), length.unwrap_or(0))
            }
            _ => match layout::parts(program, ty) {
                Some(parts) => {
                    Shape::Parts(parts.iter().map(|part| Shape::of_type(program, part)).collect())
                }
                None => Shape::Word(ty.lanes().map_or(Word::Int, Word::Vector)),
            },
        }
    }

    pub fn of(program: &Program, ty: &Type, value: &Value, fix: Fix) -> Shape {
        let fixed = || Shape::Fixed(Rc::new(value.clone()));
        match (value, ty) {
            (Value::Stored(place), _) => place.shape.clone(),
            (Value::Word(word), _) if fix == Fix::Constants && word.is_constant() => fixed(),
            (Value::Word(_), _) => Shape::of_type(program, ty),
            (Value::Parts(parts), Type::Pose) => {
                // A record's offset is no reason for another copy of a function.
                let kind = if fix == Fix::Least { fix } else { Fix::Constants };
                Shape::Parts(
                    [Shape::Word(Word::Int), Shape::of(program, &Type::Bool, &parts[1], kind)]
                        .into(),
                )
            }
            (Value::Parts(_), Type::Transform) if fix != Fix::Constants => {
                Shape::of_type(program, ty)
            }
            (Value::Parts(parts), Type::Socket) => {
                let offset = Shape::of(program, &Type::Transform, &parts[1], fix);
                Shape::Parts([Shape::Fixed(Rc::new(parts[0].clone())), offset].into())
            }
            (Value::Parts(parts), Type::Array(element, _)) => {
                let shapes: Vec<_> =
                    parts.iter().map(|part| Shape::of(program, element, part, fix)).collect();
                match shapes.first() {
                    Some(first)
                        if first.words() > 0 && shapes.iter().all(|shape| shape == first) =>
                    {
                        let array = Shape::Array(Rc::new(first.clone()), shapes.len() as u32);
                        // An array in memory lends its shape to any `var` that it is copied to.
                        if fix != Fix::Least && array.is_large_array() {
                            return Shape::of(program, ty, value, Fix::Least);
                        }
                        array
                    }
                    _ => Shape::Parts(shapes.into()),
                }
            }
            (Value::Parts(parts), _) => match layout::parts(program, ty) {
                Some(types) => Shape::Parts(
                    types
                        .iter()
                        .zip(&**parts)
                        .map(|(ty, part)| Shape::of(program, ty, part, fix))
                        .collect(),
                ),
                None => fixed(),
            },
            (Value::Bone(_) | Value::Curve(_) | Value::Text(_), _) => fixed(),
        }
    }

    fn count(&self, word: &impl Fn(Word) -> u64) -> u64 {
        match self {
            Shape::Word(kind) => word(*kind),
            Shape::Fixed(_) => 0,
            Shape::Parts(parts) => {
                parts.iter().fold(0, |sum, part| sum.saturating_add(part.count(word)))
            }
            Shape::Array(element, length) => element.count(word).saturating_mul((*length).into()),
        }
    }

    pub fn words(&self) -> u64 {
        self.count(&|word| if word.lanes() > 1 { layout::VECTOR.into() } else { 1 })
    }

    pub fn is_large_array(&self) -> bool {
        matches!(self, Shape::Array(..)) && self.count(&|_| 1) > LARGE
    }

    pub fn has_floats(&self) -> bool {
        self.count(&|word| (word != Word::Int).into()) > 0
    }

    pub fn len(&self) -> u32 {
        match self {
            Shape::Parts(parts) => parts.len() as u32,
            Shape::Array(_, length) => *length,
            Shape::Word(_) | Shape::Fixed(_) => 0,
        }
    }
}

impl Place {
    pub fn word(address: Address, word: Word) -> Place {
        Place { address, shape: Shape::Word(word) }
    }

    /// Its fields or elements, in order. A place has been allocated, so its offsets fit.
    pub fn parts(&self) -> impl Iterator<Item = Place> {
        let mut address = self.address;
        (0..self.shape.len() as usize).map(move |index| {
            let shape = match &self.shape {
                Shape::Parts(parts) => parts[index].clone(),
                Shape::Array(element, _) => (**element).clone(),
                other => other.clone(),
            };
            let part = Place { address, shape };
            address.offset += part.shape.words() as u32;
            part
        })
    }

    pub fn part(&self, index: u32) -> Place {
        match &self.shape {
            Shape::Array(element, _) => Place {
                address: self.address.plus(index * element.words() as u32),
                shape: (**element).clone(),
            },
            _ => self.parts().nth(index as usize).unwrap_or_else(|| self.clone()),
        }
    }
}
