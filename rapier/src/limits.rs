//! A joint's limits: how they widen and close, and what they are along square axes at the joint's present angles.

use std::f32::consts::{FRAC_PI_2, TAU};

use posec_package::ragdoll::Limits;
use rapier3d::glamx::Mat3;
use rapier3d::prelude::*;

use crate::state::{rotation, turned, within};

/// In radians a second, how fast a limit closes after it has been widened, and the seconds after a start in which it gathers that pace.
const CLOSING: f32 = 2.0;
const EASING: f32 = 0.15;
/// In radians, the most that a step's turn about one axis may take the angle of another past its limit.
const LEAK: f32 = 0.03;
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
    /// In radians a second.
    closing: f32,
    /// The angles of the goal, if the joint is pulled to one.
    goal: Option<[f32; 3]>,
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
        Self { stated: Limits { in_parent, in_body, ranges }, ranges, closing: 0.0, goal: None }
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
        (self.ranges, self.closing) = (self.stated.ranges, 0.0);
        self.admit(self.tapered(self.angles(poses)).0, 0.0);
    }

    /// Keeps the limits wide enough for some goals, until it is next told.
    #[inline]
    pub fn aim(&mut self, goals: Option<[&Pose; 2]>) {
        self.goal = goals.map(|goals| self.tapered(self.angles(goals)).0);
    }

    fn admit(&mut self, angles: [f32; 3], room: f32) {
        for (range, angle) in self.ranges.iter_mut().zip(angles) {
            let room = if (range[0]..=range[1]).contains(&angle) { 0.0 } else { room };
            *range = [range[0].min(angle - room), range[1].max(angle + room)];
        }
    }

    /// The limits for a step of `dt`, in which the joint starts with some spin.
    pub fn advance(&mut self, poses: [&Pose; 2], spin: Vector, dt: f32) -> Linear {
        let own = self.angles(poses);
        let (angles, taper) = self.tapered(own);
        self.closing = (self.closing + CLOSING * dt / EASING).min(CLOSING);
        // A widened limit follows the joint back, and presses it gently.
        for ((range, stated), angle) in self.ranges.iter_mut().zip(self.stated.ranges).zip(angles) {
            range[0] = (range[0] + self.closing * dt).max(angle - ROOM).min(stated[0]);
            range[1] = (range[1] - self.closing * dt).min(angle + ROOM).max(stated[1]);
        }
        self.goal.into_iter().for_each(|goal| self.admit(goal, ROOM));

        let mut gradients = self.gradients(poses[1].rotation, own);
        gradients[1] += gradients[2] * taper;
        let axes = self.axes(gradients, angles, spin * dt);
        let is_limited = |index: usize| self.ranges[index][1] - self.ranges[index][0] < TAU - ROOM;
        let left = [0, 1, 2].map(|index| {
            let (range, rate) = (self.ranges[index], gradients[index].dot(axes[index]));
            let [mut least, mut most] =
                range.map(|end| within((end - angles[index]) / rate, -FURTHEST, FURTHEST));
            for other in (0..3).filter(|&other| other != index && is_limited(other)) {
                let (rate, [low, high]) = (gradients[other].dot(axes[index]), self.ranges[other]);
                if rate.abs() > 0.3 {
                    let room = [
                        (low - angles[other]).min(0.0) - LEAK,
                        (high - angles[other]).max(0.0) + LEAK,
                    ];
                    let [one, other] = room.map(|room| room / rate);
                    (least, most) =
                        (least.max(one.min(other).min(most)), most.min(one.max(other).max(least)));
                }
            }
            is_limited(index).then_some([least, most])
        });
        Linear { axes, left }
    }

    /// For each angle, the vector in the world whose dot product with the joint's spin is that angle's rate.
    fn gradients(&self, body: Rotation, [twist, bend, swing]: [f32; 3]) -> [Vector; 3] {
        let own = body * Rotation::from_array(self.stated.in_body);
        let untwisted = Mat3::from_quat(turned(own, own * Vector::X * -twist));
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
        let first = Vector::from(slack).min_position();
        let [next, last] = [(first + 1) % 3, (first + 2) % 3];
        let mut axes = [gradients[first].normalize(); 3];
        if slack[next] <= slack[last] {
            axes[last] = axes[first].cross(gradients[next]).normalize();
            axes[next] = axes[last].cross(axes[first]);
        } else {
            axes[next] = gradients[last].cross(axes[first]).normalize();
            axes[last] = axes[first].cross(axes[next]);
        }
        axes
    }
}
