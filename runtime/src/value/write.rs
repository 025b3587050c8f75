//! A value to a graph's words, checked against the type that they have.

use posec_package::tables::{Kind, Schema, SchemaId};

use super::Value;
use crate::data::Words;
use crate::def::{Form, GraphDef};
use crate::handle::position;
use crate::{Error, Graph};

/// Overwrites the start of `words`, which messages call `path`; after an error, they are as they were.
/// A record leaves alone the fields that it lacks. A trigger is fired by its payload, or if it has
/// none, by `true`.
///
/// It gives the path of each angle that was set from a number with no unit.
pub fn write(
    graph: &Graph,
    path: &str,
    id: SchemaId,
    value: &Value,
    words: &mut [u32],
) -> Result<Vec<String>, Error> {
    let words = &mut words[..graph.0.schemas[id].words as usize];
    let (mut writer, mut draft) = (Writer { graph, unitless: Vec::new() }, words.to_vec());
    writer.value(path, id, value, &mut draft)?;
    words.copy_from_slice(&draft);
    Ok(writer.unitless)
}

struct Writer<'a> {
    graph: &'a Graph,
    unitless: Vec<String>,
}

impl Writer<'_> {
    fn value(
        &mut self,
        path: &str,
        id: SchemaId,
        value: &Value,
        words: &mut [u32],
    ) -> Result<(), Error> {
        let graph = self.graph;
        let (schema, place) = (&graph.0.schemas[id], (path, Form { graph: &graph.0, id }));
        let length = schema.parts() as usize;
        let has_unit = matches!(value, Value::Angle(_) | Value::Int(0) | Value::Float(0.0));
        if schema.name == "angle" && !has_unit {
            self.unitless.push(path.into());
        }
        match (&schema.kind, value) {
            (Kind::Bool, &Value::Bool(value)) => put(place, value, words),
            (Kind::Int, &Value::Int(value)) if i32::try_from(value).is_ok() => {
                put(place, value as i32, words)
            }
            (Kind::Float, &Value::Int(value)) => put(place, value as f32, words),
            (Kind::Float, &(Value::Float(value) | Value::Angle(value))) => put(place, value, words),
            (Kind::Enum(owner), Value::Name(name) | Value::Text(name)) => {
                let owner = &graph.0.program.enums[*owner as usize].name;
                let name = name.strip_prefix(&format!("{owner}.")).unwrap_or(name);
                put(place, graph.variant(owner, name)?, words)
            }
            (Kind::Clip, Value::Name(name) | Value::Text(name)) => {
                put(place, graph.clip(name)?, words)
            }
            (Kind::Label, Value::Name(name) | Value::Text(name)) => {
                position(path, "value", graph.0.labels.iter().copied(), name)?;
                put(place, name.as_str(), words)
            }
            (Kind::Mask, Value::Name(name) | Value::Text(name)) => {
                put(place, graph.mask(name)?, words)
            }
            (Kind::Montage, Value::Name(name) | Value::Text(name)) => {
                put(place, graph.montage(name)?, words)
            }
            (Kind::Database, Value::Name(name) | Value::Text(name)) => {
                put(place, graph.database(name)?, words)
            }
            (Kind::Section, Value::Name(name) | Value::Text(name)) => {
                put(place, graph.section(name)?, words)
            }
            // A struct that holds no handle can be read, changed elsewhere and written back.
            (_, Value::None) if Value::read(&graph.0, id, words) == Value::None => Ok(()),
            (Kind::Trigger(parts), _) if graph.0.schemas[parts[1].schema].words == 0 => {
                self.value(path, parts[0].schema, value, words)
            }
            (Kind::Trigger(parts), _) => {
                words[0] = 1;
                self.value(path, parts[1].schema, value, &mut words[parts[1].offset as usize..])
            }
            (Kind::Vector(_), Value::Vector(lanes)) if lanes.len() == length => {
                let mut lanes = lanes.iter().enumerate();
                lanes.try_for_each(|(at, &lane)| self.part(place, at, &Value::Float(lane), words))
            }
            (_, Value::Array(elements)) if elements.len() == length && length > 0 => {
                let mut elements = elements.iter().enumerate();
                elements.try_for_each(|(at, element)| self.part(place, at, element, words))
            }
            (Kind::Vector(_), Value::Record(name, given))
                if *name == schema.name
                    && length < 4
                    && given.len() == 1
                    && given[0].0.is_empty() =>
            {
                (0..length).try_for_each(|at| self.part(place, at, &given[0].1, words))
            }
            (_, Value::Record(name, given)) if builds(schema, name, given) => {
                let names = || schema.fields().iter().map(|field| field.name.as_str());
                given.iter().enumerate().try_for_each(|(at, (name, value))| {
                    let found = names().position(|known| known == name);
                    let at = found.or(name.is_empty().then_some(at));
                    let at = at.ok_or_else(|| Error::unknown(path, "field", name, names()))?;
                    self.part(place, at, value, words)
                })
            }
            _ => Err(mismatch(&graph.0, path, schema, value)),
        }
    }

    fn part(
        &mut self,
        (path, Form { graph, id }): (&str, Form),
        index: usize,
        value: &Value,
        words: &mut [u32],
    ) -> Result<(), Error> {
        let path = match graph.schemas[id].fields().get(index) {
            Some(field) => format!("{path}.{}", field.name),
            None => format!("{path}[{index}]"),
        };
        let (offset, part) = graph.schemas.part(id, index as u32);
        self.value(&path, part, value, &mut words[offset as usize..])
    }
}

fn put((path, form): (&str, Form), value: impl Words, words: &mut [u32]) -> Result<(), Error> {
    if value.is_sound(form) {
        value.write(form, words);
        return Ok(());
    }
    let cause = match form.graph.schemas[form.id].kind {
        Kind::Float => "NaN or infinity",
        _ => "a clip that this graph cannot play",
    };
    Err(Error::lookup(format!("`{path}` was given {cause}")))
}

/// A vector takes all its components. A struct may be given fewer fields than it has.
fn builds(schema: &Schema, name: &str, given: &[(String, Value)]) -> bool {
    let fits = match &schema.kind {
        Kind::Vector(lanes) => given.len() == lanes.len(),
        Kind::Transform(fields) | Kind::Struct(fields) => {
            given.iter().skip(fields.len()).all(|extra| !extra.0.is_empty())
        }
        _ => false,
    };
    fits && (name.is_empty() || name == schema.name)
}

fn mismatch(graph: &GraphDef, path: &str, schema: &Schema, value: &Value) -> Error {
    const SHOWN: usize = 40;
    let fields: Vec<&str> = schema.fields().iter().map(|field| field.name.as_str()).collect();
    let wanted = match &schema.kind {
        Kind::Bool => "`true` or `false`".into(),
        Kind::Int => "a whole number that fits in 32 bits".into(),
        Kind::Float => "a number".into(),
        Kind::Enum(_) if let Some(first) = graph.name_of(&schema.kind, 0) => {
            format!("a name, such as `{first}`")
        }
        Kind::Vector(_) => format!("`{}({})`", schema.name, fields.join(", ")),
        Kind::Array(_, length) => format!("an array of {length}"),
        Kind::Transform(_) | Kind::Struct(_) => format!("the fields `{}`", fields.join("`, `")),
        _ => "a name".into(),
    };
    let mut given = value.to_string();
    if let Some((cut, _)) = given.char_indices().nth(SHOWN) {
        given.replace_range(cut.., "...");
    }
    let name = &schema.name;
    Error::lookup(format!(
        "`{path}` has the type `{name}`, and was given `{given}`; it takes {wanted}"
    ))
}
