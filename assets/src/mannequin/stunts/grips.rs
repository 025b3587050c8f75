//! Hands that rest on something other than their own body: the floor, a ledge, or another character.

use glam::{DQuat, DVec3, dvec3};

use super::super::ease::{Mix, ease_out, keys, smooth};
use super::super::figure::{Figure, on_side};
use super::super::solve::Pose;
use super::super::stance::{Arm, Stance, hand};

/// How far a wrist is above the surface that its palm lies on, in metres.
pub const PALM: f64 = 0.03;

/// A hand, in model space.
#[derive(Clone, Copy)]
pub struct Grip {
    pub wrist: DVec3,
    /// The ways that the fingers, the palm and the elbow point.
    pub fingers: DVec3,
    pub palm: DVec3,
    pub elbow: DVec3,
    pub curl: f64,
}

impl Grip {
    /// Flat on a level surface, with the fingers forward. `at` is for the left hand.
    pub fn flat(side: usize, at: DVec3) -> Self {
        Self {
            wrist: on_side(side, at + DVec3::Y * PALM),
            fingers: on_side(side, dvec3(0.1, -0.08, 1.0)),
            palm: DVec3::NEG_Y,
            elbow: on_side(side, dvec3(0.7, 0.0, -1.0)),
            curl: 0.05,
        }
    }

    /// Taken out of the space of a joint, or of another character.
    pub fn carried(self, (origin, axes): (DVec3, DQuat)) -> Self {
        Self {
            wrist: origin + axes * self.wrist,
            fingers: axes * self.fingers,
            palm: axes * self.palm,
            elbow: axes * self.elbow,
            ..self
        }
    }
}

/// How firmly a hand holds, given the frames at which it sets out, arrives, lets go, and is free.
pub fn firmness(frame: f64, frames: [i32; 4]) -> f64 {
    let [out, on, off, free] = frames.map(f64::from);
    keys(
        frame,
        0.0,
        &[(out, 0.0, smooth), (on, 1.0, smooth), (off, 1.0, smooth), (free, 0.0, smooth)],
    )
}

impl Stance {
    /// With one hand a `share` of the way to a grip.
    pub fn gripping(self, figure: &Figure, side: usize, grip: Grip, share: f64) -> Self {
        if share == 0.0 {
            return self;
        }
        let chest = figure.spine[2];
        let (origin, axes) = Pose::trunk(figure, &self).model(figure, chest);
        let local = |way: DVec3| on_side(side, axes.inverse() * way);
        let shoulders = figure.at(figure.arms[side].limb[0]).with_x(0.0) - figure.at(chest);
        let wrist = local(grip.wrist - origin) - shoulders;
        let held = Arm {
            wrist,
            elbow: local(grip.elbow).normalize(),
            hand: hand(local(grip.fingers), local(grip.palm)),
            // The collarbone follows the hand.
            shrug: 10.0 + 30.0 * wrist.y,
            reach: 35.0 * wrist.z,
            // A thumb rests bent, so it opens further to lie flat.
            curl: [1.3 * grip.curl - 0.3, grip.curl, grip.curl, grip.curl, grip.curl],
        };
        let mut arm = self.arms[side].mix(held, share);
        // On its way, a hand turns early, to come down flat, and does not pull the elbow straight.
        arm.hand = self.arms[side].hand.mix(held.hand, ease_out(ease_out(share)));
        let shoulder = DVec3::X * figure.body.shoulders / 2.0;
        let longest = 0.97 * (figure.body.upperarm + figure.body.lowerarm);
        let within = shoulder + (arm.wrist - shoulder).clamp_length_max(longest);
        arm.wrist = arm.wrist.mix(within, smooth((8.0 * share.min(1.0 - share)).min(1.0)));
        self.with_arm(side, arm)
    }
}
