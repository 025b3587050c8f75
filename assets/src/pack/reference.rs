//! The pose that an additive clip is the difference from.

use glam::DQuat;
use posec_kernels::Transform;

use crate::asset::{Joint, Skeleton};
use crate::space;

pub(super) struct Reference {
    pub pose: Vec<Transform>,
    /// If the differences of rotation are in model space, each joint's rotation there.
    pub bases: Option<Vec<DQuat>>,
}

impl Reference {
    pub fn new(skeleton: &Skeleton, pose: Vec<Transform>, in_model: bool) -> Self {
        let bases = in_model.then(|| {
            let mut bases = Vec::with_capacity(pose.len());
            for (joint, local) in skeleton.joints.iter().zip(&pose) {
                bases.push((above(&bases, joint) * space::quaternion(local.rotation)).normalize());
            }
            bases
        });
        Self { pose, bases }
    }

    /// Turns a pose into its difference from this one.
    pub fn subtract(&self, skeleton: &Skeleton, pose: &mut [Transform]) {
        for (local, reference) in pose.iter_mut().zip(&self.pose) {
            *local = difference(reference, local);
        }
        let Some(bases) = &self.bases else { return };
        let mut turns = Vec::with_capacity(bases.len());
        for ((joint, base), local) in skeleton.joints.iter().zip(bases).zip(pose) {
            let own = *base * space::quaternion(local.rotation) * base.conjugate();
            let turn = (above(&turns, joint) * own).normalize();
            local.rotation = turn.to_array().map(|x| x as f32);
            turns.push(turn);
        }
    }
}

fn above(turns: &[DQuat], joint: &Joint) -> DQuat {
    joint.parent.map_or(DQuat::IDENTITY, |parent| turns[parent.index()])
}

/// What the kernels' `add` must apply to `reference` to give `pose`.
fn difference(reference: &Transform, pose: &Transform) -> Transform {
    if reference == pose {
        return Transform::IDENTITY;
    }
    let turn = space::quaternion(reference.rotation).conjugate() * space::quaternion(pose.rotation);
    // Nothing can scale zero to anything else.
    let ratio =
        |axis: usize| Some(pose.scale[axis] / reference.scale[axis]).filter(|x| x.is_finite());
    Transform {
        position: [0, 1, 2].map(|axis| pose.position[axis] - reference.position[axis]),
        rotation: turn.to_array().map(|x| x as f32),
        scale: [0, 1, 2].map(|axis| ratio(axis).unwrap_or(1.0)),
    }
}
