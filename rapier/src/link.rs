//! The joint between a body and its parent: its limits, its friction, and the pull towards its goal's angles.
//!
//! Rapier's angles are true only near zero. So before each of its steps, both of the joint's frames are set to where the body now is,
//! and the limits and the motors are given as what is left to turn from there.

use posec_package::ragdoll::Limits;
use rapier3d::glamx::Mat3;
use rapier3d::prelude::*;

use crate::part::Part;
use crate::spring::Spring;
use crate::state::{rotation, turn_between, turned, within};
use crate::world::knob;

/// In radians a second, how fast a limit closes after it has been widened.
const CLOSING: f32 = 2.0;
/// In radians, the room that is left around a goal that is outside the limits.
const ROOM: f32 = 0.02;
/// A limp joint's friction, as a share of the torque that would hold up all that hangs from it.
const FRICTION: f32 = 0.05;
/// For each second: the damping of a joint's turning, against the inertia of all that hangs from it.
const DAMPING: f32 = 2.0;
/// In radians a second. Past this natural frequency, the pull in the world does the rest.
const STIFFEST: f32 = 20.0;

/// Of a body and all that hangs from it, held out straight, about its joint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    pub inertia: f32,
    /// The torque of its weight.
    pub torque: f32,
}

#[derive(Clone, Debug)]
pub struct Link {
    joint: ImpulseJointHandle,
    limits: Limits,
    /// The limits as they have been widened for a start or a goal.
    ranges: [[f32; 2]; 3],
    /// Where the joint is in the parent's frame, at the start and the end of the step.
    anchors: [Vector; 2],
    load: Load,
}

impl Link {
    pub fn new(rapier: &mut PhysicsWorld, parts: [&Part; 2], limits: &Limits, load: Load) -> Self {
        let mut data = GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
        (data.limit_axes, data.motor_axes) = (JointAxesMask::ANG_AXES, JointAxesMask::ANG_AXES);
        let joint = rapier.insert_impulse_joint(parts[0].body, parts[1].body, data);
        let ranges = limits.ranges.map(|range| {
            let [least, most] = range.map(|angle| within(angle, -7.0, 7.0));
            [least.min(most), least.max(most)]
        });
        let [in_parent, in_body] =
            [limits.in_parent, limits.in_body].map(|it| rotation(it).to_array());
        let limits = Limits { in_parent, in_body, ranges };
        let mut link = Self { joint, limits, ranges, anchors: [Vector::ZERO; 2], load };
        link.restart(parts.map(|part| rapier.bodies[part.body].position()));
        link
    }

    fn angles(&self, poses: [&Pose; 2]) -> [f32; 3] {
        self.limits.angles(poses[0].rotation.to_array(), poses[1].rotation.to_array())
    }

    /// Takes the joint as it is, with its parent and its body at two poses.
    pub fn restart(&mut self, poses: [&Pose; 2]) {
        self.anchors = [poses[0].inverse_transform_point(poses[1].translation); 2];
        self.ranges = self.limits.ranges;
        self.admit(self.angles(poses), 0.0);
    }

    fn admit(&mut self, angles: [f32; 3], room: f32) {
        for (range, angle) in self.ranges.iter_mut().zip(angles) {
            let room = if (range[0]..=range[1]).contains(&angle) { 0.0 } else { room };
            *range = [range[0].min(angle - room), range[1].max(angle + room)];
        }
    }

    /// Returns whether the anchor moves.
    pub fn move_anchor(&mut self, anchor: Vector) -> bool {
        self.anchors[1] = anchor;
        self.anchors[0] != anchor
    }

    pub fn finish(&mut self) {
        self.anchors[0] = self.anchors[1];
    }

    /// Readies one of Rapier's steps, which ends at a share of ours.
    pub fn advance(&mut self, rapier: &mut PhysicsWorld, parts: [&Part; 2], share: f32, pace: f32) {
        let dt = rapier.integration_parameters.dt;
        let [Some(parent), Some(body)] = parts.map(|part| rapier.bodies.get(part.body)) else {
            return;
        };
        if parent.is_sleeping() && body.is_sleeping() {
            return;
        }
        let is_idle = parts[0].is_animated && parts[1].is_animated;
        if is_idle && !rapier.impulse_joints.get(self.joint).is_some_and(|it| it.data.is_enabled())
        {
            return;
        }
        let Some(joint) = rapier.impulse_joints.get_mut(self.joint, false) else { return };
        let joint = &mut joint.data;
        joint.set_enabled(!is_idle);

        let angles = self.angles([parent.position(), body.position()]);
        self.close(angles, dt);
        let strength = parts[1].strength;
        if strength > 0.0 {
            self.admit(self.angles(parts.map(|part| &part.goals[1])), ROOM);
        }

        let spin = body.angvel() - parent.angvel();
        let own = *body.rotation() * Rotation::from_array(self.limits.in_body);
        let gradients = self.gradients(own, angles);
        let axes = self.axes(gradients, angles, spin * dt);
        let frame = Rotation::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])).normalize();
        let anchor = self.anchors[0].lerp(self.anchors[1], share);
        joint.local_frame1 = Pose::from_parts(anchor, parent.rotation().conjugate() * frame);
        joint.local_frame2 = Pose::from_parts(Vector::ZERO, body.rotation().conjugate() * frame);

        // Where the body would be at the start and the end, if it were at its goal's angles.
        let goal = |at: usize| {
            *parent.rotation()
                * parts[0].goals[at].rotation.conjugate()
                * parts[1].goals[at].rotation
        };
        let [behind, ahead] = match strength > 0.0 {
            true => [0, 1].map(|at| turn_between(*body.rotation(), goal(at))),
            false => [Vector::ZERO; 2],
        };
        let goal_turn = if strength > 0.0 { turn_between(goal(0), goal(1)) } else { ahead };
        let spring = Spring::new(strength, pace).no_stiffer_than(STIFFEST * pace);
        let drag = knob("K_DAMP", DAMPING) * pace;
        for (index, axis) in axes.into_iter().enumerate() {
            let rate = gradients[index].dot(axis);
            let [least, most] = self.ranges[index].map(|end| (end - angles[index]) / rate);
            let limit = &mut joint.limits[3 + index];
            (limit.min, limit.max) = (least.min(2.0).max(-2.5), most.max(-2.0).min(2.5));

            let motor = &mut joint.motors[3 + index];
            motor.model = MotorModel::ForceBased;
            if strength > 0.0 {
                motor.stiffness = self.load.inertia * spring.stiffness() * knob("K_PARENT", 0.5);
                motor.damping = self.load.inertia
                    * (spring.damping() * knob("K_PARENT", 0.5) + drag * (1.0 - strength));
                motor.target_pos = (behind + goal_turn / 2.0).dot(axis).clamp(-3.0, 3.0);
                motor.target_vel = goal_turn.dot(axis) / dt * spring.damping()
                    / (spring.damping() + drag * (1.0 - strength));
                motor.max_force = Real::MAX;
            } else {
                (motor.stiffness, motor.target_vel) = (0.0, 0.0);
                motor.damping = self.load.inertia * 1e4;
                motor.max_force = knob("K_FRIC", FRICTION) * self.load.torque
                    + drag * self.load.inertia * spin.dot(axis).abs();
            }
        }
    }

    /// Brings widened limits back: as far as the joint has come by itself, and a little further.
    fn close(&mut self, angles: [f32; 3], dt: f32) {
        for ((range, own), angle) in self.ranges.iter_mut().zip(self.limits.ranges).zip(angles) {
            range[0] = (range[0] + CLOSING * dt).max(angle - ROOM).min(own[0]);
            range[1] = (range[1] - CLOSING * dt).min(angle + ROOM).max(own[1]);
        }
    }

    /// For each angle, the vector in the world whose dot product with the joint's spin is that angle's rate.
    fn gradients(&self, own: Rotation, [twist, bend, swing]: [f32; 3]) -> [Vector; 3] {
        let untwisted = turned(own, own * Vector::X * -twist);
        let tilt = Vector::new(0.0, bend - self.limits.middle(1), swing);
        let about = tilt.normalize_or(Vector::Y);
        let around = Vector::X.cross(about);
        let angle = tilt.length().clamp(1e-3, 2.9);
        let (sine, cosine) = libm::sincosf(angle);
        let of_tilt = |axis: usize| about * about[axis] + around * (around[axis] * angle / sine);
        [Vector::X + around * (sine / (1.0 + cosine)), of_tilt(1), of_tilt(2)]
            .map(|it| untwisted * it)
    }

    /// Square axes for Rapier's three limits. That of the angle which a `turn` takes nearest to its limit is exact.
    fn axes(&self, gradients: [Vector; 3], angles: [f32; 3], turn: Vector) -> [Vector; 3] {
        let slack = [0, 1, 2].map(|index| {
            let ([least, most], next) =
                (self.ranges[index], angles[index] + gradients[index].dot(turn));
            (next - least).min(most - next)
        });
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| slack[a].total_cmp(&slack[b]));
        let mut axes = [Vector::ZERO; 3];
        for index in order {
            let shared: Vector = axes.iter().map(|&axis| axis * axis.dot(gradients[index])).sum();
            axes[index] = (gradients[index] - shared).normalize();
        }
        axes
    }
}
