//! Turns a take into a glTF animation. What stays at rest gets no channel, and what stays still one key.

use glam::Vec4;
use posec_kernels::Transform;
use serde_json::{Value, json};

use super::document::Document;
use super::scenery::SceneryNodes;
use super::take::Take;

struct Channels<'a> {
    document: &'a mut Document,
    times: &'a [f32],
    /// The accessors of the first time and of them all, once they are needed.
    inputs: [Option<usize>; 2],
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

/// `meshes` has the node of each of the asset's meshes, if it has one.
pub fn add(
    document: &mut Document,
    take: &Take,
    meshes: &[Option<usize>],
    scenery: Option<SceneryNodes>,
) {
    let (samplers, channels) = (Vec::new(), Vec::new());
    let mut out = Channels { document, times: &take.times, inputs: [None; 2], samplers, channels };
    let joints = &take.model.asset.skeleton.joints;
    let ground = scenery.iter().map(|nodes| (nodes.ground, &take.scenery.ground));
    for (node, keys) in take.joints.iter().chain([&take.carrier]).enumerate().chain(ground) {
        let rest = joints.get(node).map_or(Transform::IDENTITY, |joint| joint.rest);
        let positions: Vec<_> = keys.iter().map(|key| key.position).collect();
        if node != joints.len() {
            out.add_changes(node, "translation", &positions, rest.position);
        } else {
            // The carrier's every key is kept, so that even a still take has its length.
            out.add(node, "translation", &positions, keys.len());
        }
        out.add_changes(node, "rotation", &rotations(keys, rest.rotation), unit(rest.rotation));
        let scales: Vec<_> = keys.iter().map(|key| key.scale).collect();
        out.add_changes(node, "scale", &scales, rest.scale);
    }

    for &(node, key, size) in scenery.iter().flat_map(|nodes| &nodes.late) {
        out.add_entrance(node, key, size);
    }

    let mut later = take.morphs.as_slice();
    for (mesh, node) in take.model.asset.meshes.iter().zip(meshes) {
        let own;
        (own, later) = later.split_at(mesh.morphs.len());
        let mut pairs = mesh.morphs.iter().zip(own);
        let leaves_rest = pairs.any(|(morph, keys)| keys.iter().any(|&key| key != morph.rest));
        if let Some(node) = node.filter(|_| leaves_rest) {
            let weights = (0..take.times.len()).flat_map(|key| own.iter().map(move |it| [it[key]]));
            out.add(node, "weights", &weights.collect::<Vec<_>>(), take.times.len());
        }
    }
    let Channels { samplers, channels, .. } = out;
    document
        .add("animations", json!({"name": take.name, "samplers": samplers, "channels": channels}));
}

impl Channels<'_> {
    fn add_changes<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        keys: &[[f32; N]],
        rest: [f32; N],
    ) {
        if keys.iter().any(|key| *key != keys[0]) {
            self.add(node, path, keys, keys.len());
        } else if keys[0] != rest {
            self.add(node, path, &keys[..1], 1);
        }
    }

    /// A channel with keys at the first time only, or at them all.
    fn add<const N: usize>(&mut self, node: usize, path: &str, values: &[[f32; N]], keys: usize) {
        let known = &mut self.inputs[usize::from(keys > 1)];
        let input = *known.get_or_insert_with(|| add_times(self.document, &self.times[..keys]));
        self.push(node, path, input, values);
    }

    /// Scales a node to nothing until some key, which is not the first.
    fn add_entrance(&mut self, node: usize, key: usize, scale: [f32; 3]) {
        let input = add_times(self.document, &self.times[key - 1..=key]);
        self.push(node, "scale", input, &[[0.0; 3], scale]);
    }

    fn push<const N: usize>(&mut self, node: usize, path: &str, input: usize, values: &[[f32; N]]) {
        let target = json!({"node": node, "path": path});
        self.channels.push(json!({"sampler": self.samplers.len(), "target": target}));
        self.samplers.push(json!({"input": input, "output": self.document.accessor(values, None)}));
    }
}

fn add_times(document: &mut Document, times: &[f32]) -> usize {
    let times = times.as_chunks::<1>().0;
    let accessor = document.accessor(times, None);
    document.bounded(accessor, times)
}

pub fn unit(rotation: [f32; 4]) -> [f32; 4] {
    Vec4::from(rotation).normalize_or(Vec4::W).clamp(Vec4::NEG_ONE, Vec4::ONE).into()
}

/// Each on the same side as the one before, for players that blend the four numbers one by one.
fn rotations(keys: &[Transform], rest: [f32; 4]) -> Vec<[f32; 4]> {
    let mut last = Vec4::from(rest);
    let turn = |key: &Transform| {
        let rotation = Vec4::from(unit(key.rotation));
        last = if rotation.dot(last) < 0.0 { -rotation } else { rotation };
        last.to_array()
    };
    keys.iter().map(turn).collect()
}
