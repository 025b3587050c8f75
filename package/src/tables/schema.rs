//! The types of the values that cross between a host and a graph, with where their parts lie.

use serde::{Deserialize, Serialize};

use crate::digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SchemaId(pub u32);

#[derive(Debug, Serialize, Deserialize)]
pub struct Schema {
    /// As a script writes it.
    pub name: String,
    /// A digest of its name and its parts, by which a reload knows it. An enum's variants do not count.
    pub signature: u64,
    pub words: u32,
    /// How many fields within it have no fields of their own, which a reload can carry over one by one. The elements of
    /// an array share theirs. It is zero unless it holds a struct.
    pub field_flags: u32,
    pub kind: Kind,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Kind {
    Bool,
    Int,
    Float,
    /// An index into the program's enums.
    Enum(u32),
    Clip,
    Mask,
    Montage,
    Section,
    Database,
    /// The parts of these four are fields.
    Vector(Vec<Field>),
    Transform(Vec<Field>),
    Struct(Vec<Field>),
    /// Whether it fired, and its payload.
    Trigger(Vec<Field>),
    Array(SchemaId, u32),
    /// A bone's name, a socket's, or a text: one more than an index into the graph's labels.
    Label,
}

/// A named value, so many words into whatever holds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub schema: SchemaId,
}

/// Each comes after the types of its parts.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Schemas(pub Vec<Schema>);

impl std::ops::Index<SchemaId> for Schemas {
    type Output = Schema;

    fn index(&self, id: SchemaId) -> &Schema {
        &self.0[id.0 as usize]
    }
}

impl Schema {
    pub fn fields(&self) -> &[Field] {
        match &self.kind {
            Kind::Vector(fields)
            | Kind::Transform(fields)
            | Kind::Struct(fields)
            | Kind::Trigger(fields) => fields,
            _ => &[],
        }
    }

    /// How many fields or elements it has.
    pub fn parts(&self) -> u32 {
        if let Kind::Array(_, length) = self.kind { length } else { self.fields().len() as u32 }
    }
}

impl Schemas {
    /// Where one of a value's parts starts within it, and its type.
    pub fn part(&self, whole: SchemaId, index: u32) -> (u32, SchemaId) {
        if let Kind::Array(element, _) = self[whole].kind {
            return (index * self[element].words, element);
        }
        let field = &self[whole].fields()[index as usize];
        (field.offset, field.schema)
    }

    /// Visits the words that are in use of a value that starts `at` some word, with their types.
    pub fn leaves(&self, id: SchemaId, at: usize, visit: &mut impl FnMut(usize, &Kind)) {
        use Kind::{Array, Struct, Transform, Trigger, Vector};
        let schema = &self[id];
        if !matches!(schema.kind, Array(..) | Struct(_) | Transform(_) | Trigger(_) | Vector(_)) {
            return visit(at, &schema.kind);
        }
        for index in (0..schema.parts()).filter(|_| schema.words > 0) {
            let (offset, part) = self.part(id, index);
            self.leaves(part, at + offset as usize, visit);
        }
    }

    /// The words of a value of some kind, unless they are too many to count.
    pub fn words(&self, kind: &Kind) -> Option<u32> {
        match kind {
            Kind::Array(element, length) => self[*element].words.checked_mul(*length),
            Kind::Transform(fields) | Kind::Struct(fields) | Kind::Trigger(fields) => {
                fields.iter().try_fold(0u32, |sum, field| sum.checked_add(self[field.schema].words))
            }
            Kind::Vector(_) => Some(posec_ir::layout::VECTOR),
            _ => Some(1),
        }
    }

    /// The [field flags](Schema::field_flags) of a value of some kind.
    pub fn field_flags(&self, kind: &Kind) -> u32 {
        match kind {
            Kind::Array(element, _) => self[*element].field_flags,
            Kind::Struct(fields) | Kind::Trigger(fields) => fields
                .iter()
                .fold(0, |sum, field| sum.saturating_add(self[field.schema].field_flags.max(1))),
            _ => 0,
        }
    }

    pub fn add(&mut self, name: String, kind: Kind) -> SchemaId {
        let signature = match &kind {
            Kind::Array(element, length) => {
                digest::join(self[*element].signature, (*length).into())
            }
            Kind::Struct(fields) | Kind::Trigger(fields) => {
                fields.iter().fold(digest::of(&name), |so_far, field| {
                    let signature = self[field.schema].signature;
                    digest::join(so_far, digest::join(digest::of(&field.name), signature))
                })
            }
            _ => digest::of(&name),
        };
        let (words, field_flags) = (self.words(&kind).unwrap_or(u32::MAX), self.field_flags(&kind));
        self.0.push(Schema { name, signature, words, field_flags, kind });
        SchemaId(self.0.len() as u32 - 1)
    }
}
