//! A joint in model space, with one scale for all its axes.

use glam::{DQuat, DVec3};
use posec_kernels::{JointId, Transform};

use crate::asset::Skeleton;
use crate::space::{quaternion, vector};

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: f64,
}

impl Place {
    pub const ORIGIN: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: 1.0 };

    pub fn child(&self, local: &Transform) -> Self {
        Self {
            position: self.position + self.rotation * (vector(local.position) * self.scale),
            rotation: self.rotation * quaternion(local.rotation),
            scale: self.scale * vector(local.scale).abs().element_sum() / 3.0,
        }
    }

    /// The local rotation that gives a child some rotation in model space.
    pub fn within(&self, rotation: DQuat) -> [f32; 4] {
        (self.rotation.conjugate() * rotation).normalize().to_array().map(|part| part as f32)
    }
}

/// The place of a joint's parent.
pub fn above(skeleton: &Skeleton, places: &[Place], joint: JointId) -> Place {
    skeleton.joints[joint.index()].parent.map_or(Place::ORIGIN, |parent| places[parent.index()])
}

/// Adds each real joint's place to a list.
pub fn extend(skeleton: &Skeleton, pose: &[Transform], places: &mut Vec<Place>) {
    let first = places.len();
    for (joint, local) in skeleton.ids().zip(pose) {
        places.push(above(skeleton, &places[first..], joint).child(local));
    }
}

pub fn in_model(skeleton: &Skeleton, pose: &[Transform]) -> Vec<Place> {
    let mut places = Vec::with_capacity(pose.len());
    extend(skeleton, pose, &mut places);
    places
}

/// The shortest turn from one direction to another, or none if either has no length.
pub fn between(from: DVec3, to: DVec3) -> DQuat {
    match from.try_normalize().zip(to.try_normalize()) {
        Some((from, to)) => DQuat::from_rotation_arc(from, to),
        None => DQuat::IDENTITY,
    }
}

/// The turn about Y from one direction on the ground to another.
pub fn yaw_between(from: DVec3, to: DVec3) -> DQuat {
    let (from, to) = (from.with_y(0.0), to.with_y(0.0));
    DQuat::from_rotation_y(libm::atan2(from.cross(to).y, from.dot(to)))
}

/// The mean position of some joints.
pub fn middle(places: &[Place], joints: impl ExactSizeIterator<Item = JointId>) -> DVec3 {
    let count = joints.len() as f64;
    joints.map(|joint| places[joint.index()].position).sum::<DVec3>() / count
}

/// From a chain's first joint to its last.
pub fn span(places: &[Place], chain: &[JointId]) -> DVec3 {
    places[chain[chain.len() - 1].index()].position - places[chain[0].index()].position
}

/// The length of each link of a chain.
pub fn links<'a>(places: &'a [Place], chain: &'a [JointId]) -> impl Iterator<Item = f64> + 'a {
    chain.windows(2).map(|link| span(places, link).length())
}
