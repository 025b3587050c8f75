//! A run of a graph, kept frame by frame until it is written.

use posec_assets::Asset;
use posec_kernels::Transform;

use crate::error::Error;

/// In bytes, before the channels that never change are dropped.
const LARGEST: u64 = 1 << 30;

pub struct Take<'a> {
    pub(super) asset: &'a Asset,
    pub(super) name: &'a str,
    /// In seconds, and rising.
    pub(super) times: Vec<f32>,
    /// For each joint and then the carrier, its local transform at each time.
    pub(super) nodes: Vec<Vec<Transform>>,
    /// For each morph of each mesh, its weight at each time.
    pub(super) morphs: Vec<Vec<f32>>,
}

impl<'a> Take<'a> {
    /// Refuses more `frames` than it could hold.
    pub fn new(asset: &'a Asset, name: &'a str, frames: u32) -> Result<Self, Error> {
        let nodes = asset.skeleton.joints.len() + 1;
        let morphs = asset.meshes.iter().map(|mesh| mesh.morphs.len()).sum();
        let most = LARGEST / (nodes * size_of::<Transform>() + morphs * size_of::<f32>()) as u64;
        if !(1..=most).contains(&frames.into()) {
            return Err(Error::Usage(format!(
                "an export of this character holds 1 to {most} frames, not {frames}; change --frames"
            )));
        }
        let (nodes, morphs) = (vec![Vec::new(); nodes], vec![Vec::new(); morphs]);
        Ok(Self { asset, name, times: Vec::new(), nodes, morphs })
    }

    /// Adds a frame, in place of the last if no time has passed. Virtual bones, which end `joints`,
    /// are left out.
    pub fn add(
        &mut self,
        time: f64,
        root: Transform,
        joints: &[Transform],
        morphs: &[f32],
    ) -> Result<(), Error> {
        let key = self.times.partition_point(|&earlier| earlier < time as f32);
        put(&mut self.times, key, time as f32);
        let named = self.asset.skeleton.joints.iter().map(|joint| joint.name.as_str()).zip(joints);
        for (keys, (name, local)) in self.nodes.iter_mut().zip(named.chain([("the root", &root)])) {
            let Transform { position, rotation, scale } = local;
            if !position.iter().chain(rotation).chain(scale).all(|part| part.is_finite()) {
                return Err(Error::Files(format!(
                    "at {time} s, the transform of {name} overflows"
                )));
            }
            put(keys, key, *local);
        }
        self.morphs.iter_mut().zip(morphs).for_each(|(keys, &weight)| put(keys, key, weight));
        Ok(())
    }
}

fn put<T>(keys: &mut Vec<T>, key: usize, value: T) {
    keys.truncate(key);
    keys.push(value);
}
