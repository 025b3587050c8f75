//! Damages a file at random. It must be refused, or give an asset that is safe to use.

use std::path::Path;

use fastrand::Rng;
use posec_assets::{MemoryLoader, import};
use serde_json::{Value, json};

use super::document::{Document, bytes};
use crate::support::exercise;

fn original() -> Document {
    let mut doc = Document::character();
    doc.channel(1, "rotation", "CUBICSPLINE", &[0.0, 0.5], &[0.5; 24]);
    doc.channel(1, "scale", "STEP", &[0.25, 0.75], &[1.0, 1.0, 1.0, 2.0, 0.0, -1.0]);
    doc.channel(0, "rotation", "LINEAR", &[0.0, 1.0], &[0., 0., 0., 1., 1., 0., 0., 0.]);
    let indices = json!({"bufferView": doc.view(&[1]), "componentType": 5121});
    let values = json!({"bufferView": doc.view(&bytes(&[0.0, 0.0, 8.0]))});
    let target = json!([{"POSITION": doc.floats("VEC3", &[0.5; 9])}]);
    doc.channel(2, "weights", "LINEAR", &[0.0, 1.0], &[0.0, 1.0]);
    let doc =
        super::compressed::compress(doc, 8, 16).with("/meshes/0/primitives/0/targets", target);
    doc.with("/accessors/1/sparse", json!({"count": 1, "indices": indices, "values": values}))
        .with("/nodes/0/matrix", json!([2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1]))
        .with("/meshes/0/primitives/0/mode", json!(5))
        .with("/bufferViews/2/byteStride", json!(12))
        .with("/scenes", json!([{"nodes": [0, 2]}]))
}

fn mutate_json(value: &mut Value, rng: &mut Rng) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) if rng.u8(..12) > 0 => items.iter_mut().collect(),
        Value::Object(fields) if rng.u8(..12) > 0 => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(child) = rng.choice(children) {
        return mutate_json(child, rng);
    }
    let odd =
        json!([null, [], {}, [0, 0], "VEC4", -1, 0.5, 5120, 5125, 5126, 65536, 4e9, 2e19, 3e38]);
    *value = if rng.bool() { json!(rng.u8(..14)) } else { odd[rng.usize(..14)].clone() };
}

fn mutant(rng: &mut Rng, mut doc: Document) -> Vec<u8> {
    for _ in 0..rng.u8(1..3) {
        if rng.bool() {
            mutate_json(&mut doc.json, rng);
        } else {
            let odd = [0.0, -0.0, -1.0, 1e-45, 1e-7, 3e4, 1e9, f32::MAX, f32::MIN, f32::NAN];
            let view = rng.usize(..18);
            let start = doc.json["bufferViews"][view]["byteOffset"].as_u64().unwrap_or(0) as usize;
            let at = start.saturating_add(4 * rng.usize(..4)).min(doc.buffer.len() - 4);
            doc.buffer[at..at + 4].copy_from_slice(&odd[rng.usize(..10)].to_le_bytes());
        }
    }
    let mut bytes = if doc.json.is_object() { doc.glb() } else { doc.json.to_string().into() };
    if rng.u8(..5) == 0 {
        let reach = if rng.bool() { bytes.len().min(24) } else { bytes.len() };
        bytes[rng.usize(..reach)] = rng.u8(..);
    }
    bytes
}

#[test]
fn no_damage_causes_a_panic() {
    const ROUNDS: usize = 3000;
    let mut rng = Rng::with_seed(7);
    let original = original();
    let mut accepted = 0;
    for _ in 0..ROUNDS {
        let loader = MemoryLoader::new().with("a.glb", mutant(&mut rng, original.clone()));
        if let Ok(asset) = import(&loader, Path::new("a.glb"), 1 << 24) {
            exercise(&asset);
            accepted += 1;
        }
    }
    assert!((ROUNDS / 10..ROUNDS * 9 / 10).contains(&accepted), "{accepted} were accepted");
}
