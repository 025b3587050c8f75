//! The types of the values that cross between a host and a graph, with where their parts lie.

use std::collections::HashMap;

use posec_compiler::layout;
use posec_lang::hir::Program;
use posec_lang::{EnumId, TRANSFORM_FIELDS, Type};

use crate::keys;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SchemaId(u32);

#[derive(Debug)]
pub struct Schema {
    /// As a script writes it.
    pub name: String,
    /// A digest of its name and its parts, by which a reload knows it. An enum's variants do not count.
    pub signature: u64,
    pub words: u32,
    /// As [`layout::field_flags`]. It is zero unless it holds a struct.
    pub field_flags: u32,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    Bool,
    Int,
    Float,
    Enum(EnumId, Vec<String>),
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
}

/// A named value, so many words into whatever holds it.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub offset: u32,
    pub schema: SchemaId,
}

#[derive(Debug, Default)]
pub struct Schemas {
    all: Vec<Schema>,
    ids: HashMap<Type, SchemaId>,
}

impl std::ops::Index<SchemaId> for Schemas {
    type Output = Schema;

    fn index(&self, id: SchemaId) -> &Schema {
        &self.all[id.0 as usize]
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

    pub(crate) fn of(&mut self, program: &Program, ty: &Type) -> SchemaId {
        if let Some(&known) = self.ids.get(ty) {
            return known;
        }
        let parts = layout::parts(program, ty).unwrap_or_default();
        let mut fields = |names: Vec<&str>| self.fields(program, names.into_iter().zip(&parts));
        let kind = match ty {
            Type::Bool => Kind::Bool,
            Type::Int => Kind::Int,
            Type::Float | Type::Angle => Kind::Float,
            Type::Enum(id) => Kind::Enum(*id, program.enumeration(*id).variants.clone()),
            Type::Clip => Kind::Clip,
            Type::Mask => Kind::Mask,
            Type::Montage => Kind::Montage,
            Type::Section => Kind::Section,
            Type::Database => Kind::Database,
            Type::Transform => {
                Kind::Transform(fields(TRANSFORM_FIELDS.map(|field| field.0).into()))
            }
            Type::Trigger(_) => Kind::Trigger(fields(vec!["fired", "value"])),
            Type::Struct(id) => Kind::Struct(fields(
                program.structure(*id).fields.iter().map(|field| &*field.0).collect(),
            )),
            Type::Array(element, length) => {
                Kind::Array(self.of(program, element), length.unwrap_or(0))
            }
            Type::Vec2 | Type::Vec3 | Type::Quat => {
                let lanes = ["x", "y", "z", "w"].into_iter().take(ty.lanes().unwrap_or(0).into());
                Kind::Vector(self.fields(program, lanes.map(|name| (name, &Type::Float))))
            }
            _ => Kind::Struct(fields(vec!["key", "value"])),
        };
        let id = self.add(program.type_name(ty), kind, layout::leaf_words(ty));
        self.all[id.0 as usize].field_flags = layout::field_flags(program, ty);
        self.ids.insert(ty.clone(), id);
        id
    }

    /// A function's arguments, side by side.
    pub(crate) fn arguments<'a>(
        &mut self,
        program: &Program,
        params: impl Iterator<Item = (&'a str, &'a Type)>,
    ) -> SchemaId {
        let fields = self.fields(program, params);
        let types: Vec<&str> = fields.iter().map(|field| &*self[field.schema].name).collect();
        self.add(format!("({})", types.join(", ")), Kind::Struct(fields), 0)
    }

    fn fields<'a>(
        &mut self,
        program: &Program,
        parts: impl Iterator<Item = (&'a str, &'a Type)>,
    ) -> Vec<Field> {
        let mut end = 0;
        let fields = parts.map(|(name, ty)| {
            let field = Field { name: name.into(), offset: end, schema: self.of(program, ty) };
            end += self[field.schema].words;
            field
        });
        fields.collect()
    }

    fn add(&mut self, name: String, kind: Kind, leaf_words: u32) -> SchemaId {
        let words = match &kind {
            Kind::Array(element, length) => self[*element].words * length,
            Kind::Transform(fields) | Kind::Struct(fields) | Kind::Trigger(fields) => {
                fields.iter().map(|field| self[field.schema].words).sum()
            }
            _ => leaf_words,
        };
        let signature = match &kind {
            Kind::Array(element, length) => keys::join(self[*element].signature, (*length).into()),
            Kind::Struct(fields) | Kind::Trigger(fields) => {
                fields.iter().fold(keys::of(&name), |so_far, field| {
                    keys::join(
                        so_far,
                        keys::join(keys::of(&field.name), self[field.schema].signature),
                    )
                })
            }
            _ => keys::of(&name),
        };
        self.all.push(Schema { name, signature, words, field_flags: 0, kind });
        SchemaId(self.all.len() as u32 - 1)
    }
}
