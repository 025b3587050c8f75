//! The checker's types, as a package's schemas.

use std::collections::HashMap;

use posec_compiler::layout;
use posec_lang::hir::Program;
use posec_lang::{TRANSFORM_FIELDS, Type};
use posec_package::tables::{Field, Kind, SchemaId, Schemas};

/// The schemas of one graph, each made once.
pub struct SchemaBuilder<'a> {
    program: &'a Program,
    pub schemas: Schemas,
    ids: HashMap<Type, SchemaId>,
}

impl<'a> SchemaBuilder<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, schemas: Schemas::default(), ids: HashMap::new() }
    }

    pub fn of(&mut self, ty: &Type) -> SchemaId {
        if let Some(&known) = self.ids.get(ty) {
            return known;
        }
        let program = self.program;
        let parts = layout::parts(program, ty).unwrap_or_default();
        let mut fields = |names: Vec<&str>| self.fields(names.into_iter().zip(&parts));
        let kind = match ty {
            Type::Bool => Kind::Bool,
            Type::Int => Kind::Int,
            Type::Float | Type::Angle => Kind::Float,
            Type::Enum(id) => Kind::Enum(id.0),
            Type::Clip => Kind::Clip,
            Type::Mask => Kind::Mask,
            Type::Montage => Kind::Montage,
            Type::Section => Kind::Section,
            Type::Database => Kind::Database,
            Type::Label(_) => Kind::Label,
            Type::Transform => {
                Kind::Transform(fields(TRANSFORM_FIELDS.map(|field| field.0).into()))
            }
            Type::Trigger(_) => Kind::Trigger(fields(vec!["fired", "value"])),
            Type::Struct(id) => Kind::Struct(fields(
                program.structure(*id).fields.iter().map(|field| &*field.0).collect(),
            )),
            Type::Array(element, length) => Kind::Array(self.of(element), length.unwrap_or(0)),
            Type::Vec2 | Type::Vec3 | Type::Quat => {
                let lanes = ["x", "y", "z", "w"].into_iter().take(ty.lanes().unwrap_or(0).into());
                Kind::Vector(self.fields(lanes.map(|name| (name, &Type::Float))))
            }
            _ => Kind::Struct(fields(vec!["key", "value"])),
        };
        let id = self.schemas.add(program.type_name(ty), kind);
        self.ids.insert(ty.clone(), id);
        id
    }

    /// A function's arguments, side by side.
    pub fn arguments<'p>(&mut self, params: impl Iterator<Item = (&'p str, &'p Type)>) -> SchemaId {
        let fields = self.fields(params);
        let types: Vec<&str> = fields.iter().map(|it| &*self.schemas[it.schema].name).collect();
        let name = format!("({})", types.join(", "));
        self.schemas.add(name, Kind::Struct(fields))
    }

    fn fields<'p>(&mut self, parts: impl Iterator<Item = (&'p str, &'p Type)>) -> Vec<Field> {
        let mut end = 0;
        let fields = parts.map(|(name, ty)| {
            let field = Field { name: name.into(), offset: end, schema: self.of(ty) };
            end += self.schemas[field.schema].words;
            field
        });
        fields.collect()
    }
}
