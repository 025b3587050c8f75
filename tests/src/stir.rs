//! Random inputs for any graph.

use fastrand::Rng;
use posec::internal::{self, Kind, SchemaId, Value};
use posec::{Graph, Instance};

/// Sets about half of the inputs, fires some triggers, and now and then starts or stops a montage.
pub fn stir(instance: &mut Instance, rng: &mut Rng) {
    let graph = instance.graph();
    for input in internal::inputs(&graph) {
        if rng.bool() {
            stir_part(&graph, instance, &input.name, input.schema, rng);
        }
    }
    let montage = rng
        .choice(&internal::checked(&graph).0.montages)
        .and_then(|it| graph.montage(&it.name).ok());
    match (montage, rng.u8(..8)) {
        (Some(montage), 0 | 1) => instance.start(montage),
        (Some(montage), 2) => instance.stop(montage),
        _ => {}
    }
}

fn stir_part(graph: &Graph, instance: &mut Instance, path: &str, schema: SchemaId, rng: &mut Rng) {
    let (kind, scale) =
        (&internal::schemas(graph)[schema].kind, [0.0, 1.0, 1.0, 4.0, 4.0, 1000.0][rng.usize(..6)]);
    let mut number = || (rng.f32() * 2.0 - 1.0) * scale;
    let value = match kind {
        Kind::Struct(fields) | Kind::Transform(fields) => {
            let fields = fields.iter().filter(|field| field.name != "scale");
            return fields.for_each(|field| {
                stir_part(graph, instance, &format!("{path}.{}", field.name), field.schema, rng)
            });
        }
        &Kind::Array(element, length) => {
            return stir_part(
                graph,
                instance,
                &format!("{path}[{}]", rng.u32(..length.max(1))),
                element,
                rng,
            );
        }
        Kind::Float => Value::Float(number()),
        Kind::Int => Value::Int(number() as i64),
        Kind::Vector(_) => {
            let parts: Vec<f32> =
                (0..internal::schemas(graph)[schema].words).map(|_| number()).collect();
            Value::Vector(if parts.len() == 4 {
                glam::Vec4::from_slice(&parts).normalize_or(glam::Vec4::W).to_array().into()
            } else {
                parts
            })
        }
        Kind::Bool | Kind::Trigger(_) => Value::Bool(rng.bool()),
        Kind::Enum(_, variants) => Value::Text(rng.choice(variants).cloned().unwrap_or_default()),
        _ => {
            Value::Text(rng.choice(internal::handle_names(graph, kind)).unwrap_or_default().into())
        }
    };
    // A handle that the graph has none of is left as it is.
    _ = internal::set_input(instance, path, &value);
}
