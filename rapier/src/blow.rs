//! An impulse on one body of a ragdoll.

use rapier3d::prelude::*;

use crate::part::Part;

/// In metres a second: the most that a blow adds to the body that it hits, and to each one above that.
const FASTEST_LIMB: f32 = 4.0;
/// The same, for what is left after the hips, which throws the whole ragdoll.
const FASTEST_THROW: f32 = 30.0;

/// A light body cannot take a heavy blow alone without tearing its joint, so it passes what it cannot take to its parent.
pub fn strike(bodies: &mut RigidBodySet, parts: &[Part], hit: usize, impulse: Vector) {
    let (way, mut left) = (impulse.normalize_or_zero(), impulse.length());
    let mut joint = None;
    for index in std::iter::successors(Some(hit), |&index| parts[index].parent) {
        let part = &parts[index];
        if left <= 0.0 || part.is_animated {
            return;
        }
        let Some(body) = bodies.get_mut(part.body) else { return };
        let middle = *body.position() * part.middle();
        let lever = (joint.unwrap_or(middle) - middle).cross(way);
        let taken =
            left.min(FASTEST_LIMB / (1.0 / part.mass + lever.length_squared() / part.inertia));
        body.set_linvel(body.linvel() + way * (taken / part.mass), true);
        body.set_angvel(body.angvel() + lever * (taken / part.inertia), true);
        (left, joint) = (left - taken, Some(body.translation()));
    }
    let speed = (left / parts.iter().map(|part| part.mass).sum::<f32>()).min(FASTEST_THROW);
    for part in parts {
        if let Some(body) = bodies.get_mut(part.body) {
            body.set_linvel(body.linvel() + way * speed, true);
        }
    }
}
