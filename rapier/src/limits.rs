//! A joint's limits: how they widen and close, and what they are along square axes at the joint's present angles.

use std::f32::consts::{FRAC_PI_2, TAU};

use posec_package::ragdoll::Limits;
use rapier3d::prelude::*;

use crate::state::{rotation, turned, within};

/// In radians a second, how fast a limit closes after it has been widened.
const CLOSING: f32 = 2.0;
/// In radians, the room that is left around a goal that is outside the limits.
const ROOM: f32 = 0.02;
/// In radians: a hinge's bend has an end within this of zero, and it can swing this far there.
const STRAIGHT: f32 = 0.2;
/// How much of a hinge's bend is lost at each end, for each radian more that it swings.
const TAPER: f32 = 0.5;
/// In radians, the most that any other joint tilts from the middle of its bend. Nearer half a turn, its angles change too fast to hold.
const MOST_TILT: f32 = 2.2;
/// In radians. Rapier takes no range of more than a whole turn.
const FURTHEST: f32 = 2.5;

#[derive(Clone, Debug)]
pub struct LiveLimits {
    stated: Limits,
    /// As they have been widened for a start or a goal.
    ranges: [[f32; 2]; 3],
}

/// The limits near one pose of a joint.
pub struct Linear {
    /// In the world.
    pub axes: [Vector; 3],
    /// The least and the most that is left to turn about each axis. `None` where there is no limit.
    pub left: [Option<[f32; 2]>; 3],
}

impl LiveLimits {
    pub fn new(stated: &Limits) -> Self {
        let ranges = stated.ranges.map(|range| {
            let [least, most] = range.map(|angle| within(angle, -TAU, TAU));
            [least.min(most), least.max(most)]
        });
        let [in_parent, in_body] =
            [stated.in_parent, stated.in_body].map(|it| rotation(it).to_array());
        Self { stated: Limits { in_parent, in_body, ranges }, ranges }
    }

    /// The joint's own angles, given its parent's pose and its body's.
    fn angles(&self, poses: [&Pose; 2]) -> [f32; 3] {
        self.stated.angles(poses[0].rotation.to_array(), poses[1].rotation.to_array())
    }

    /// The angles that are held within the ranges, and the rate of that bend against the swing. The swing counts against the bend,
    /// which cuts the corners off their ranges. So a knee that clips swing when it is bent cannot swing when it is straight.
    fn tapered(&self, [twist, bend, swing]: [f32; 3]) -> ([f32; 3], f32) {
        let [least, most] = self.stated.ranges[1];
        let (wanted, rate) = if least.abs().min(most.abs()) < STRAIGHT && most - least > FRAC_PI_2 {
            (TAPER * (swing.abs() - STRAIGHT), TAPER * swing.signum())
        } else {
            let room = (MOST_TILT * MOST_TILT - swing * swing).max(0.25).sqrt();
            ((most - least) / 2.0 - room, swing / room)
        };
        let cut = wanted.clamp(0.0, (most - least) / 3.0);
        let side = (bend - self.stated.middle(1)).signum();
        ([twist, bend + side * cut, swing], if cut == wanted { side * rate } else { 0.0 })
    }

    /// Widens the stated limits just enough for the joint to start as it is.
    pub fn restart(&mut self, poses: [&Pose; 2]) {
        self.ranges = self.stated.ranges;
        self.admit(poses, 0.0);
    }

    fn admit(&mut self, poses: [&Pose; 2], room: f32) {
        let (angles, _) = self.tapered(self.angles(poses));
        for (range, angle) in self.ranges.iter_mut().zip(angles) {
            let room = if (range[0]..=range[1]).contains(&angle) { 0.0 } else { room };
            *range = [range[0].min(angle - room), range[1].max(angle + room)];
        }
    }

    /// The limits for a step of `dt`, in which the joint starts with some spin, and is perhaps pulled to some goals.
    pub fn advance(
        &mut self,
        poses: [&Pose; 2],
        goals: Option<[&Pose; 2]>,
        spin: Vector,
        dt: f32,
    ) -> Linear {
        let own = self.angles(poses);
        let (angles, taper) = self.tapered(own);
        // A widened limit follows the joint back, and presses it gently.
        for ((range, stated), angle) in self.ranges.iter_mut().zip(self.stated.ranges).zip(angles) {
            range[0] = (range[0] + CLOSING * dt).max(angle - ROOM).min(stated[0]);
            range[1] = (range[1] - CLOSING * dt).min(angle + ROOM).max(stated[1]);
        }
        goals.into_iter().for_each(|goals| self.admit(goals, ROOM));

        let mut gradients = self.gradients(poses[1].rotation, own);
        gradients[1] += gradients[2] * taper;
        let axes = self.axes(gradients, angles, spin * dt);
        let left = [0, 1, 2].map(|index| {
            let (range, rate) = (self.ranges[index], gradients[index].dot(axes[index]));
            let left = range.map(|end| within((end - angles[index]) / rate, -FURTHEST, FURTHEST));
            (range[1] - range[0] < TAU - ROOM).then_some(left)
        });
        Linear { axes, left }
    }

    /// For each angle, the vector in the world whose dot product with the joint's spin is that angle's rate.
    fn gradients(&self, body: Rotation, [twist, bend, swing]: [f32; 3]) -> [Vector; 3] {
        let own = body * Rotation::from_array(self.stated.in_body);
        let untwisted = turned(own, own * Vector::X * -twist);
        let tilt = Vector::new(0.0, bend - self.stated.middle(1), swing);
        let about = tilt.normalize_or(Vector::Y);
        let around = Vector::X.cross(about);
        // The rates have no bound as the tilt nears half a turn.
        let angle = tilt.length().clamp(1e-3, 2.9);
        let (sine, cosine) = libm::sincosf(angle);
        let of_tilt = |axis: usize| about * about[axis] + around * (around[axis] * angle / sine);
        [Vector::X + around * (sine / (1.0 + cosine)), of_tilt(1), of_tilt(2)]
            .map(|it| untwisted * it)
    }

    /// Square axes for the three limits. That of the angle which a `turn` takes nearest to its limit is exact.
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
