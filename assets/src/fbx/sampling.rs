//! Turns a take's curves into keys that straight lines can join.
//!
//! FBX interpolates Euler angles along Bézier curves, so its keys cannot be kept as they are. What
//! they drive is sampled at every key and frame, and between those where a line would stray.

use posec_kernels::Transform;
use ufbx::{AnimCurve, Interpolation};

use crate::asset::Keys;
use crate::import::{Budget, Cause, lean_keys};
use crate::space;

/// How far a line may stray, as a share of a value's range, or between unit quaternions (0.2°).
const TOLERANCE: f32 = 1.75e-3;

/// How many times a frame may be halved.
const MAX_HALVINGS: u32 = 6;

/// Where a span is tested. At the middle, an S curve or two whole turns would pass.
const PROBE: f64 = 0.382;

/// Times that are closer than this share of a frame are the same.
const SLACK: f64 = 1e-3;

/// The part of the scene's timeline that a take plays.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// In seconds.
    pub begin: f64,
    pub end: f64,
    pub fps: f64,
}

/// A time at which a value must be sampled.
#[derive(Clone, Copy)]
struct Knot {
    time: f64,
    is_key: bool,
    jumps: bool,
}

/// When to sample what some curves drive.
struct Schedule {
    span: Span,
    knots: Vec<Knot>,
    /// Whether keys a frame apart are an exporter's samples. Euler angles may flip between those,
    /// which is not a motion to follow.
    baked: bool,
}

/// Samples `value`, at times of the scene. `curves` are those that move it.
pub(super) fn sample<T: Value>(
    span: Span,
    curves: &[&AnimCurve],
    value: impl Fn(f64) -> T,
    budget: &mut Budget,
) -> Result<Samples<T>, Cause> {
    Schedule::plan(span, curves, budget)?.sample(value, budget)
}

impl Schedule {
    fn plan(span: Span, curves: &[&AnimCurve], budget: &mut Budget) -> Result<Self, Cause> {
        let Span { begin, end, fps } = span;
        let knot = |time| Knot { time, is_key: false, jumps: false };
        if curves.is_empty() || end <= begin {
            return Ok(Self { span, knots: vec![knot(begin)], baked: false });
        }
        let slack = SLACK / fps;
        let mut knots = Vec::new();
        for keys in curves.iter().map(|curve| &*curve.keyframes) {
            let first = keys.partition_point(|key| key.time < begin - slack);
            let within = (first..keys.len()).take_while(|&at| keys[at].time <= end + slack);
            for at in within {
                let is =
                    |at: usize, kind| keys.get(at).is_some_and(|key| key.interpolation == kind);
                let jumps = is(at, Interpolation::ConstantNext)
                    || (at > 0 && is(at - 1, Interpolation::ConstantPrev));
                knots.push(Knot { time: keys[at].time, is_key: true, jumps });
            }
        }
        let frames = ((end - begin) * fps).ceil() as usize;
        let working = (frames as u64).saturating_add(knots.len() as u64);
        let working = working.saturating_mul(2 * size_of::<Knot>() as u64);
        budget.reserve(working)?;

        let grid = (0..frames).map(|frame| begin + frame as f64 / fps);
        knots.extend(grid.chain([end]).map(knot));
        knots.sort_by(|a, b| a.time.total_cmp(&b.time));
        knots.dedup_by(|later, kept| {
            let same = later.time - kept.time < slack;
            if same && later.is_key && (!kept.is_key || later.jumps) {
                *kept = *later;
            }
            same
        });
        budget.release(working);
        Ok(Self { span, knots, baked: curves.iter().any(|curve| curve.keyframes.len() > 2) })
    }

    fn sample<T: Value>(
        &self,
        value: impl Fn(f64) -> T,
        budget: &mut Budget,
    ) -> Result<Samples<T>, Cause> {
        budget.reserve_each(self.knots.len(), T::SIZE)?;
        let coarse: Vec<T> = self.knots.iter().map(|knot| value(knot.time)).collect();
        let allowed = T::allowance(&coarse);
        let mut ahead = Vec::new();
        let mut samples = Samples { times: Vec::new(), values: Vec::new() };
        let mut from: Option<(Knot, T)> = None;
        for (&knot, &exact) in self.knots.iter().zip(&coarse) {
            let count = samples.times.len();
            let side = |time: f64| if knot.jumps { value(time) } else { exact };
            let (arriving, leaving) = (side(knot.time.next_down()), side(knot.time.next_up()));
            if let Some((last, left)) = from {
                let adjacent = (knot.time - last.time) * self.span.fps < 1.0 + SLACK;
                let is_baked = self.baked && last.is_key && knot.is_key && adjacent;
                let halvings = if is_baked { 0 } else { MAX_HALVINGS };
                let mut reached = (last.time, left);
                ahead.push((knot.time, arriving, halvings));
                while let Some((time, right, halvings)) = ahead.pop() {
                    let at = |share: f64| reached.0 + (time - reached.0) * share;
                    if halvings > 0 && value(at(PROBE)).strays(reached.1, right, allowed) {
                        let middle = (at(0.5), value(at(0.5)), halvings - 1);
                        ahead.extend([(time, right, halvings - 1), middle]);
                    } else {
                        samples.push(self.span, time, right);
                        reached = (time, right);
                    }
                }
            }
            if from.is_none() || leaving != arriving {
                samples.push(self.span, knot.time, leaving);
            }
            budget.reserve_each(samples.times.len() - count - 1, T::SIZE)?;
            from = Some((knot, leaving));
        }
        Ok(samples)
    }
}

/// Exporters key everything, and most of it never changes.
pub(super) fn moves(curve: &AnimCurve) -> bool {
    let keys = &*curve.keyframes;
    let curved = |key: &ufbx::Keyframe| key.left.dy != 0.0 || key.right.dy != 0.0;
    keys.iter().any(|key| key.value != keys[0].value || curved(key))
}

/// Two at one time are a jump.
pub(super) struct Samples<T> {
    /// From the take's start.
    times: Vec<f32>,
    values: Vec<T>,
}

impl<T> Samples<T> {
    fn push(&mut self, span: Span, time: f64, value: T) {
        self.times.push((time.min(span.end) - span.begin).max(0.0) as f32);
        self.values.push(value);
    }

    /// One channel, unless it stays at `rest`.
    pub fn keys<const N: usize>(
        &self,
        channel: impl Fn(&T) -> [f32; N],
        rest: [f32; N],
    ) -> Option<Keys<N>> {
        lean_keys(&self.times, self.values.iter().map(channel).collect(), rest)
    }
}

/// A joint's transform or a morph's weight.
pub(super) trait Value: Copy + PartialEq {
    /// The bytes that a sample takes, with its keys and their times.
    const SIZE: usize = 2 * size_of::<Self>() + 4 * size_of::<f32>();

    /// How far a line may stray from something that takes these values.
    type Allowance: Copy;

    fn allowance(values: &[Self]) -> Self::Allowance;

    /// Whether this is too far from the point at [`PROBE`] between two others.
    fn strays(self, from: Self, to: Self, allowed: Self::Allowance) -> bool;
}

impl Value for f32 {
    type Allowance = f32;

    fn allowance(values: &[f32]) -> f32 {
        allowance(values.iter().map(|&weight| [weight]))
    }

    fn strays(self, from: f32, to: f32, allowed: f32) -> bool {
        off_line([self], [from], [to], allowed)
    }
}

impl Value for Transform {
    /// For the position and the scale.
    type Allowance = [f32; 2];

    fn allowance(values: &[Self]) -> [f32; 2] {
        let values = values.iter();
        [allowance(values.clone().map(|it| it.position)), allowance(values.map(|it| it.scale))]
    }

    fn strays(self, from: Self, to: Self, [position, scale]: [f32; 2]) -> bool {
        let [actual, a, b] = [self, from, to].map(|it| space::quaternion(it.rotation));
        let between = a.slerp(b, PROBE);
        (between - actual).length().min((between + actual).length()) > f64::from(TOLERANCE)
            || off_line(self.position, from.position, to.position, position)
            || off_line(self.scale, from.scale, to.scale, scale)
    }
}

fn allowance<const N: usize>(values: impl Iterator<Item = [f32; N]> + Clone) -> f32 {
    (0..N).fold(0.0, |allowed, i| {
        let widen =
            |(low, high): (f32, f32), value: [f32; N]| (low.min(value[i]), high.max(value[i]));
        let (low, high) = values.clone().fold((f32::MAX, f32::MIN), widen);
        // Rounding is not straying.
        let rounding = low.abs().max(high.abs()).max(1.0) * 1e-5;
        ((high - low) * TOLERANCE).max(rounding).max(allowed)
    })
}

fn off_line<const N: usize>(actual: [f32; N], from: [f32; N], to: [f32; N], allowed: f32) -> bool {
    (0..N).any(|i| (from[i] + (to[i] - from[i]) * PROBE as f32 - actual[i]).abs() > allowed)
}
