//! A graph's values as text: inputs from `--set`, and outputs as JSON.

use posec::internal::{self};
use posec::{Graph, Instance, Program, Tune, TypeKind, Value};
use serde_json::json;

use crate::error::message;
use crate::pieces;

/// Sets an input from `NAME=VALUE`. A trigger is fired for the first update.
pub fn set(character: &mut Instance, setting: &str) -> Result<(), String> {
    let (path, text) = setting.split_once('=').ok_or("write it as INPUT=VALUE")?;
    let ((piece, path), text) = (pieces::input(character, path.trim())?, text.trim());
    let Some(instance) = character.piece_mut(piece) else { return Ok(()) };
    let unitless = parse(&instance.graph(), path, text)
        .and_then(|value| internal::set_input(instance, path, &value))
        .map_err(|error| error.to_string())?;
    unitless.iter().for_each(|path| warn_of_radians(path));
    Ok(())
}

/// Changes a tune from `NAME=VALUE`.
pub fn tune(program: &Program, setting: &str) -> Result<(), String> {
    let (name, text) = setting.split_once('=').ok_or("write it as NAME=VALUE")?;
    let set = |tune: Tune| set_tune(&tune, text.trim());
    program.tune(name.trim()).and_then(set).map_err(|error| error.to_string())
}

pub fn set_tune(tune: &Tune, text: &str) -> Result<(), posec::Error> {
    let value = internal::parse_value(text)?;
    let has_unit = matches!(value, Value::Angle(_) | Value::Int(0) | Value::Float(0.0));
    tune.set(value)?;
    if matches!(tune.value(), Value::Angle(_)) && !has_unit {
        warn_of_radians(tune.name());
    }
    Ok(())
}

fn warn_of_radians(name: &str) {
    message(format_args!(
        "warning: `{name}` was given no unit, so it is in radians; write `deg` or `rad`"
    ));
}

fn parse(graph: &Graph, path: &str, text: &str) -> Result<Value, posec::Error> {
    match graph.input_type(path)?.kind() {
        // A shell takes the quotes off a name, which may hold anything.
        TypeKind::Clip if graph.clip(text).is_ok() => Ok(Value::Text(text.into())),
        _ => internal::parse_value(text)
            .or_else(|cause| internal::parse_value(&format!("[{text}]")).map_err(|_| cause)),
    }
}

pub fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::None => json!(null),
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::Float(value) | Value::Angle(value) => number(*value),
        Value::Name(name) | Value::Text(name) => json!(name),
        Value::Vector(lanes) => lanes.iter().copied().map(number).collect(),
        Value::Array(elements) => elements.iter().map(to_json).collect(),
        Value::Record(_, fields) => fields.iter().map(|(name, it)| (name, to_json(it))).collect(),
    }
}

pub fn number(value: f32) -> serde_json::Value {
    internal::widen(value).into()
}
