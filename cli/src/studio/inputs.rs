//! A graph's inputs, as the page's controls.

use posec::{Graph, Instance, Type, TypeKind, Value};
use serde_json::json;

use crate::driver::RAGDOLL_STATE;

const MOST_CONTROLS: usize = 200;

/// The path and the type of each part of an input that one control can set.
pub fn leaves(graph: &Graph) -> Vec<(String, Type<'_>)> {
    // Physics and interactions set these.
    let own = graph.inputs().filter(|it| ![RAGDOLL_STATE, "Alignment"].contains(&it.ty.name()));
    let mut pending: Vec<_> = own.map(|it| (it.name.to_owned(), it.ty)).collect();
    pending.reverse();
    let mut found = Vec::new();
    while let Some((path, ty)) = pending.pop().filter(|_| found.len() < MOST_CONTROLS) {
        let first = pending.len();
        if matches!(ty.kind(), TypeKind::Struct | TypeKind::Transform) {
            pending.extend(ty.fields().map(|field| (format!("{path}.{}", field.name), field.ty)));
        } else if let Some((element, length)) = ty.elements() {
            pending.extend(
                (0..length.min(MOST_CONTROLS)).map(|at| (format!("{path}[{at}]"), element)),
            );
        } else {
            found.push((path, ty));
        }
        pending[first..].reverse();
    }
    found
}

/// Those whose paths are `wanted`.
pub fn controls(graph: &Graph, wanted: impl Fn(&str) -> bool) -> serde_json::Value {
    let fresh = graph.spawn();
    let control = |(path, own): (String, Type)| {
        let (value, choices) = (value(&fresh, &path), own.choices().collect::<Vec<_>>());
        let ty = match own.kind() {
            TypeKind::Bool | TypeKind::Int | TypeKind::Float | TypeKind::Angle => own.name(),
            TypeKind::Vector => "vector",
            TypeKind::Trigger => "trigger",
            _ => "choice",
        };
        let payload = own.payload().and(value.fields().get(1)).map(|payload| payload.1.to_string());
        json!({"path": path, "type": ty, "choices": choices, "payload": payload, "value": crate::values::to_json(&value)})
    };
    leaves(graph).into_iter().filter(|leaf| wanted(&leaf.0)).map(control).collect()
}

pub fn value(instance: &Instance, path: &str) -> Value {
    instance.input_value(path).unwrap_or(Value::None)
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
