//! Retargeting within one hierarchy. A joint takes its namesake's rotation as it is, and its position through a mode.

use std::collections::HashMap;

use glam::{DMat3, DVec3};
use posec_kernels::{JointId, Layout, Refit, Transform};

use super::place::{between, in_model, links};
use super::{RetargetError, Side, recognise};
use crate::space::vector;

/// Where a retargeted joint's position comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Translation {
    Skeleton,
    Animation,
    AnimationScaled,
    OrientAndScale,
}

/// As a share of the skeleton's size, a bone shorter than this has no length to compare.
const SHORTEST: f64 = 1e-4;

pub(super) struct Named {
    /// For each of the target's joints.
    joints: Vec<Follower>,
    pub ratio: f64,
}

struct Follower {
    source: Option<usize>,
    mode: Translation,
    /// Its position is `map * source + offset`.
    map: DMat3,
    offset: DVec3,
    scale: DVec3,
    rest: Transform,
}

/// The length of the legs; or without any, the height of the hips; or else the length of all the bones.
fn sizes(side: &Side) -> [f64; 3] {
    let places = in_model(&side.skeleton, &side.skeleton.rest_pose());
    let found = recognise(&side.skeleton).chains;
    let legs =
        found.iter().filter(|chain| chain.is_leg()).flat_map(|leg| links(&places, &leg.joints));
    let bones = side.skeleton.joints.iter().map(|joint| vector(joint.rest.position).length());
    [legs.sum(), places[side.hips.index()].position.y, bones.sum()]
}

impl Named {
    pub fn new(source: &Side, target: &Side, modes: &[Translation]) -> Result<Self, RetargetError> {
        let [from, to] = [source, target].map(|side| side.skeleton.with_virtuals(&side.virtuals));
        let ids: HashMap<&str, usize> =
            from.joints.iter().map(|joint| &*joint.name).zip(0..).collect();
        let sizes = [source, target].map(sizes);
        let comparable = (0..3).find(|&size| sizes.iter().all(|own| own[size] > SHORTEST * own[2]));
        let ratio = comparable.map_or(1.0, |size| sizes[1][size] / sizes[0][size]);
        let carries_hips = target.skeleton.above([target.hips]);

        let follower = |(index, (joint, &mode)): (usize, (&crate::Joint, &Translation))| {
            let source = ids.get(&*joint.name).copied();
            let theirs = source.map_or(joint.rest, |source| from.joints[source].rest);
            let [old, new] = [theirs.position, joint.rest.position].map(vector);
            let has_length = old.length() > SHORTEST * sizes[0][2] / from.joints.len() as f64;
            let growth = match carries_hips.get(index) {
                _ if has_length => new.length() / old.length(),
                // A root has no length of its own, and travels as far as the legs take it.
                Some(true) => ratio,
                _ => 1.0,
            };
            let (map, offset) = match mode {
                Translation::Skeleton => (DMat3::ZERO, new),
                Translation::Animation => (DMat3::IDENTITY, DVec3::ZERO),
                Translation::AnimationScaled => (DMat3::IDENTITY * growth, DVec3::ZERO),
                Translation::OrientAndScale if has_length => {
                    (DMat3::from_quat(between(old, new)) * growth, DVec3::ZERO)
                }
                Translation::OrientAndScale => (DMat3::IDENTITY * growth, new - old * growth),
            };
            let scale =
                Some(vector(joint.rest.scale) / vector(theirs.scale)).filter(|it| it.is_finite());
            Follower {
                source,
                mode,
                map,
                offset,
                scale: scale.unwrap_or(DVec3::ONE),
                rest: joint.rest,
            }
        };
        let joints: Vec<_> = to.joints.iter().zip(modes).enumerate().map(follower).collect();
        let has_any = joints.iter().any(|joint| joint.source.is_some());
        has_any.then_some(Self { joints, ratio }).ok_or(RetargetError::NoNames)
    }

    /// The same as a vector pass, if each joint is in its namesake's lane and has its scale.
    pub fn refit(&self, source: &Side, target: &Side, layout: &Layout) -> Option<Refit> {
        let parents = |side: &Side| -> Vec<_> {
            side.skeleton.with_virtuals(&side.virtuals).joints.iter().map(|it| it.parent).collect()
        };
        let is_level = |(index, joint): (usize, &Follower)| {
            joint.source == Some(index) && joint.scale.abs_diff_eq(DVec3::ONE, 1e-4)
        };
        (parents(source) == parents(target) && self.joints.iter().enumerate().all(is_level)).then(
            || {
                Refit::new(layout, |joint| {
                    let Follower { map, offset, .. } = self.joints[joint.index()];
                    [map.x_axis, map.y_axis, map.z_axis, offset]
                        .map(|column| column.as_vec3().into())
                })
            },
        )
    }

    pub fn has_source(&self, joint: usize) -> bool {
        self.joints[joint].source.is_some()
    }

    /// Whether the position of a joint of the source goes over unchanged.
    pub fn is_as_animated(&self, source: JointId) -> bool {
        let is_it =
            |it: &Follower| it.source == Some(source.index()) && it.mode == Translation::Animation;
        self.joints.iter().any(is_it)
    }

    pub fn apply(&self, source: &[Transform], is_additive: bool, out: &mut [Transform]) {
        for (joint, out) in self.joints.iter().zip(out) {
            let (rest, offset, scale) = match is_additive {
                true => (Transform::IDENTITY, DVec3::ZERO, DVec3::ONE),
                false => (joint.rest, joint.offset, joint.scale),
            };
            *out = joint.source.map_or(rest, |index| Transform {
                position: (joint.map * vector(source[index].position) + offset).as_vec3().into(),
                rotation: source[index].rotation,
                scale: (vector(source[index].scale) * scale).as_vec3().into(),
            });
        }
    }
}
