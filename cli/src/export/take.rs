//! A run of a scene, kept frame by frame until it is written.

use std::collections::HashSet;

use glam::Mat4;
use posec::{Instance, Mount, Piece};
use posec_assets::{Asset, decompose};
use posec_kernels::Transform;

use super::scenery::SceneryTake;
use crate::driver::Driver;
use crate::error::Error;
use crate::pieces;
use crate::render_model::{Figure, RenderModel, Section};

/// In bytes, before the channels that never change are dropped.
const LARGEST: u64 = 1 << 30;

pub struct Take {
    pub(super) model: RenderModel,
    pub(super) name: String,
    frames: u32,
    /// In seconds, and rising.
    pub(super) times: Vec<f32>,
    /// For each joint, and for the carrier, its local transform at each time.
    pub(super) joints: Vec<Vec<Transform>>,
    pub(super) carrier: Vec<Transform>,
    /// For each morph of each mesh, its weight at each time.
    pub(super) morphs: Vec<Vec<f32>>,
    pub(super) scenery: SceneryTake,
}

impl Take {
    /// Refuses more `frames` than it could hold.
    pub fn new(model: RenderModel, name: &str, frames: u32) -> Result<Self, Error> {
        let (times, joints, carrier, morphs, scenery) = Default::default();
        let take =
            Self { model, name: name.into(), frames, times, joints, carrier, morphs, scenery };
        take.check_size().map(|()| take)
    }

    fn check_size(&self) -> Result<(), Error> {
        let (asset, frames) = (&self.model.asset, self.frames);
        let nodes = asset.skeleton.joints.len() + 1;
        let morphs: usize = asset.meshes.iter().map(|mesh| mesh.morphs.len()).sum();
        let most = LARGEST / (nodes * size_of::<Transform>() + morphs * size_of::<f32>()) as u64;
        if !(1..=most).contains(&frames.into()) {
            return Err(Error::Usage(format!(
                "an export of this character holds 1 to {most} frames, not {frames}; change --frames"
            )));
        }
        Ok(())
    }

    /// Evaluates a scene and adds the frame, in place of the last if no time has passed.
    pub fn add(&mut self, driver: &mut Driver) -> Result<(), Error> {
        self.model.include(driver)?;
        self.check_size()?;
        let time = driver.time();
        let key = self.times.partition_point(|&earlier| earlier < time as f32);
        self.start_frame(key);
        put(&mut self.times, key, time as f32);
        put(&mut self.carrier, key, driver.character.root());
        self.scenery.add(key, &driver.scenery());
        self.pose(key, &mut driver.character, Figure::Member(0))?;
        for (index, (name, other)) in (1..).zip(driver.others()) {
            other.with(|it| self.pose(key, it, Figure::Other(index, &name)))?;
        }
        let names = self.model.asset.skeleton.joints.iter().map(|joint| joint.name.as_str());
        let mut nodes = names.zip(&self.joints).chain([("the root", &self.carrier)]);
        nodes.try_for_each(|(name, keys)| {
            let Transform { position, rotation, scale } = &keys[key];
            let is_finite = position.iter().chain(rotation).chain(scale).all(|it| it.is_finite());
            let overflow = || format!("at {time} s, the transform of {name} overflows");
            if is_finite { Ok(()) } else { Err(Error::Files(overflow())) }
        })
    }

    fn pose(&mut self, key: usize, character: &mut Instance, figure: Figure) -> Result<(), Error> {
        let mut base = character.graph().local_pose();
        character.evaluate(&mut base);
        let sections = self.model.sections_of(character, figure)?;
        for &(piece, section) in &sections {
            let own = character.piece(piece).filter(|_| piece != Piece::BASE);
            let mut own = own.map(|own| own.graph().local_pose());
            own.iter_mut().for_each(|pose| character.copy_piece_pose(piece, pose));
            let (pose, section) = (own.as_ref().unwrap_or(&base), &self.model.sections[section]);
            if let Some(origin) = section.origin {
                let holder = |on| sections.iter().find(|it| it.0 == on);
                let mount = character.mount(piece).and_then(|it| Some((it, holder(it.on)?.1)));
                self.joints[origin][key] = match mount {
                    Some((mount, holder)) => hang(character, mount, &self.model.sections[holder]),
                    None if piece == Piece::BASE => character.root(),
                    None => Transform::IDENTITY,
                };
            }
            let joints = self.joints[section.joints.clone()].iter_mut().zip(pose.transforms());
            joints.for_each(|(keys, local)| keys[key] = *local);
            let weights = section.wiring.look(pose.curves()).morphs;
            let morphs = self.morphs[section.morphs.clone()].iter_mut().zip(weights);
            morphs.for_each(|(keys, weight)| keys[key] = weight);
        }
        Ok(())
    }

    /// The joints that have the other characters' root motion.
    pub(super) fn other_roots(&self) -> Vec<usize> {
        let origins =
            self.model.sections.iter().filter(|it| it.character > 0).flat_map(|it| it.origin);
        origins
            .filter(|&origin| self.model.asset.skeleton.joints[origin].parent.is_none())
            .collect()
    }

    /// Gives every channel its keys up to this one. Until a piece is posed it is at rest, and scaled to nothing.
    fn start_frame(&mut self, key: usize) {
        let RenderModel { asset, sections, .. } = &self.model;
        let mut absent = asset.skeleton.joints.iter().map(|joint| joint.rest).collect::<Vec<_>>();
        sections.iter().flat_map(|it| it.origin).for_each(|origin| absent[origin].scale = [0.0; 3]);
        let rests = asset.meshes.iter().flat_map(|mesh| &mesh.morphs).map(|morph| morph.rest);
        extend(&mut self.joints, key, absent);
        extend(&mut self.morphs, key, rests.collect());
    }

    /// Gives each joint and mesh of a part, a prop or another character its section's name, since players find a node by name.
    pub(super) fn name_pieces(&mut self) {
        let RenderModel { asset: Asset { skeleton, meshes, .. }, sections, .. } = &mut self.model;
        let base = &skeleton.joints[sections[0].joints.clone()];
        let mut taken: HashSet<String> = base.iter().map(|joint| joint.name.clone()).collect();
        for section in &*sections {
            let Some((piece, origin)) = section.name.as_ref().zip(section.origin) else { continue };
            // The piece's own joints have the first claim to a name.
            for joint in section.joints.clone().chain([origin]) {
                let name = &mut skeleton.joints[joint].name;
                *name = format!("{piece}.{name}");
                while !taken.insert(name.clone()) {
                    name.push('_');
                }
            }
            for mesh in &mut meshes[section.meshes.clone()] {
                mesh.name = format!("{piece}.{}", mesh.name);
            }
        }
    }
}

/// A prop's origin, relative to its parent in the file. A virtual bone has no node, so that is then its holder's origin.
fn hang(character: &mut Instance, mount: Mount, holder: &Section) -> Transform {
    let Some(joint) = mount.joint.filter(|_| holder.joint(mount.joint).is_none()) else {
        return decompose(&mount.offset);
    };
    let mut base = character.graph().model_pose();
    character.evaluate(&mut base);
    let [origin, joint, offset] = [
        pieces::origin(character, mount.on, &base),
        pieces::pose(character, mount.on, &base).matrices()[joint],
        mount.offset,
    ]
    .map(|it| Mat4::from_cols_array_2d(&it));
    decompose(&(origin.inverse() * joint * offset).to_cols_array_2d())
}

/// Makes `key` the last of each channel, with a value for it and for any before it that are missing.
fn extend<T: Clone>(channels: &mut Vec<Vec<T>>, key: usize, values: Vec<T>) {
    channels.resize(values.len(), Vec::new());
    channels.iter_mut().zip(values).for_each(|(keys, value)| put(keys, key, value));
}

fn put<T: Clone>(keys: &mut Vec<T>, key: usize, value: T) {
    keys.truncate(key);
    keys.resize(key + 1, value);
}
