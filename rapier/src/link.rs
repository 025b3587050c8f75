//! The joint between a body and its parent: its anchor, its limits, its friction, and the pull towards its goal's angles.
//!
//! Rapier's angles are true only near zero. So before each of its steps, both of the joint's frames are set to where the body now is,
//! and the limits and the motors are given as what is left to turn from there.

use std::f32::consts::TAU;

use posec_package::ragdoll::Limits;
use rapier3d::glamx::Mat3;
use rapier3d::prelude::*;

use crate::limits::{Linear, LiveLimits};
use crate::part::Part;
use crate::spring::Spring;
use crate::state::{turn_between, turned};

/// A limp joint's friction, as a share of the torque that would hold up all that hangs from it, and what that grows to as it settles.
const FRICTION: [f32; 2] = [0.07, 0.35];
/// For each second: the damping of a joint's turning, against the inertia of all that hangs from it.
const DAMPING: f32 = 2.0;
/// The share of a strength's spring that a joint's motors add to the pull in the world.
const MOTORS: f32 = 0.5;
/// In radians a second, the most natural frequency that the motors have.
const STIFFEST: f32 = 20.0;
/// A body with this much strength keeps so near its goal that its joint's frames serve for two of Rapier's steps.
const STRONG: f32 = 0.5;
/// The cosine of half of the most that a goal turns in one of Rapier's steps, unless it jumps.
const JUMP: f32 = 0.985;

/// Of a body and all that hangs from it, held out straight, about its joint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    pub inertia: f32,
    /// The torque of its weight.
    pub torque: f32,
}

/// What a ragdoll's joints share in one of Rapier's steps.
#[derive(Clone, Copy)]
pub struct Step {
    pub dt: f32,
    /// The share of the whole step that has passed when it ends.
    pub share: f32,
    /// How much quicker than a person the ragdoll is.
    pub pace: f32,
    /// From 0 to 1, how nearly it has come to rest.
    pub settling: f32,
}

#[derive(Clone, Debug)]
pub struct Link {
    /// The index of the parent, and of the body.
    pub pair: [usize; 2],
    /// Where the joint is in the parent's frame, at the start and the end of the step.
    pub anchors: [Vector; 2],
    joint: ImpulseJointHandle,
    limits: LiveLimits,
    load: Load,
    /// Whether both bodies are at full strength. The pull in the world then holds the angles, which may be whatever the clip's are.
    is_held: bool,
    /// If the last of Rapier's steps set frames that will serve for one more: how far the goal turns about each of their axes in a step.
    reusable: Option<[f32; 3]>,
}

impl Link {
    pub fn new(
        rapier: &mut PhysicsWorld,
        parts: &[Part],
        pair: [usize; 2],
        limits: &Limits,
        load: Load,
    ) -> Self {
        let [parent, body] = pair.map(|index| parts[index].body);
        let data = GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES);
        let (joint, limits) =
            (rapier.insert_impulse_joint(parent, body, data), LiveLimits::new(limits));
        let mut link = Self {
            pair,
            anchors: [Vector::ZERO; 2],
            joint,
            limits,
            load,
            is_held: false,
            reusable: None,
        };
        link.restart(&rapier.bodies, parts);
        link
    }

    fn bodies<'a>(&self, bodies: &'a RigidBodySet, parts: &[Part]) -> Option<[&'a RigidBody; 2]> {
        let [parent, part] = self.parts(parts);
        Some([bodies.get(parent.body)?, bodies.get(part.body)?])
    }

    fn parts<'a>(&self, parts: &'a [Part]) -> [&'a Part; 2] {
        [&parts[self.pair[0]], &parts[self.pair[1]]]
    }

    /// Takes the joint as it is.
    pub fn restart(&mut self, bodies: &RigidBodySet, parts: &[Part]) {
        let Some(poses) = self.bodies(bodies, parts).map(|it| it.map(RigidBody::position)) else {
            return;
        };
        self.anchors = [poses[0].inverse_transform_point(poses[1].translation); 2];
        self.limits.restart(poses);
    }

    /// Takes the goals and the anchor for the end of the next step.
    pub fn drive(&mut self, parts: &[Part], anchor: Vector) {
        let parts = self.parts(parts);
        let is_pulled = parts[1].strength > 0.0 && parts.iter().any(|part| part.strength < 1.0);
        self.limits.aim(is_pulled.then(|| [&parts[0].path.end, &parts[1].path.end]));
        (self.anchors[1], self.reusable) = (anchor, None);
    }

    /// Readies one of Rapier's steps.
    pub fn advance(&mut self, rapier: &mut PhysicsWorld, parts: &[Part], step: Step) {
        let awake = |bodies: &[&RigidBody; 2]| bodies.iter().any(|body| !body.is_sleeping());
        let Some(bodies) = self.bodies(&rapier.bodies, parts).filter(awake) else { return };
        let Some(joint) = rapier.impulse_joints.get_mut(self.joint, false) else { return };
        let (joint, parts, poses) =
            (&mut joint.data, self.parts(parts), [bodies[0].position(), bodies[1].position()]);

        joint.local_frame1.translation = self.anchors[0].lerp(self.anchors[1], step.share);
        if let Some(turns) = self.reusable.take() {
            return joint.motors[3..]
                .iter_mut()
                .zip(turns)
                .for_each(|(it, turn)| it.target_pos += turn);
        }
        let is_held = parts.iter().all(|part| part.strength == 1.0);
        if std::mem::replace(&mut self.is_held, is_held) && !is_held {
            self.limits.restart(poses);
        }
        // No joint could follow a clip that jumps to another pose, and each held body gets there by itself.
        let jumps = |part: &&Part| part.goals[0].rotation.dot(part.goals[1].rotation).abs() < JUMP;
        joint.set_enabled(
            !(parts.iter().all(|it| it.is_animated) || is_held && parts.iter().any(jumps)),
        );
        joint.locked_axes = JointAxesMask::LOCKED_SPHERICAL_AXES;
        joint.motor_axes = if is_held { JointAxesMask::empty() } else { JointAxesMask::ANG_AXES };
        joint.limit_axes = joint.motor_axes;
        if is_held {
            return;
        }

        let (spin, is_powered) = (bodies[1].angvel() - bodies[0].angvel(), parts[1].strength > 0.0);
        let linear = self.limits.advance(poses, spin, step.dt);
        set_limits(joint, &linear, poses);
        match is_powered {
            true => self.set_motors(joint, linear.axes, parts, poses, step),
            false => self.set_friction(joint, linear.axes, spin, step),
        }
    }

    fn set_motors(
        &mut self,
        joint: &mut GenericJoint,
        axes: [Vector; 3],
        parts: [&Part; 2],
        poses: [&Pose; 2],
        step: Step,
    ) {
        // Where the body would be at the start and the end of the step, if it were at its goal's angles.
        let [from, to] = [0, 1].map(|at| {
            poses[0].rotation
                * parts[0].goals[at].rotation.conjugate()
                * parts[1].goals[at].rotation
        });
        let (behind, turn) = (turn_between(poses[1].rotation, from), turn_between(from, to));
        let spring =
            Spring::new(parts[1].strength, step.pace).no_stiffer_than(STIFFEST * step.pace);
        self.reusable = (parts[1].strength >= STRONG).then(|| axes.map(|axis| turn.dot(axis)));
        let following = MOTORS * spring.damping();
        let damping = following + DAMPING * step.pace * (1.0 - parts[1].strength);
        for (motor, axis) in joint.motors[3..].iter_mut().zip(axes) {
            *motor = JointMotor {
                model: MotorModel::ForceBased,
                stiffness: self.load.inertia * MOTORS * spring.stiffness(),
                damping: self.load.inertia * damping,
                target_pos: (behind + turn / 2.0).dot(axis).clamp(-3.0, 3.0),
                target_vel: turn.dot(axis) / step.dt * following / damping,
                ..JointMotor::default()
            };
        }
    }

    /// Friction is a motor that would stop the joint at once, but has only so much torque.
    fn set_friction(&self, joint: &mut GenericJoint, axes: [Vector; 3], spin: Vector, step: Step) {
        let friction =
            self.load.torque * (FRICTION[0] + (FRICTION[1] - FRICTION[0]) * step.settling);
        for (motor, axis) in joint.motors[3..].iter_mut().zip(axes) {
            *motor = JointMotor {
                model: MotorModel::ForceBased,
                damping: self.load.inertia * 1e4,
                max_force: friction
                    + self.load.inertia * DAMPING * step.pace * spin.dot(axis).abs(),
                ..JointMotor::default()
            };
        }
    }
}

fn set_limits(joint: &mut GenericJoint, Linear { axes, left }: &Linear, poses: [&Pose; 2]) {
    let mut astray = Vector::ZERO;
    for (index, axis) in [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter().enumerate()
    {
        let [min, max] = left[index].unwrap_or([-TAU, TAU]);
        joint.limits[axis as usize] = JointLimits { min, max, impulse: 0.0 };
        // An angle with no range is locked, which is steadier than two limits.
        if min == max {
            joint.locked_axes |= axis.into();
            astray += axes[index] * min;
        }
    }
    let frame = Rotation::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2])).normalize();
    joint.local_frame1.rotation = poses[0].rotation.conjugate() * turned(frame, astray);
    joint.local_frame2.rotation = poses[1].rotation.conjugate() * frame;
}
