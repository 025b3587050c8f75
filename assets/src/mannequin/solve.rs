//! Turns a stance into joint rotations, with two-bone IK for the limbs.

use glam::{DQuat, DVec3, dvec3};
use posec_kernels::JointId;

use super::figure::{Figure, LEFT, RIGHT};
use super::stance::{Arm, Foot, Stance, turn};

/// Each spine joint's share of the turn from the hips to the chest, summed from the bottom.
const SPINE_SHARES: [f64; 3] = [0.3, 0.65, 1.0];

/// The angles of a finger's three joints in a fist.
const FIST: [f64; 3] = [82.0, 98.0, 60.0];
const THUMB_FIST: [f64; 3] = [34.0, 38.0, 45.0];

/// Every joint's rotation and position, from its parent.
pub struct Pose {
    pub rotations: Vec<DQuat>,
    /// Only these two joints ever leave their places.
    pub positions: [(JointId, DVec3); 2],
}

impl Pose {
    pub fn solve(figure: &Figure, stance: &Stance) -> Self {
        let mut pose = Self::trunk(figure, stance);
        for side in [LEFT, RIGHT] {
            pose.leg(figure, stance, side, &stance.feet[side]);
            pose.arm(figure, side, &stance.arms[side]);
        }
        pose
    }

    /// With its limbs at rest.
    pub fn trunk(figure: &Figure, stance: &Stance) -> Self {
        let mut pose = Self {
            rotations: vec![DQuat::IDENTITY; figure.joints.len()],
            positions: [
                (figure.root, stance.root),
                (figure.pelvis, figure.offset(figure.pelvis) + stance.pelvis),
            ],
        };
        pose.rotations[figure.root.index()] = turn(DVec3::Y * stance.heading);

        let [low, middle, chest] = SPINE_SHARES.map(|share| stance.hips.lerp(stance.chest, share));
        let trunk = [stance.hips, low, middle, chest, chest.lerp(stance.head, 0.5), stance.head];
        let [first, second, third] = figure.spine;
        let joints = [figure.pelvis, first, second, third, figure.neck, figure.head];
        pose.set_chain(DQuat::IDENTITY, joints, trunk.map(turn));
        pose
    }

    /// A joint's position and rotation in model space.
    pub fn model(&self, figure: &Figure, joint: JointId) -> (DVec3, DQuat) {
        let (origin, axes) = (figure.parent(joint))
            .map_or((DVec3::ZERO, DQuat::IDENTITY), |parent| self.model(figure, parent));
        let moved = self.positions.iter().find(|moved| moved.0 == joint);
        let offset = moved.map_or(figure.offset(joint), |moved| moved.1);
        (origin + axes * offset, axes * self.rotations[joint.index()])
    }

    /// Sets a line of joints from rotations given in the same space as their parent's, `parent`.
    fn set_chain<const N: usize>(
        &mut self,
        mut parent: DQuat,
        joints: [JointId; N],
        to: [DQuat; N],
    ) {
        for (joint, rotation) in joints.into_iter().zip(to) {
            self.rotations[joint.index()] = parent.inverse() * rotation;
            parent = rotation;
        }
    }

    fn leg(&mut self, figure: &Figure, stance: &Stance, side: usize, foot: &Foot) {
        let leg = &figure.legs[side];
        let hips = turn(DVec3::Y * stance.heading) * turn(stance.hips);
        let span = foot.ankle(&figure.body) - hip(figure, stance, side);
        // The knee tracks over the foot, drawn a little towards the way the hips face.
        let hinge = (turn(DVec3::Y * foot.yaw) * DVec3::X).lerp(hips * DVec3::X, 0.35);
        let [thigh, calf] = two_bones(figure, leg.limb, DVec3::Z, span, span.cross(hinge));
        let [hip, knee, ankle] = leg.limb;
        let rotations = [thigh, calf, foot.rotation(), foot.toe_rotation()];
        self.set_chain(hips, [hip, knee, ankle, leg.ball], rotations);
    }

    /// Solves on the left, where X is outward, and mirrors the result for the right.
    fn arm(&mut self, figure: &Figure, side: usize, arm: &Arm) {
        let mirror =
            |q: DQuat| if side == LEFT { q } else { DQuat::from_xyzw(q.x, -q.y, -q.z, q.w) };
        let left = &figure.arms[LEFT];
        let collar = turn(dvec3(0.0, -arm.reach, arm.shrug));
        let shoulder = figure.at(left.clavicle) + collar * figure.offset(left.limb[0]);
        let wrist = figure.at(left.limb[0]).with_x(0.0) + arm.wrist;
        let [upper, lower] =
            two_bones(figure, left.limb, DVec3::NEG_Z, wrist - shoulder, arm.elbow);

        let joints = &figure.arms[side];
        let [shoulder, elbow, wrist] = joints.limb;
        let rotations = [collar, upper, lower, arm.hand].map(mirror);
        self.set_chain(DQuat::IDENTITY, [joints.clavicle, shoulder, elbow, wrist], rotations);

        for (finger, curl) in arm.curl.into_iter().enumerate() {
            // A finger closes onto the palm; the thumb closes across it.
            let (towards, angles) = if finger == 0 {
                (dvec3(0.45, -0.55, -0.8), THUMB_FIST)
            } else {
                (DVec3::NEG_Y, FIST)
            };
            let hinge = figure.offset(left.fingers[finger][1]).cross(towards).normalize();
            for (joint, angle) in joints.fingers[finger].into_iter().zip(angles) {
                let bend = DQuat::from_axis_angle(hinge, (angle * curl).to_radians());
                self.rotations[joint.index()] = mirror(bend);
            }
        }
    }
}

/// Where a stance puts a hip joint, in model space.
pub fn hip(figure: &Figure, stance: &Stance, side: usize) -> DVec3 {
    let pelvis = figure.at(figure.pelvis) + stance.pelvis;
    let hip = pelvis + turn(stance.hips) * figure.offset(figure.legs[side].limb[0]);
    stance.root + turn(DVec3::Y * stance.heading) * hip
}

/// The rotations from rest of a limb's two bones, such that together they cover `span`, or as much
/// of it as they can. The middle joint, which points to `rest_pole` at rest, points to `pole` and
/// bends as a hinge.
fn two_bones(
    figure: &Figure,
    limb: [JointId; 3],
    rest_pole: DVec3,
    span: DVec3,
    pole: DVec3,
) -> [DQuat; 2] {
    let rest = [figure.offset(limb[1]), figure.offset(limb[2])];
    let [upper, lower] = rest.map(DVec3::length);
    let axis = span.normalize();
    let length = span.length().min(upper + lower);
    let along = (length * length + upper * upper - lower * lower) / (2.0 * length);
    let aside = (upper * upper - along * along).max(0.0).sqrt();
    let middle = axis * along + pole.reject_from_normalized(axis).normalize() * aside;
    let bones = [middle, axis * length - middle];

    let frame = |bone: DVec3, hinge: DVec3| {
        let (bone, hinge) = (bone.normalize(), hinge.normalize());
        DQuat::from_rotation_axes(bone, hinge, bone.cross(hinge))
    };
    let rest_hinge = rest_pole.cross(rest[0] + rest[1]);
    [0, 1].map(|i| frame(bones[i], pole.cross(axis)) * frame(rest[i], rest_hinge).inverse())
}
