//! Finds the worst error of what plays between two frames, at any instant.
//!
//! Between keys, each vertex's error is a smooth curve in space. Five samples give a quartic through it, and a quartic
//! never leaves the hull of its Bézier points, which closes in on it as it is halved. The samples' fourth difference says
//! how much the curve can differ from the quartic. That is added, and where it is not negligible the interval is halved.
//! A corner can hide from the fourth difference but not from the third, so that counts too where a motion may have one.

use std::array;

use glam::{Affine3A, Vec3A};
use posec_kernels::Transform;

use super::gauge::{Gauge, ROUNDING};
use super::motion::Motion;
use super::same_instant;

/// An interval is halved while its quartic may be off by more than this share of the error, but only so many times.
const PRECISION: f32 = 0.02;
const MAX_HALVINGS: u32 = 8;

/// After so many halvings, a quartic's hull is within 1% of it.
const HULL_HALVINGS: u32 = 4;

/// From one frame to the next.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// The instants of the motion that the two show.
    pub from: f64,
    pub to: f64,
    /// In seconds, how far off those instants the clip's timing may put them.
    pub slip: f32,
}

impl Span {
    /// Whether it is only a jump, with no instant inside it.
    pub fn is_instant(self) -> bool {
        same_instant(self.from as f32, self.to as f32)
    }

    fn fraction(self, instant: f64) -> f32 {
        if self.to > self.from {
            ((instant - self.from) / (self.to - self.from)) as f32
        } else {
            0.0
        }
    }
}

/// Writes the pose that plays at a fraction of a span.
pub(super) type Player<'a> = dyn FnMut(f32, &mut [Transform]) + 'a;

/// Three vertices for each joint, at one instant.
#[derive(Default)]
struct Sample {
    played: Vec<Vec3A>,
    errors: Vec<Vec3A>,
    /// What rounding may add to those errors.
    rounding: f32,
}

pub(super) struct Peaks<'a> {
    motion: &'a Motion,
    pub gauge: Gauge<'a>,
    samples: [Sample; 5],
    /// The instant of the last of those. An interval that starts there does not sample it again.
    reached: Option<f64>,
    pose: Vec<Transform>,
    models: Vec<Affine3A>,
}

impl<'a> Peaks<'a> {
    pub fn new(motion: &'a Motion) -> Self {
        let (samples, pose, models) = Default::default();
        Self { motion, gauge: Gauge::new(motion), samples, reached: None, pose, models }
    }

    /// Raises each joint's worst error, in metres, to the most that it reaches in a span.
    pub fn search(&mut self, span: Span, player: &mut Player, worst: &mut [f32]) {
        if span.is_instant() {
            return self.ends(span, [span.from, span.to], player, worst);
        }
        let times = &self.motion.channels.all;
        let first = times.keys.partition_point(|&key| f64::from(key) <= span.from);
        let inside = times.keys[first..].iter().map(|&key| f64::from(key));
        let mut from = span.from;
        for key in inside.take_while(|&key| key < span.to).chain([span.to]) {
            let to = if times.jumps_at(key) { key.next_down() } else { key };
            if (Span { from, to, ..span }).is_instant() {
                self.ends(span, [from, from], player, worst);
            } else {
                self.smooth(span, [from, to], MAX_HALVINGS, player, worst);
            }
            from = key;
        }
    }

    /// The error that more frames would not lessen, near the instants that were last sampled.
    pub fn rounding(&self) -> f32 {
        self.samples[0].rounding.max(self.samples[4].rounding)
    }

    /// As [`search`](Self::search), but only at two instants.
    pub fn ends(&mut self, span: Span, instants: [f64; 2], player: &mut Player, worst: &mut [f32]) {
        let last = if instants[1] == span.to { 1.0 } else { span.fraction(instants[1]) };
        self.sample(0, instants[0], span.fraction(instants[0]), player);
        self.sample(4, instants[1], last, player);
        self.reached = None;
        for Sample { errors, rounding, .. } in [&self.samples[0], &self.samples[4]] {
            for (vertex, error) in errors.iter().enumerate() {
                raise(&mut worst[vertex / 3], error.length() + rounding);
            }
        }
    }

    /// Searches an interval that has no key inside it.
    fn smooth(
        &mut self,
        span: Span,
        [from, to]: [f64; 2],
        halvings: u32,
        player: &mut Player,
        worst: &mut [f32],
    ) {
        let resumes = self.reached == Some(from);
        self.samples.swap(0, 4);
        for index in usize::from(resumes)..5 {
            let instant = if index == 4 { to } else { from + (to - from) * index as f64 / 4.0 };
            self.sample(index, instant, span.fraction(instant), player);
        }
        self.reached = Some(to);

        let (rounding, count) = (self.rounding(), 3 * worst.len());
        // A clip that is early or late is off by its speed times that. The speed is greatest at an end.
        let slip = (span.slip / ((to - from) / 4.0) as f32).min(1.0);
        let errors = self.samples.each_ref().map(|sample| &sample.errors[..count]);
        let played = self.samples.each_ref().map(|sample| &sample.played[..count]);
        let (has_corners, mut is_rough) = (self.motion.has_corners, false);
        // Third differences shrink slowly, so small errors are not pinned down as closely with them.
        let least = if has_corners { self.motion.bound } else { 0.0 };
        for vertex in 0..count {
            let [a, b, c, d, e] = array::from_fn(|index| errors[index][vertex]);
            let step = |at: usize| played[at][vertex].distance_squared(played[at + 1][vertex]);
            let thirds = [d - a + 3.0 * (b - c), e - b + 3.0 * (c - d)];
            let mut doubt = thirds[0].distance(thirds[1]) / 4.0;
            if has_corners {
                doubt = doubt.max(0.6 * thirds[0].length().max(thirds[1].length()));
            }
            let margin = doubt + rounding + slip * step(0).max(step(3)).sqrt();
            let hull = [
                a,
                (48.0 * b - 13.0 * a - 36.0 * c + 16.0 * d - 3.0 * e) * (1.0 / 12.0),
                (13.0 * (a + e) - 64.0 * (b + d) + 120.0 * c) * (1.0 / 18.0),
                (48.0 * d - 13.0 * e - 36.0 * c + 16.0 * b - 3.0 * a) * (1.0 / 12.0),
                e,
            ];
            let worst = &mut worst[vertex / 3];
            let error = furthest(hull, *worst - margin, HULL_HALVINGS) + margin;
            if error <= *worst {
                continue;
            } else if halvings > 0 && doubt > PRECISION * error.max(least) + 2.0 * rounding {
                is_rough = true;
            } else {
                raise(worst, error);
            }
        }
        if is_rough {
            let middle = from.midpoint(to);
            self.smooth(span, [from, middle], halvings - 1, player, worst);
            self.smooth(span, [middle, to], halvings - 1, player, worst);
        }
    }

    fn sample(&mut self, index: usize, instant: f64, fraction: f32, player: &mut Player) {
        let Self { motion, gauge, samples, pose, models, .. } = self;
        models.clear();
        motion.pose(instant, pose);
        gauge.place(pose, models);
        player(fraction, pose);
        gauge.place(pose, models);
        let (truth, played) = models.split_at(pose.len());
        let sample = &mut samples[index];
        sample.played.resize(3 * pose.len(), Vec3A::ZERO);
        sample.errors.resize(3 * pose.len(), Vec3A::ZERO);
        let vertices =
            sample.played.as_chunks_mut().0.iter_mut().zip(sample.errors.as_chunks_mut().0);
        let mut extent = Vec3A::ZERO;
        for (joint, (vertices, errors)) in vertices.enumerate() {
            *vertices = gauge.vertices(joint, &played[joint]);
            *errors = gauge.errors(joint, &truth[joint], &played[joint]);
            extent = vertices.iter().fold(extent, |extent, vertex| extent.max(vertex.abs()));
        }
        sample.rounding = ROUNDING * extent.length();
    }
}

/// What is not a number is infinitely wrong.
fn raise(worst: &mut f32, error: f32) {
    *worst = if error.is_nan() { f32::INFINITY } else { worst.max(error) };
}

/// No less than the furthest that a Bézier curve gets from the origin. It is close to that, unless it is under `enough`.
#[inline]
fn furthest(hull: [Vec3A; 5], enough: f32, halvings: u32) -> f32 {
    let [a, b, c, d, e] = hull.map(Vec3A::length_squared);
    let (ends, inner) = (a.max(e), b.max(c).max(d));
    let most = ends.max(inner).sqrt();
    if most > enough && inner > ends && halvings > 0 {
        furthest_of_halves(hull, enough.max(ends.sqrt()), halvings - 1)
    } else {
        most
    }
}

/// By de Casteljau's method.
fn furthest_of_halves(mut right: [Vec3A; 5], enough: f32, halvings: u32) -> f32 {
    let mut left = right;
    for (level, point) in left.iter_mut().enumerate().skip(1) {
        (0..5 - level).for_each(|at| right[at] = right[at].midpoint(right[at + 1]));
        *point = right[0];
    }
    let first = furthest(left, enough, halvings);
    first.max(furthest(right, enough.max(first), halvings))
}
