//! The types of the language.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EnumId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Of code that has been reported as wrong. It fits anywhere, so one mistake is one error.
    Error,
    /// Of code that returns or breaks.
    Never,
    /// Of code that gives no value.
    Nothing,
    Bool,
    Int,
    Float,
    /// A float that is written with a unit.
    Angle,
    Vec2,
    Vec3,
    Quat,
    Transform,
    Enum(EnumId),
    Struct(StructId),
    /// Without a length, the specialiser learns it from the value.
    Array(Arc<Type>, Option<u32>),
    /// An element of a keyed array.
    Entry(Arc<Type>, Arc<Type>),
    /// With its payload, which may be `Nothing`.
    Trigger(Arc<Type>),
    Clip,
    Mask,
    Pose,
    Montage,
    Section,
    Database,
    Sync,
    Slot,
    Ragdoll,
    Event,
    Window,
    /// With its index among the program's diagrams.
    Machine(u32),
    Bone,
    Chain,
    Socket,
    Curve,
    /// A message for `require`.
    Text,
    /// A name that can be held as the graph runs, and sent to the game.
    Label(Label),
    /// A type parameter. Found only in the signatures of generic functions.
    Generic(u32),
    /// Of a literal whose place has yet to say what it is, with the best guess should it not.
    /// Found only while checking.
    Loose(Option<Arc<Type>>),
}

/// What a label is the name of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    Bone,
    /// Or a bone.
    Socket,
    /// Anything of the game's, such as a sound.
    Text,
}

/// The types that a script can name with one word.
pub(crate) const NAMED: &[(&str, Type)] = &[
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("float", Type::Float),
    ("angle", Type::Angle),
    ("vec2", Type::Vec2),
    ("vec3", Type::Vec3),
    ("quat", Type::Quat),
    ("transform", Type::Transform),
    ("Clip", Type::Clip),
    ("Mask", Type::Mask),
    ("Pose", Type::Pose),
    ("Montage", Type::Montage),
    ("Section", Type::Section),
    ("Database", Type::Database),
    ("Sync", Type::Sync),
    ("Slot", Type::Slot),
    ("Ragdoll", Type::Ragdoll),
    ("Event", Type::Event),
    ("Window", Type::Window),
    ("Bone", Type::Bone),
    ("Chain", Type::Chain),
    ("Socket", Type::Socket),
    ("Curve", Type::Curve),
    ("BoneName", Type::Label(Label::Bone)),
    ("SocketName", Type::Label(Label::Socket)),
    ("Text", Type::Label(Label::Text)),
];

/// The fields of a `transform`, in the order of its parts.
pub const TRANSFORM_FIELDS: [(&str, Type); 3] =
    [("position", Type::Vec3), ("rotation", Type::Quat), ("scale", Type::Vec3)];

impl Type {
    pub fn array(element: Type, length: Option<u32>) -> Self {
        if element == Type::Error { element } else { Type::Array(Arc::new(element), length) }
    }

    pub(crate) fn entry(key: Type, value: Type) -> Self {
        Type::Entry(Arc::new(key), Arc::new(value))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Type::Int | Type::Float | Type::Angle)
    }

    /// How many components a vector or a quaternion has.
    pub fn lanes(&self) -> Option<u8> {
        match self {
            Type::Vec2 => Some(2),
            Type::Vec3 => Some(3),
            Type::Quat => Some(4),
            _ => None,
        }
    }

    /// This type, or the first type within it, that passes a test. Structs are not entered.
    pub fn find(&self, test: &impl Fn(&Type) -> bool) -> Option<&Type> {
        match self {
            _ if test(self) => Some(self),
            Type::Array(inner, _) | Type::Trigger(inner) => inner.find(test),
            Type::Entry(key, value) => key.find(test).or_else(|| value.find(test)),
            _ => None,
        }
    }

    /// The part of this type, if any, that exists only when compiling.
    pub fn compile_time_part(&self) -> Option<&Type> {
        use Type::{Bone, Chain, Curve, Event, Machine, Ragdoll, Slot, Socket, Text, Window};
        self.find(&|ty| {
            matches!(ty, Bone | Chain | Socket | Curve | Text | Machine(_))
                || matches!(ty, Slot | Ragdoll | Event | Window)
        })
    }

    pub fn is_error(&self) -> bool {
        self.find(&|ty| *ty == Type::Error).is_some()
    }

    /// This type with each type directly within it replaced.
    pub(crate) fn map(&self, change: &impl Fn(&Type) -> Type) -> Type {
        match self {
            Type::Array(element, length) => Type::array(change(element), *length),
            Type::Entry(key, value) => Type::entry(change(key), change(value)),
            Type::Trigger(payload) => Type::Trigger(Arc::new(change(payload))),
            _ => self.clone(),
        }
    }

    /// This type as a payload holds it, with the names of bones and sockets in their places.
    pub(crate) fn in_payload(&self) -> Type {
        match self {
            Type::Bone => Type::Label(Label::Bone),
            Type::Socket => Type::Label(Label::Socket),
            _ => self.map(&Type::in_payload),
        }
    }

    pub(crate) fn substitute(&self, generics: &[Type]) -> Type {
        match self {
            Type::Generic(index) => generics[*index as usize].clone(),
            _ => self.map(&|inner| inner.substitute(generics)),
        }
    }

    /// This type with its guesses taken.
    pub(crate) fn firm(&self) -> Type {
        match self {
            Type::Loose(Some(guess)) => guess.firm(),
            _ => self.map(&Type::firm),
        }
    }

    /// The type that both can become. If there is none, the first, and converting will say so.
    pub(crate) fn join(&self, other: &Type) -> Type {
        use Type::*;
        match (self, other) {
            (Error, _) | (_, Error) => Error,
            (Never, ty) | (ty, Never) => ty.clone(),
            (Loose(Some(_)), Loose(_)) => self.clone(),
            (Loose(_), ty) | (ty, Loose(_)) => ty.clone(),
            (Int, Float | Angle) | (Float, Angle) | (Clip, Pose) => other.clone(),
            (Bone, Socket | Chain) | (Bone | Socket, Label(_)) | (Trigger(_), Bool) => {
                other.clone()
            }
            (Array(a, n), Array(b, m)) => Type::array(a.join(b), n.or(*m)),
            (Entry(k, a), Entry(l, b)) => Type::entry(k.join(l), a.join(b)),
            _ => self.clone(),
        }
    }
}
