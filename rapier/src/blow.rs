//! An impulse on one body of a ragdoll.

use rapier3d::glamx::Mat3;
use rapier3d::prelude::*;

use crate::part::Part;

/// In metres a second: the most that a blow adds at the point that it hits by moving a limb, and by moving all that is simulated.
const FASTEST_LIMB: f32 = 2.0;
const FASTEST_THROW: f32 = 30.0;

/// A light limb cannot take a heavy blow alone without flailing. So the body that is hit and all that hangs from it take what they
/// can, as one, and pass the rest to its parent and all that hangs from that. No momentum is lost.
pub fn strike(bodies: &mut RigidBodySet, parts: &[Part], hit: usize, impulse: Vector) {
    let (way, mut left) = (impulse.normalize_or_zero(), impulse.length());
    if left == 0.0 || parts.iter().any(|part| bodies.get(part.body).is_none()) {
        return;
    }
    let lineage = |index: usize| {
        std::iter::successors(Some(index), |&it| parts[it].parent)
            .take_while(|&it| !parts[it].is_animated)
    };
    let middle = |bodies: &RigidBodySet, part: &Part| *bodies[part.body].position() * part.middle();
    let (point, last) = (middle(bodies, &parts[hit]), lineage(hit).last());
    for top in lineage(hit) {
        let below = (0..parts.len()).filter(|&index| lineage(index).any(|it| it == top));
        let below = below.map(|index| &parts[index]);
        let mass: f32 = below.clone().map(|part| part.mass).sum();
        let centre =
            below.clone().map(|part| middle(bodies, part) * part.mass).sum::<Vector>() / mass;
        // For each kilogram, so that its inverse is within range at any size.
        let inertia = below.clone().map(|part| {
            let arm = middle(bodies, part) - centre;
            let outer = Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
            (Mat3::IDENTITY * (part.inertia / part.mass + arm.length_squared()) - outer)
                * (part.mass / mass)
        });
        let lever = (point - centre).cross(way);
        let spin = Some(inertia.sum::<Mat3>().inverse() * lever)
            .filter(|it| it.is_finite())
            .unwrap_or_default();

        let fastest = if Some(top) == last { FASTEST_THROW } else { FASTEST_LIMB };
        let speed = (left / mass).min(fastest / (1.0 + spin.dot(lever).max(0.0)));
        for part in below {
            let gain = way + spin.cross(middle(bodies, part) - centre);
            let body = &mut bodies[part.body];
            body.set_linvel(body.linvel() + gain * speed, true);
            body.set_angvel(body.angvel() + spin * speed, true);
        }
        left = (left - speed * mass).max(0.0);
    }
}
