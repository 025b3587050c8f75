//! A graph's values as text: inputs from `--set`, and outputs as JSON.

use posec::internal::{self, Kind, SchemaId};
use posec::{Data, Graph, Instance};
use posec_lang::ast::{Expr, ExprKind, Item};
use posec_lang::{FileId, syntax};
use serde_json::{Value, json};

use crate::error::message;

/// Sets an input from `NAME=VALUE`. A trigger is fired for the first update.
pub fn set(graph: &Graph, instance: &mut Instance, setting: &str) -> Result<(), String> {
    let (path, text) = setting.split_once('=').ok_or("write it as INPUT=VALUE")?;
    let (path, text) = (path.trim(), text.trim());
    let mut setter = Setter { graph, instance };
    match setter.kind(path)? {
        // A shell takes the quotes off a name, which may hold anything.
        Kind::Clip if graph.clip(text).is_ok() => setter.name(path, text),
        _ => setter.value(
            path,
            &parse(text).or_else(|cause| parse(&format!("[{text}]")).map_err(|_| cause))?,
        ),
    }
}

fn parse(text: &str) -> Result<Expr, String> {
    let (mut file, diagnostics) = syntax::parse(FileId(0), &format!("let value = {text}"));
    match (diagnostics.into_iter().next(), file.items.pop()) {
        (None, Some(Item::Constant(constant))) if file.items.is_empty() => Ok(constant.value),
        (Some(diagnostic), _) => Err(diagnostic.message),
        _ => Err("this is not one value".into()),
    }
}

struct Setter<'a> {
    graph: &'a Graph,
    instance: &'a mut Instance,
}

impl<'a> Setter<'a> {
    fn schema(&self, path: &str) -> Result<&'a internal::Schema, String> {
        let port = internal::input(self.graph, path).map_err(|error| error.to_string())?;
        Ok(&internal::schemas(self.graph)[port.schema])
    }

    fn kind(&self, path: &str) -> Result<&'a Kind, String> {
        Ok(&self.schema(path)?.kind)
    }

    fn put<T: Data>(&mut self, path: &str, value: Result<T, posec::Error>) -> Result<(), String> {
        let set = value
            .and_then(|value| self.graph.input(path).map(|input| self.instance.set(input, value)));
        set.map_err(|error| error.to_string())
    }

    fn name(&mut self, path: &str, name: &str) -> Result<(), String> {
        let schema = self.schema(path)?;
        match schema.kind {
            Kind::Clip => self.put(path, self.graph.clip(name)),
            Kind::Mask => self.put(path, self.graph.mask(name)),
            Kind::Montage => self.put(path, self.graph.montage(name)),
            Kind::Section => self.put(path, self.graph.section(name)),
            _ => self.put(path, self.graph.variant(&schema.name, name)),
        }
    }

    fn value(&mut self, path: &str, value: &Expr) -> Result<(), String> {
        let schema = self.schema(path)?;
        if schema.name == "angle"
            && matches!(value.kind, ExprKind::Int(..=-1 | 1..) | ExprKind::Float(_, None))
        {
            message(format_args!(
                "warning: `{path}` was given no unit, so it is in radians; write `deg` or `rad`"
            ));
        }
        match (&schema.kind, &value.kind) {
            (Kind::Bool, ExprKind::Bool(value)) => self.put(path, Ok(*value)),
            (Kind::Int, ExprKind::Int(value)) => self.put(path, Ok(*value)),
            (Kind::Float, ExprKind::Int(value)) => self.put(path, Ok(*value as f32)),
            (Kind::Float, ExprKind::Float(value, _)) => self.put(path, Ok(*value as f32)),
            (
                Kind::Enum(..) | Kind::Clip | Kind::Mask | Kind::Montage | Kind::Section,
                ExprKind::Name(name) | ExprKind::Text(name),
            ) => self.name(path, name),
            (Kind::Enum(..), ExprKind::Field(owner, name)) if is_named(owner, &schema.name) => {
                self.name(path, &name.text)
            }
            (Kind::Trigger(parts), _) => {
                let bare = internal::schemas(self.graph)[parts[1].schema].words == 0;
                self.value(&format!("{path}.{}", if bare { "fired" } else { "value" }), value)?;
                if bare { Ok(()) } else { self.put(&format!("{path}.fired"), Ok(true)) }
            }
            (_, ExprKind::Array(elements))
                if elements.len() == schema.parts() as usize
                    && elements.iter().all(|element| element.key.is_none()) =>
            {
                elements
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, element)| self.part(path, index, &element.value))
            }
            (Kind::Vector(lanes), ExprKind::Call(name, args))
                if is_named(name, &schema.name)
                    && args.len() == 1
                    && lanes.len() < 4
                    && args[0].name.is_none() =>
            {
                (0..lanes.len()).try_for_each(|lane| self.part(path, lane, &args[0].value))
            }
            (kind, ExprKind::Call(name, args))
                if is_named(name, &schema.name)
                    && !schema.fields().is_empty()
                    && fills(kind, args.len()) =>
            {
                args.iter().enumerate().try_for_each(|(index, arg)| match &arg.name {
                    Some(name) => self.value(&format!("{path}.{}", name.text), &arg.value),
                    None => self.part(path, index, &arg.value),
                })
            }
            _ => Err(format!(
                "`{path}` has the type `{}`; write it as in `{}`",
                schema.name,
                example(schema)
            )),
        }
    }

    fn part(&mut self, path: &str, index: usize, value: &Expr) -> Result<(), String> {
        match self.schema(path)?.fields().get(index) {
            Some(field) => self.value(&format!("{path}.{}", field.name), value),
            None => self.value(&format!("{path}[{index}]"), value),
        }
    }
}

fn is_named(expr: &Expr, name: &str) -> bool {
    matches!(&expr.kind, ExprKind::Name(written) if written == name)
}

/// A vector takes all its components. A struct keeps the fields that are not given.
fn fills(kind: &Kind, given: usize) -> bool {
    match kind {
        Kind::Vector(lanes) => given == lanes.len(),
        Kind::Transform(fields) | Kind::Struct(fields) => given <= fields.len(),
        _ => false,
    }
}

fn example(schema: &internal::Schema) -> String {
    match &schema.kind {
        Kind::Bool => "true".into(),
        Kind::Int => "3".into(),
        Kind::Float => if schema.name == "angle" { "45deg" } else { "1.5" }.into(),
        Kind::Enum(_, variants) => variants.first().cloned().unwrap_or_default(),
        Kind::Montage | Kind::Section => "its_name".into(),
        Kind::Clip => "Walk".into(),
        Kind::Mask => "upper".into(),
        Kind::Array(_, length) => format!("[{length} values, with commas]"),
        _ => {
            let fields: Vec<&str> =
                schema.fields().iter().map(|field| field.name.as_str()).collect();
            format!("{}({})", schema.name, fields.join(", "))
        }
    }
}

/// Every output, by name.
pub fn outputs(graph: &Graph, instance: &Instance) -> serde_json::Map<String, Value> {
    let words = internal::logic(instance);
    let outputs = internal::outputs(graph).iter();
    outputs
        .map(|output| {
            (output.name.clone(), to_json(graph, output.schema, &words[output.offset as usize..]))
        })
        .collect()
}

pub fn to_json(graph: &Graph, id: SchemaId, words: &[u32]) -> Value {
    let schemas = internal::schemas(graph);
    let parts = (0..schemas[id].parts()).map(|index| {
        let (offset, part) = schemas.part(id, index);
        to_json(graph, part, &words[offset as usize..])
    });
    match &schemas[id].kind {
        Kind::Bool => json!(words[0] != 0),
        Kind::Int => json!(words[0] as i32),
        Kind::Float => number(f32::from_bits(words[0])),
        Kind::Enum(_, variants) => json!(variants.get(words[0] as usize)),
        kind @ (Kind::Clip | Kind::Mask | Kind::Montage | Kind::Section) => {
            json!(internal::handle_name(graph, kind, words[0]))
        }
        Kind::Vector(_) | Kind::Array(..) => parts.collect(),
        Kind::Transform(fields) | Kind::Struct(fields) | Kind::Trigger(fields) => {
            fields.iter().map(|field| field.name.clone()).zip(parts).collect()
        }
    }
}

/// By its shortest digits: 0.1, and not 0.10000000149011612.
pub fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}
