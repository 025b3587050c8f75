//! The vocabulary of posing: where the trunk, the hands and the feet are at one instant.

use glam::{DQuat, DVec3, EulerRot, dvec3};

use super::body::Body;
use super::ease::mix_fields;
use super::figure::{OUTWARD, Sole};

/// A rotation, from `(pitch, yaw, roll)` in degrees: positive is forward and down, to the left, and
/// left side up.
pub fn turn(angles: DVec3) -> DQuat {
    let [pitch, yaw, roll] = angles.to_array().map(f64::to_radians);
    DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
}

/// A whole pose. Mixing two keeps a foot planted if both have it in the same place.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    /// Where the root has travelled to. It carries everything but the feet.
    pub root: DVec3,
    /// The root's yaw.
    pub heading: f64,
    /// How far the pelvis is from where it rests.
    pub pelvis: DVec3,
    /// The [`turn`] of the pelvis. This and the next two are each from the root, not from one
    /// another.
    pub hips: DVec3,
    pub chest: DVec3,
    pub head: DVec3,
    pub arms: [Arm; 2],
    pub feet: [Foot; 2],
}
mix_fields!(Stance: root, heading, pelvis, hips, chest, head, arms, feet);

impl Stance {
    /// At ease: knees unlocked, toes a little out, arms hanging.
    pub fn standing(body: &Body) -> Self {
        Self {
            root: DVec3::ZERO,
            heading: 0.0,
            pelvis: dvec3(0.0, -0.009, 0.02) * body.leg(),
            hips: DVec3::ZERO,
            chest: DVec3::ZERO,
            head: DVec3::ZERO,
            arms: [Arm::hanging(body, -4.0, 10.0, 18.0); 2],
            feet: OUTWARD.map(|out| Foot::flat(out * 0.68 * body.hips, 0.0, out * 9.0)),
        }
    }
}

/// An arm in the chest's frame, from midway between the shoulders. X is outward, so a value suits
/// either side.
#[derive(Clone, Copy, Debug)]
pub struct Arm {
    pub wrist: DVec3,
    /// The way the elbow points.
    pub elbow: DVec3,
    /// The hand's rotation from rest; see [`hand`].
    pub hand: DQuat,
    /// How far the collarbone is raised.
    pub shrug: f64,
    /// How far the collarbone is brought forward.
    pub reach: f64,
    /// From the thumb to the little finger: 0 is straight and 1 is a fist.
    pub curl: [f64; 5],
}
mix_fields!(Arm: wrist, elbow, hand, shrug, reach, curl);

/// Fingers left to themselves.
pub const RELAXED: [f64; 5] = [0.45, 0.22, 0.29, 0.35, 0.4];

/// A hand whose fingers point along `fingers`, with its palm towards `palm`.
pub fn hand(fingers: DVec3, palm: DVec3) -> DQuat {
    let along = fingers.normalize();
    let back = -palm.reject_from_normalized(along).normalize();
    DQuat::from_rotation_axes(along, back, along.cross(back))
}

impl Arm {
    /// An arm by its angles: `swing` forward and `spread` outward from straight down, and `bend` at
    /// the elbow.
    pub fn hanging(body: &Body, swing: f64, spread: f64, bend: f64) -> Self {
        // A forearm turns in towards the belly as it comes forward, and out to clear the hip as it
        // goes back.
        let inward = turn(DVec3::Y * -(6.0 + 0.06 * bend + 0.25 * swing));
        let upper = turn(dvec3(-swing, 0.0, spread)) * inward * turn(DVec3::Z * -90.0);
        let lower = upper * turn(DVec3::Y * -bend);
        let shoulder = DVec3::X * body.shoulders / 2.0;
        Self {
            wrist: shoulder + upper * DVec3::X * body.upperarm + lower * DVec3::X * body.lowerarm,
            elbow: upper.slerp(lower, 0.5) * DVec3::NEG_Z,
            hand: lower * turn(DVec3::Z * -6.0),
            shrug: 0.0,
            reach: 0.0,
            curl: RELAXED,
        }
    }

    /// Swung further forward from the shoulder, as a whole.
    pub fn swung(self, angle: f64) -> Self {
        let by = turn(DVec3::X * -angle);
        Self { wrist: by * self.wrist, elbow: by * self.elbow, hand: by * self.hand, ..self }
    }
}

/// A foot, in model space. Whatever its angles, it touches the floor when `at.y` is zero, and never
/// sinks in.
#[derive(Clone, Copy, Debug)]
pub struct Foot {
    /// The point of the sole beneath the ankle, were the foot flat.
    pub at: DVec3,
    pub yaw: f64,
    /// Positive lifts the heel, and negative lifts the toes.
    pub pitch: f64,
    /// With the heel lifted: 1 bends at the ball and leaves the toes flat, and 0 stands on their
    /// tips.
    pub flex: f64,
    /// The yaw of the plane in which its leg swings.
    pub facing: f64,
}
mix_fields!(Foot: at, yaw, pitch, flex, facing);

impl Foot {
    pub fn flat(x: f64, z: f64, yaw: f64) -> Self {
        Self { at: dvec3(x, 0.0, z), yaw, pitch: 0.0, flex: 1.0, facing: 0.0 }
    }

    /// Turned about the origin.
    pub fn turned(self, yaw: f64) -> Self {
        let at = turn(DVec3::Y * yaw) * self.at;
        Self { at, yaw: self.yaw + yaw, facing: self.facing + yaw, ..self }
    }

    pub fn moved(self, by: DVec3) -> Self {
        Self { at: self.at + by, ..self }
    }

    pub fn rotation(&self) -> DQuat {
        turn(dvec3(self.pitch, self.yaw, 0.0))
    }

    pub fn toe_rotation(&self) -> DQuat {
        turn(dvec3(self.pitch - self.pitch.max(0.0) * self.flex, self.yaw, 0.0))
    }

    /// Where the ankle is once the foot has rolled onto its heel or its toes.
    pub fn ankle(&self, body: &Body) -> DVec3 {
        let sole = Sole::of(body);
        let flat = |point| self.at + turn(DVec3::Y * self.yaw) * point;
        if self.pitch < 0.0 {
            return flat(sole.heel) + self.rotation() * (sole.ankle - sole.heel);
        }
        let ball = flat(sole.tip) + self.toe_rotation() * (sole.ball - sole.tip);
        ball + self.rotation() * (sole.ankle - sole.ball)
    }
}
