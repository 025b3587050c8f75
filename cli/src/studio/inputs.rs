//! A graph's inputs, as the page's controls.

use posec::internal::{self, Kind, SchemaId, Value};
use posec::{Graph, Instance};
use serde_json::json;

const MOST_CONTROLS: usize = 200;

/// The path and the type of each part of an input that one control can set.
pub fn leaves(graph: &Graph) -> Vec<(String, SchemaId)> {
    let mut pending: Vec<_> = internal::inputs(graph)
        .iter()
        .rev()
        .map(|input| (input.name.clone(), input.schema))
        .collect();
    let mut found = Vec::new();
    while let Some((path, id)) = pending.pop().filter(|_| found.len() < MOST_CONTROLS) {
        match &internal::schemas(graph)[id].kind {
            Kind::Struct(fields) | Kind::Transform(fields) => {
                pending.extend(
                    fields
                        .iter()
                        .rev()
                        .map(|field| (format!("{path}.{}", field.name), field.schema)),
                );
            }
            &Kind::Array(element, length) => {
                pending.extend(
                    (0..length.min(MOST_CONTROLS as u32))
                        .rev()
                        .map(|index| (format!("{path}[{index}]"), element)),
                );
            }
            _ => found.push((path, id)),
        }
    }
    found
}

pub fn controls(graph: &Graph) -> serde_json::Value {
    let (schemas, fresh) = (internal::schemas(graph), graph.spawn());
    let control = |(path, id): (String, SchemaId)| {
        let (kind, value) = (&schemas[id].kind, value(&fresh, &path));
        let (ty, choices): (&str, Vec<&str>) = match kind {
            Kind::Bool | Kind::Int | Kind::Float => (&schemas[id].name, Vec::new()),
            Kind::Vector(_) => ("vector", Vec::new()),
            Kind::Trigger(_) => ("trigger", Vec::new()),
            Kind::Enum(_, variants) => ("choice", variants.iter().map(String::as_str).collect()),
            _ => ("choice", internal::handle_names(graph, kind)),
        };
        let payload = value
            .fields()
            .get(1)
            .filter(|_| schemas[id].words > 1)
            .map(|payload| payload.1.to_string());
        json!({"path": path, "type": ty, "choices": choices, "payload": payload, "value": crate::values::to_json(&value)})
    };
    leaves(graph).into_iter().map(control).collect()
}

pub fn value(instance: &Instance, path: &str) -> Value {
    internal::input_value(instance, path).unwrap_or(Value::None)
}

pub fn from_json(value: &serde_json::Value) -> Value {
    match value {
        &serde_json::Value::Bool(truth) => Value::Bool(truth),
        serde_json::Value::Number(number) => {
            number.as_i64().map_or(Value::Float(number.as_f64().unwrap_or(0.0) as f32), Value::Int)
        }
        serde_json::Value::String(name) => Value::Text(name.clone()),
        serde_json::Value::Array(parts) => Value::Array(parts.iter().map(from_json).collect()),
        _ => Value::None,
    }
}
