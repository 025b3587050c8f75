//! What a graph has, by name and type, for a host or a tool that was not written for that graph.

use std::fmt;

use posec_package::tables::{self, Kind, Role, Schema, SchemaId};

use crate::def::GraphDef;
use crate::{Error, Graph};

/// The type of an input, an output or an event's payload. It prints as a script writes it.
#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub(crate) graph: &'a GraphDef,
    pub(crate) id: SchemaId,
}

/// What sort of type a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeKind {
    /// `bool`
    Bool,
    /// `int`
    Int,
    /// `float`
    Float,
    /// `angle`
    Angle,
    /// `vec2`, `vec3` or `quat`. Its components are its fields.
    Vector,
    /// `transform`
    Transform,
    /// A struct, or an event's payload.
    Struct,
    /// An array.
    Array,
    /// A trigger. Its fields are `fired`, and its payload as `value`.
    Trigger,
    /// An enum or an interface.
    Enum,
    /// `Clip`
    Clip,
    /// `Mask`
    Mask,
    /// `Montage`
    Montage,
    /// `Section`
    Section,
    /// `Database`
    Database,
    /// The name of a bone or a socket, or a `Text`.
    Label,
}

/// A name with a type: an input, an output, an event, or a part of a value.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field<'a> {
    /// As the script declares it.
    pub name: &'a str,
    /// For an event or a window, the struct of its fields.
    pub ty: Type<'a>,
}

impl<'a> Type<'a> {
    fn schema(self) -> &'a Schema {
        &self.graph.schemas[self.id]
    }

    /// As a script writes it, such as `[vec3; 4]`.
    pub fn name(self) -> &'a str {
        &self.schema().name
    }

    /// What sort of type it is.
    pub fn kind(self) -> TypeKind {
        match self.schema().kind {
            Kind::Bool => TypeKind::Bool,
            Kind::Int => TypeKind::Int,
            Kind::Float if self.name() == "angle" => TypeKind::Angle,
            Kind::Float => TypeKind::Float,
            Kind::Vector(_) => TypeKind::Vector,
            Kind::Transform(_) => TypeKind::Transform,
            Kind::Struct(_) => TypeKind::Struct,
            Kind::Array(..) => TypeKind::Array,
            Kind::Trigger(_) => TypeKind::Trigger,
            Kind::Enum(_) => TypeKind::Enum,
            Kind::Clip => TypeKind::Clip,
            Kind::Mask => TypeKind::Mask,
            Kind::Montage => TypeKind::Montage,
            Kind::Section => TypeKind::Section,
            Kind::Database => TypeKind::Database,
            Kind::Label => TypeKind::Label,
        }
    }

    /// The parts of a vector, a transform, a struct or a trigger. Any other type has none.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field<'a>> + Clone {
        fields(self.graph, self.schema().fields())
    }

    /// An array's type of element, and its length.
    pub fn elements(self) -> Option<(Self, usize)> {
        let Kind::Array(id, length) = self.schema().kind else { return None };
        Some((Self { id, ..self }, length as usize))
    }

    /// The type of a trigger's payload, if it has one.
    pub fn payload(self) -> Option<Self> {
        let Kind::Trigger(parts) = &self.schema().kind else { return None };
        Some(Self { id: parts[1].schema, ..self }).filter(|payload| payload.schema().words > 0)
    }

    /// The names that it can be given in this graph: an enum's variants, or the clips, masks, montages, sections or databases.
    pub fn choices(self) -> impl Iterator<Item = &'a str> + Clone {
        let (graph, kind) = (self.graph, &self.schema().kind);
        let words = 0..graph.keys(kind).map_or(0, |keys| keys.count());
        let is_declared = move |word: u32| {
            let montage = graph.program.montages.get(word.wrapping_sub(1) as usize);
            !matches!(kind, Kind::Montage) || montage.is_none_or(|it| it.role == Role::Declared)
        };
        let held = words.filter(move |&word| graph.has(kind, word) && is_declared(word));
        held.filter_map(move |word| graph.name_of(kind, word))
    }
}

fn fields<'a>(
    graph: &'a GraphDef,
    fields: &'a [tables::Field],
) -> impl ExactSizeIterator<Item = Field<'a>> + Clone {
    fields.iter().map(move |it| Field { name: &it.name, ty: Type { graph, id: it.schema } })
}

impl Graph {
    /// Its inputs and triggers, in the order written. Those of type `Pose` are [apart](Self::pose_inputs).
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = Field<'_>> + Clone {
        fields(&self.0, &self.0.inputs)
    }

    /// The type of an input, or of a part of one such as `targets[2].y`.
    ///
    /// # Errors
    /// If there is none.
    pub fn input_type(&self, path: &str) -> Result<Type<'_>, Error> {
        Ok(Type { graph: &self.0, id: self.0.port("input", &self.0.inputs, path)?.schema })
    }

    /// The names of its inputs of type `Pose`.
    pub fn pose_inputs(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.pose_inputs.iter().map(|input| &*input.0)
    }

    /// Its outputs, in the order written.
    pub fn outputs(&self) -> impl ExactSizeIterator<Item = Field<'_>> + Clone {
        fields(&self.0, &self.0.outputs)
    }

    /// Every kind of event in its program, with the library's.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Field<'_>> + Clone {
        let events = self.0.program.events.iter().zip(&self.0.event_schemas);
        events.map(|(event, &id)| Field { name: &event.name, ty: Type { graph: &self.0, id } })
    }

    /// Every kind of window in its program.
    pub fn windows(&self) -> impl ExactSizeIterator<Item = Field<'_>> + Clone {
        let windows = self.0.program.windows.iter().zip(&self.0.window_schemas);
        windows.map(|(name, &id)| Field { name, ty: Type { graph: &self.0, id } })
    }

    /// The name of each curve, in the order of a pose.
    pub fn curves(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.program.curves.iter().map(String::as_str)
    }

    /// The names of its skeleton's sockets.
    pub fn sockets(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.sockets.iter().map(|socket| &*socket.name)
    }

    /// The names of its program's montages.
    pub fn montages(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let montages = &self.0.program.montages;
        // Those that stand for slots and for tracks come last.
        let count = montages.partition_point(|montage| montage.role == Role::Declared);
        montages[..count].iter().map(|montage| &*montage.name)
    }

    /// The names of its program's state machines.
    pub fn machines(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.0.program.machines.iter().map(|machine| &*machine.name)
    }

    /// Whether an update can move the character.
    pub fn has_root_motion(&self) -> bool {
        self.0.logic.travels
    }

    /// Whether it is declared as a `crowd`.
    pub fn is_crowd(&self) -> bool {
        self.0.crowd.is_some()
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
