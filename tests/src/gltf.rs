//! Small glTF files, for tests that need a skeleton whose answers can be worked out by hand.

use base64::prelude::{BASE64_STANDARD, Engine};
use posec::Transform;
use posec_assets::{Clip, Interpolation, Joint, Keys, Skeleton};
use posec_kernels::JointId;
use serde_json::{Value, json};

/// A joint: its name, its parent's index, and its rest transform.
pub type Node<'a> = (&'a str, Option<usize>, Transform);

/// A joint's index, and its transform at each of some times. Between them it moves linearly.
type Track<'a> = (usize, &'a [(f32, Transform)]);

pub fn gltf(joints: &[Node], clips: &[(&str, &[Track])]) -> String {
    fn linear<const N: usize>(
        keys: &[(f32, Transform)],
        part: fn(Transform) -> [f32; N],
    ) -> Option<Keys<N>> {
        let (times, values) = keys.iter().map(|&(time, local)| (time, part(local))).unzip();
        Some(Keys { interpolation: Interpolation::Linear, times, values })
    }
    let id = |index: usize| JointId(index as u16);
    let joint =
        |&(name, parent, rest): &Node| Joint { name: name.into(), parent: parent.map(id), rest };
    let track = |&(joint, keys): &Track| posec_assets::Track {
        joint: id(joint),
        position: linear(keys, |it| it.position),
        rotation: linear(keys, |it| it.rotation),
        scale: linear(keys, |it| it.scale),
    };
    let clip = |&(name, tracks): &(&str, &[Track])| Clip {
        name: name.into(),
        duration: 0.0,
        tracks: tracks.iter().map(track).collect(),
        curves: Vec::new(),
    };
    gltf_of(
        &Skeleton { joints: joints.iter().map(joint).collect() },
        &Vec::from_iter(clips.iter().map(clip)),
    )
}

/// A file with these very keys. A clip lasts until its last key, and its curves are left out.
pub fn gltf_of(skeleton: &Skeleton, clips: &[Clip]) -> String {
    fn flat<const N: usize>(
        keys: &Option<Keys<N>>,
    ) -> Option<(Interpolation, &[f32], &[f32], usize)> {
        keys.as_ref().map(|it| (it.interpolation, &it.times[..], it.values.as_flattened(), N))
    }
    let joints = &skeleton.joints;
    let nodes = skeleton.ids().zip(joints).map(|(id, Joint { name, rest, .. })| {
        let children: Vec<_> = (0..joints.len()).filter(|&child| joints[child].parent == Some(id)).collect();
        json!({ "name": name, "children": children, "translation": rest.position, "rotation": rest.rotation, "scale": rest.scale })
    });
    let (mut bytes, mut accessors) = (Vec::new(), Vec::new());
    let mut accessor = |kind: &str, count: usize, floats: &[f32]| {
        accessors.push(json!({ "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126, "count": count, "type": kind }));
        bytes.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
        accessors.len() - 1
    };
    let mut animations = Vec::new();
    for Clip { name, tracks, .. } in clips {
        let (mut samplers, mut channels) = (Vec::<Value>::new(), Vec::<Value>::new());
        for track in tracks {
            let parts = [flat(&track.position), flat(&track.rotation), flat(&track.scale)];
            for (path, keys) in ["translation", "rotation", "scale"].into_iter().zip(parts) {
                let Some((interpolation, times, floats, width)) = keys else { continue };
                let target = json!({ "node": track.joint.0, "path": path });
                channels.push(json!({ "sampler": samplers.len(), "target": target }));
                let input = accessor("SCALAR", times.len(), times);
                let output = accessor(&format!("VEC{width}"), floats.len() / width, floats);
                let interpolation = ["STEP", "LINEAR", "CUBICSPLINE"][interpolation as usize];
                samplers.push(
                    json!({ "input": input, "output": output, "interpolation": interpolation }),
                );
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
