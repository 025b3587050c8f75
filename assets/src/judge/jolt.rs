//! Jolt: how much a joint's movement changes from one frame to the next, as it would at 60 Hz.

use std::collections::VecDeque;

use glam::{DVec3, Vec3Swizzles};
use posec_package::Stride;
use posec_package::travel::turned;

use super::expected::Expected;
use super::legs::Legs;
use super::reference::carried;
use super::verdict::{Measure, Verdict};
use super::{Observed, yaw};

/// The frame that jolt is stated for, in seconds.
pub const FRAME: f64 = 1.0 / 60.0;
/// A length of time is taken for another that is within this share of it.
const ROUNDING: f64 = 1e-4;
/// A root follows its root motion if it goes as far, to within a share of that and some metres.
const FOLLOWING: [f64; 2] = [0.005, 2e-4];

/// The time between the points that are compared. Shorter frames are looked at 1/60 s apart, which gives a curve, a
/// change of speed and a pop each the figure that it has at 60 Hz.
pub fn lag(step: f64) -> f64 {
    step.max(FRAME)
}

/// The size of a `change` in the movement of frames that are `lag` long, given the change before it.
///
/// A smooth curve's change grows with the square of the frame, and a pop's does not grow at all. A pop shows as a
/// change that is undone in the next frame, so that part counts in full, and the rest is scaled down.
pub fn at_60_hz(change: DVec3, earlier: impl FnOnce() -> DVec3, lag: f64) -> f64 {
    let (size, smooth) = (change.length(), (FRAME / lag).powi(2));
    if smooth > 1.0 - ROUNDING || size == 0.0 {
        return size;
    }
    let earlier = earlier();
    let undone = (-change.dot(earlier)).max(0.0) / size.max(earlier.length());
    undone + (size - undone) * smooth
}

/// One frame of the recent past.
struct Moment {
    time: f64,
    /// Each joint as it was seen.
    seen: Vec<DVec3>,
    /// Each as it would be if the root only rose and fell with the floor, and if it also followed its root motion.
    unmoved: Vec<DVec3>,
    unsteered: Vec<DVec3>,
    yaw: f64,
    position: DVec3,
    /// The sum of the root motion so far, the length of its path, and that of this frame's.
    travelled: Stride,
    distance: f64,
    stride: f64,
    /// Whether root motion moved the root.
    follows: bool,
    allowed: Vec<f64>,
}

#[derive(Default)]
pub struct Paths {
    moments: VecDeque<Moment>,
    lag: f64,
}

impl Paths {
    pub fn push(&mut self, seen: &Observed, time: f64, allowed: &Expected) {
        let (position, size) = (seen.root.translation, seen.root.matrix3.y_axis.length());
        let motion = seen.root_motion.unwrap_or_default();
        // A jump is the controller's, even where root motion carries it.
        let motion = Stride::new(motion.offset().with_y(0.0) * size, motion.yaw);
        let (last, stride) = (self.moments.back(), motion.offset().xz().length());
        // A controller that steers by root motion has only the last update's.
        let follows = last.is_none_or(|last| {
            let moved = (position - last.position).xz().length();
            [stride, last.stride]
                .iter()
                .any(|it| (moved - it).abs() < FOLLOWING[0] * it + FOLLOWING[1])
        });
        let travelled = last.map_or(Stride::default(), |last| last.travelled.then(motion));
        let floor = DVec3::Y * f64::from(seen.terrain.floor(position.as_vec3().into()));
        let unmoved: Vec<DVec3> = seen.joints.iter().map(|&joint| joint * size + floor).collect();
        self.moments.push_back(Moment {
            time,
            seen: seen.joints.iter().map(|&joint| seen.root.transform_point3(joint)).collect(),
            unsteered: unmoved.iter().map(|&joint| carried(travelled, joint)).collect(),
            unmoved,
            yaw: yaw(&seen.root),
            position,
            travelled,
            distance: last.map_or(0.0, |last| last.distance + stride),
            stride,
            follows: follows && seen.root_motion.is_some(),
            allowed: allowed.jolts(),
        });
        self.lag = lag(seen.step);
        while self.moments.get(1).is_some_and(|next| next.time <= time - 3.0 * self.lag) {
            self.moments.pop_front();
        }
    }

    /// The moments around some time, and how far it is from the one to the other.
    fn around(&self, time: f64) -> Option<(&Moment, &Moment, f64)> {
        let next = self.moments.partition_point(|it| it.time < time - ROUNDING * self.lag);
        let after = self.moments.get(next)?;
        if after.time < time + ROUNDING * self.lag {
            return Some((after, after, 0.0));
        }
        let before = self.moments.get(next.checked_sub(1)?)?;
        Some((before, after, (time - before.time) / (after.time - before.time)))
    }

    /// Notes the last frame's jolt and surge, once there have been enough frames.
    pub fn judge(&self, legs: &Legs, verdict: &mut Verdict) {
        let Some(now) = self.moments.back().map(|last| last.time) else { return };
        let points = [0.0, 1.0, 2.0, 3.0].map(|lags| self.around(now - lags * self.lag));
        if points[2].is_none() {
            return;
        }
        // The change of a path's movement, so many lags ago.
        let change = |ago: usize, path: &dyn Fn(&Moment) -> DVec3| {
            let at = |index: usize| {
                points[ago + index].map(|(a, b, share)| path(a).lerp(path(b), share))
            };
            let change = || Some(at(0)? - 2.0 * at(1)? + at(2)?);
            change().unwrap_or_default()
        };
        let follows = self.moments.iter().all(|it| it.follows);
        let allowed =
            |index: usize| self.moments.iter().map(|it| it.allowed[index]).fold(0.0, f64::max);
        for (index, &joint) in legs.joints.iter().enumerate() {
            let own = |ago: usize| {
                let Some((_, middle, _)) = points[ago + 1] else { return DVec3::ZERO };
                let free = match follows {
                    true => turned(
                        change(ago, &|it| it.unsteered[index]),
                        middle.yaw - middle.travelled.yaw,
                    ),
                    false => turned(change(ago, &|it| it.unmoved[index]), middle.yaw),
                };
                least_between(change(ago, &|it| it.seen[index]), free)
            };
            let jolt = at_60_hz(own(0), || own(1), self.lag);
            verdict.note(Measure::Jolt, jolt - allowed(index), joint, verdict.frame);
        }
        if follows {
            let own = |ago| change(ago, &|it| DVec3::X * it.distance);
            let surge = at_60_hz(own(0), || own(1), self.lag) - allowed(legs.joints.len());
            verdict.surge = Some(surge.max(0.0) / (FRAME * FRAME));
        }
    }
}

/// A joint's change as it was seen has the controller's part in it, and its change without that has what the pose did to
/// resist. A joint may ride with the root, hold still in the world, or do anything between, so the least of those counts.
fn least_between(seen: DVec3, free: DVec3) -> DVec3 {
    let least = |axes: DVec3| {
        let (from, way) = (seen * axes, (free - seen) * axes);
        let share = -from.dot(way) / way.length_squared().max(f64::MIN_POSITIVE);
        from + way * share.clamp(0.0, 1.0)
    };
    least(DVec3::Y) + least(DVec3::new(1.0, 0.0, 1.0))
}
