//! The times of a packed clip's frames. They are evenly spaced where that costs little, as those sample fastest.

use posec_kernels::Times;

use super::same_instant;

/// Frame rates to try when the keys skip frames.
const USUAL_RATES: [f64; 6] = [24.0, 25.0, 30.0, 50.0, 60.0, 120.0];

/// How far a key may be from its frame, as a share of the gap between the closest keys.
const GRID_SLACK: f64 = 1e-3;

/// A clip of no more frames than this keeps them all at half rate.
const TOO_SHORT_TO_HALVE: usize = 10;

/// A clip's frames.
#[derive(Clone, Debug)]
pub(super) struct Schedule {
    /// When to sample the motion for each frame.
    pub instants: Vec<f64>,
    /// When each frame falls in the packed clip; twice the same for a jump.
    pub times: Vec<f32>,
    pub uniform: bool,
}

impl Schedule {
    /// Frames on the grid that the knots lie on, divided until they are no more than `finest` seconds apart; unless they
    /// are many more than the `needed` that a search would find its way among.
    pub fn on_grid(knots: &[f32], origin: f32, finest: f64, needed: usize) -> Option<Self> {
        let (first, last) = (f64::from(knots[0]), f64::from(knots[knots.len() - 1]));
        let steps = grid_steps(knots)?;
        let parts = ((last - first) / steps as f64 / finest * 0.99).ceil().max(1.0) as usize;
        let steps = steps.checked_mul(parts).filter(|&steps| steps < needed + needed / 8 + 8)?;
        let mut even = Self::steps(first, last, origin.into(), steps);
        // A key may be a little off its grid, and its frame still shows it exactly.
        for knot in knots.iter().map(|&knot| f64::from(knot)) {
            even.instants[((knot - first) / (last - first) * steps as f64).round() as usize] = knot;
        }
        Some(even)
    }

    fn steps(first: f64, last: f64, origin: f64, steps: usize) -> Self {
        let instants: Vec<_> = (0..=steps).map(|i| between(first, last, i, steps.max(1))).collect();
        let times = instants.iter().map(|instant| (instant - origin) as f32).collect();
        Self { instants, times, uniform: true }
    }

    /// Even frames, as near a rate as keeps both ends, unless they are more than `limit`.
    pub fn at_rate(from: f32, to: f32, rate: f32, limit: usize) -> Option<Self> {
        let steps = (((to - from) * rate).round() as usize).max((to > from).into());
        (steps < limit).then(|| Self::steps(from.into(), to.into(), from.into(), steps))
    }

    /// With half the frames, unless they are too few. It keeps both ends, and both sides of a jump.
    pub fn halved(&self, origin: f32) -> Option<Self> {
        let Self { instants, times, uniform } = self;
        let last = times.len() - 1;
        if times.len() <= TOO_SHORT_TO_HALVE {
            return None;
        } else if *uniform {
            return Some(Self::steps(instants[0], instants[last], origin.into(), last.div_ceil(2)));
        }
        let is_kept = |&at: &usize| {
            at % 2 == 0 || at == last || times[at - 1] == times[at] || times[at] == times[at + 1]
        };
        let (instants, times) =
            (0..=last).filter(is_kept).map(|at| (instants[at], times[at])).unzip();
        Some(Self { instants, times, uniform: false })
    }

    pub fn push(&mut self, instant: f64, time: f32) {
        self.instants.push(instant);
        self.times.push(time);
    }

    pub fn times(&self) -> Times<'_> {
        match self.times[..] {
            [start, ..] if self.uniform => {
                Times::Uniform { start, end: self.times[self.times.len() - 1] }
            }
            _ => Times::Listed(&self.times),
        }
    }
}

pub(super) fn between(from: f64, to: f64, piece: usize, pieces: usize) -> f64 {
    if piece == pieces { to } else { from + (to - from) * piece as f64 / pieces as f64 }
}

/// The fewest equal steps from the first knot to the last that land on them all.
pub(super) fn grid_steps(knots: &[f32]) -> Option<usize> {
    let first = f64::from(knots[0]);
    let last = f64::from(knots[knots.len() - 1]);
    let apart = knots.windows(2).filter(|pair| !same_instant(pair[0], pair[1]));
    let gaps: Vec<f64> = apart.map(|pair| f64::from(pair[1]) - f64::from(pair[0])).collect();
    let Some(least) = gaps.iter().copied().reduce(f64::min) else { return Some(0) };

    let span = last - first;
    let slack = GRID_SLACK * least + 2.0 * f64::from(f32::EPSILON) * last;
    let fits = |&steps: &usize| {
        let step = span / steps as f64;
        let off = |time: f64| (time - (time / step).round() * step).abs();
        steps >= gaps.len() && knots.iter().all(|&knot| off(f64::from(knot) - first) <= slack)
    };
    let rates = USUAL_RATES.into_iter().chain([1.0 / least]);
    rates.map(|rate| (span * rate).round() as usize).chain([gaps.len()]).filter(fits).min()
}
