//! Small glTF files, for tests that need a skeleton whose answers can be worked out by hand.

use base64::prelude::{BASE64_STANDARD, Engine};
use posec::Transform;
use serde_json::{Value, json};

/// A joint: its name, its parent's index, and its rest transform.
pub type Node<'a> = (&'a str, Option<usize>, Transform);

/// A joint's index, and its transform at each of some times. Between them it moves linearly.
type Track<'a> = (usize, &'a [(f32, Transform)]);

pub fn gltf(joints: &[Node], clips: &[(&str, &[Track])]) -> String {
    let nodes = joints.iter().enumerate().map(|(index, (name, _, rest))| {
        let children: Vec<_> = (0..joints.len()).filter(|&child| joints[child].1 == Some(index)).collect();
        json!({ "name": name, "children": children, "translation": rest.position, "rotation": rest.rotation, "scale": rest.scale })
    });
    let (mut bytes, mut accessors) = (Vec::new(), Vec::new());
    let mut accessor = |kind: &str, count: usize, floats: Vec<f32>| {
        accessors.push(json!({ "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "count": count, "type": kind }));
        bytes.extend(floats.into_iter().flat_map(f32::to_le_bytes));
        accessors.len() - 1
    };
    let mut animations = Vec::new();
    for (name, tracks) in clips {
        let (mut samplers, mut channels) = (Vec::<Value>::new(), Vec::<Value>::new());
        for (joint, keys) in *tracks {
            let input = accessor("SCALAR", keys.len(), keys.iter().map(|key| key.0).collect());
            for (path, kind, floats) in [
                ("translation", "VEC3", keys.iter().flat_map(|key| key.1.position).collect()),
                ("rotation", "VEC4", keys.iter().flat_map(|key| key.1.rotation).collect()),
                ("scale", "VEC3", keys.iter().flat_map(|key| key.1.scale).collect()),
            ] {
                channels.push(
                    json!({ "sampler": samplers.len(), "target": { "node": joint, "path": path } }),
                );
                samplers
                    .push(json!({ "input": input, "output": accessor(kind, keys.len(), floats) }));
            }
        }
        animations.push(json!({ "name": name, "samplers": samplers, "channels": channels }));
    }
    bytes.extend([0; 4]);
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&bytes));
    let file = json!({
        "asset": { "version": "2.0" },
        "nodes": nodes.collect::<Vec<_>>(),
        "skins": [{ "joints": (0..joints.len()).collect::<Vec<_>>() }],
        "buffers": [{ "byteLength": bytes.len(), "uri": uri }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "accessors": accessors,
        "animations": animations,
    });
    file.to_string()
}
