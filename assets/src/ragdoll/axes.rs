//! The axes that a body's angles are measured about. They come from the rest pose alone, so a range means the same whatever
//! clips there are. X lies along the bone, and a turn about Y bends it the way that it flexes.

use glam::{DMat3, DQuat, DVec3};

use super::layout::{Layout, Role, Segment};

/// In radians: a hinge that is bent this far at rest shows which way it folds, and one that is bent further shows its plane too.
const TELLS_SIDE: f64 = 0.15;
const TELLS_PLANE: f64 = 0.45;

/// Both are in model space, at rest.
pub(super) struct Axes {
    /// The body's own.
    pub own: DQuat,
    /// Where those lie when all its angles are zero.
    pub zero: DQuat,
}

impl Axes {
    pub fn new(layout: &Layout, index: usize) -> Self {
        let segment = &layout.segments[index];
        let (along, left) = (direction(layout, segment), layout.left);
        let at_rest = |own| Self { own, zero: own };
        match segment.role {
            Role::Hips | Role::Spine | Role::Neck | Role::Head => at_rest(frame(along, left)),
            Role::Tail | Role::Foot | Role::UpperLeg | Role::Paw => at_rest(frame(along, -left)),
            Role::Other => at_rest(frame(along, along.cross(DVec3::NEG_Y).normalize_or(left))),
            Role::Hand => at_rest(frame(along, along.cross(layout.forward).normalize_or(-left))),
            Role::Thigh => Self { own: frame(along, -left), zero: frame(DVec3::NEG_Y, -left) },
            Role::UpperArm => {
                let outward = left * side(layout, segment);
                let elbow = segment.after.and_then(|joint| layout.body_of(joint));
                let below = elbow.map_or(along, |elbow| direction(layout, &layout.segments[elbow]));
                let own = frame(along, hinge(layout, [along, below], true));
                Self { own, zero: frame(outward, outward.cross(layout.forward)) }
            }
            Role::Forearm | Role::Calf | Role::LowerLeg => {
                let above = incoming(layout, segment).unwrap_or(along);
                let axis = hinge(layout, [above, along], segment.folds_forwards);
                Self { own: frame(along, axis), zero: frame(above, axis) }
            }
        }
    }
}

/// One for a joint on the character's left, and minus one on its right.
pub(super) fn side(layout: &Layout, segment: &Segment) -> f64 {
    (layout.at(segment.joint) - layout.at(layout.segments[0].joint)).dot(layout.left).signum()
}

/// The rotation that takes X to a direction, and Y as near as it can to another.
pub(super) fn frame(x: DVec3, y: DVec3) -> DQuat {
    let z = Some(x.cross(y)).filter(|z| z.length() > 1e-6).unwrap_or(x.any_orthonormal_vector());
    let z = z.normalize();
    DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize()
}

fn incoming(layout: &Layout, segment: &Segment) -> Option<DVec3> {
    (layout.at(segment.joint) - layout.at(segment.before?)).try_normalize()
}

/// The way that a segment points.
fn direction(layout: &Layout, segment: &Segment) -> DVec3 {
    let long_enough = |way: DVec3| (way.length() > 0.02 * layout.size).then(|| way.normalize());
    let to_next = segment.after.map(|after| layout.at(after) - layout.at(segment.joint));
    let (reach, incoming) = (layout.reach(segment.joint), incoming(layout, segment));
    let own = match segment.role {
        Role::Hips | Role::Spine if layout.is_biped => layout.trunk.try_normalize(),
        Role::Head if layout.is_biped => Some(DVec3::Y),
        Role::Head => incoming,
        Role::Foot => long_enough(reach.with_y(0.0)).or(Some(layout.forward)),
        Role::Hips | Role::Spine if to_next.is_none() => incoming,
        _ => to_next.and_then(long_enough).or(long_enough(reach)).or(incoming),
    };
    own.unwrap_or(DVec3::Y)
}

/// The axis about which a limb folds between two of its bones.
fn hinge(layout: &Layout, [above, below]: [DVec3; 2], folds_forwards: bool) -> DVec3 {
    let sideways = if folds_forwards { -layout.left } else { layout.left };
    let is_arm = layout.is_biped && folds_forwards;
    let usual = if is_arm { above.cross(layout.forward).normalize_or(sideways) } else { sideways };
    let shown = above.cross(below);
    let is_sideways = shown.normalize_or_zero().dot(usual).abs() < 0.7;
    if above.angle_between(below) > TELLS_PLANE && (layout.is_biped || !is_sideways) {
        return shown.normalize_or(usual);
    }
    // A person's limb that rests a little past straight still folds as a person's does.
    if !layout.is_biped && shown.dot(usual) < -TELLS_SIDE { -usual } else { usual }
}
