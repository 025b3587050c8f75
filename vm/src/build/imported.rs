//! An asset as a program uses it, whether it was read from its own files or from a baked one.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use posec_assets::{Asset, Joint, Kind, needs_scale};
use posec_kernels::Transform;
use posec_lang::{AssetInfo, AssetKind, ClipInfo, JointInfo, Packing, Span};
use posec_package::ragdoll::Ragdoll;

use super::packer::{Packed, Recipes};

pub struct Imported {
    /// From a baked file, it is only a skeleton and an avatar.
    pub asset: Arc<Asset>,
    pub kind: AssetKind,
    pub hips: usize,
    pub clips: Vec<ClipInfo>,
    pub curves: Vec<String>,
    pub morphs: Vec<(String, f32)>,
    pub store: Store,
    /// Those that have been worked out for it, or that a baked file holds, each with the digest of what it was made from.
    pub ragdolls: Mutex<Vec<(u128, Ragdoll)>>,
}

pub enum Store {
    Made(Recipes),
    Baked {
        /// Each with the index of the asset whose skeleton its joints fit.
        clips: HashMap<BakedAs, (Arc<Packed>, Option<u32>)>,
        /// The poses that retargets take for a rest, each with its take and time.
        stills: Vec<((u32, f32), Vec<Transform>)>,
    },
}

/// A clip's name, how many of its asset's had that name before it, the skeleton that it was made for if no other can share
/// it, and whether its travel was asked for.
pub type BakedAs = (String, u32, Option<String>, bool);

pub fn joint_info(joint: &Joint) -> JointInfo {
    JointInfo {
        name: joint.name.clone(),
        parent: joint.parent.map(|parent| parent.0.into()),
        position: joint.rest.position,
        rotation: joint.rest.rotation,
        scale: joint.rest.scale,
    }
}

impl Imported {
    pub fn new(asset: Asset) -> Self {
        let clips = asset.clips.iter().map(|clip| ClipInfo {
            name: clip.name.clone(),
            duration: clip.duration,
            first_key: clip.first_key(),
            scaled: needs_scale(&asset.skeleton, [clip]),
        });
        let mut seen = HashSet::new();
        let curves = asset.clips.iter().flat_map(|clip| &clip.curves).map(|curve| &*curve.name);
        let curves = curves.chain(asset.avatar.rig.curves());
        let morphs = asset.meshes.iter().flat_map(|mesh| &mesh.morphs);
        Self {
            kind: match asset.kind {
                Kind::Body => AssetKind::Body,
                Kind::Curves => AssetKind::Curves,
                Kind::Flipbook(_) => AssetKind::Flipbook,
            },
            hips: asset.hips().index(),
            clips: clips.collect(),
            curves: curves
                .filter(|name| seen.insert(name.to_lowercase()))
                .map(Into::into)
                .collect(),
            morphs: morphs.map(|morph| (morph.name.clone(), morph.rest)).collect(),
            store: Store::Made(Mutex::default()),
            asset: Arc::new(asset),
            ragdolls: Mutex::default(),
        }
    }

    /// The local transforms at a time in a take.
    pub fn still(&self, (take, time): (u32, f32)) -> Option<Vec<Transform>> {
        match &self.store {
            Store::Made(_) => {
                Some(self.asset.clips[take as usize].sample(&self.asset.skeleton, time))
            }
            Store::Baked { stills, .. } => {
                stills.iter().find(|it| it.0 == (take, time)).map(|it| it.1.clone())
            }
        }
    }

    /// What the checker is told of it.
    pub fn info(&self, name: String, span: Span, packing: Packing) -> AssetInfo {
        let skeleton = &self.asset.skeleton;
        AssetInfo {
            name,
            span,
            joints: skeleton.joints.iter().map(joint_info).collect(),
            real_joints: skeleton.joints.len(),
            clips: self.clips.clone(),
            scaled: needs_scale(skeleton, []),
            kind: self.kind,
            curves: self.curves.clone(),
            morphs: self.morphs.clone(),
            avatar: self.asset.avatar.rig.clone(),
            packing,
            chains: Vec::new(),
        }
    }
}
