//! Chooses the times of a packed clip's frames: one on every key, and enough between keys to keep
//! the error small. They are evenly spaced where that costs little, as those sample fastest.

use super::channel::{self, Moving, same_instant};
use crate::asset::{Clip, Skeleton};

/// The error allowed between frames, as a share of the skeleton's size. It is summed down each
/// chain as if every joint erred the same way.
const TOLERANCE: f64 = 1.2e-3;

/// The most pieces that the span between two keys is cut into.
const MAX_PIECES: usize = 256;

/// Frame rates to try when the keys skip frames.
const USUAL_RATES: [f64; 6] = [24.0, 25.0, 30.0, 50.0, 60.0, 120.0];

/// How far a key may be from its frame, as a share of the gap between the closest keys.
const GRID_SLACK: f64 = 1e-3;

/// A clip of no more frames than this keeps them all at half rate.
const TOO_SHORT_TO_HALVE: usize = 10;

/// A clip's frames.
pub(super) struct Schedule {
    /// When to sample the keys for each frame.
    pub instants: Vec<f32>,
    /// When each frame falls in the packed clip; twice the same for a jump.
    pub times: Vec<f32>,
    pub uniform: bool,
    /// How many frames there were before any were added between keys, or dropped.
    pub authored: usize,
}

impl Schedule {
    /// The frames of `clip` between two times, unless they are more than `limit`.
    pub fn plan(
        skeleton: &Skeleton,
        clip: &Clip,
        from: f32,
        to: f32,
        limit: usize,
    ) -> Option<Self> {
        let channels = channel::moving(skeleton, clip);
        let (origin, knots) = knots(&channels, from, to);
        let mut jumps = Vec::new();
        for channel in &channels {
            channel.list_jumps(&mut jumps);
        }
        jumps.retain(|&jump| origin < jump && jump <= knots[knots.len() - 1]);
        jumps.sort_by(f32::total_cmp);
        if knots.len() > limit {
            return None;
        }

        let mut listed =
            Self { instants: Vec::new(), times: Vec::new(), uniform: false, authored: knots.len() };
        let mut gauge = Gauge { skeleton, channels: &channels, errors: Vec::new() };
        let mut finest = f64::INFINITY;
        for (index, &knot) in knots.iter().enumerate() {
            let is_jump = jumps.binary_search_by(|jump| jump.total_cmp(&knot)).is_ok();
            let arrival = if is_jump { knot.next_down() } else { knot };
            if let Some(&previous) = knots[..index].last() {
                let pieces = gauge.pieces(previous, arrival);
                for instant in (1..pieces).map(|piece| between(previous, arrival, piece, pieces)) {
                    listed.push(instant, instant - origin);
                }
                if pieces > 1 {
                    finest = finest.min(f64::from(knot - previous) / pieces as f64);
                }
            }
            if is_jump {
                listed.push(arrival, knot - origin);
            }
            listed.push(knot, knot - origin);
            if listed.times.len() > limit {
                return None;
            }
        }

        let affordable = (listed.times.len() + listed.times.len() / 8 + 8).min(limit);
        let even = jumps.is_empty().then(|| Self::even(&knots, origin, finest, affordable));
        Some(even.flatten().unwrap_or(listed))
    }

    /// Frames on the grid that the keys lie on, divided until they are no more than `finest`
    /// seconds apart.
    fn even(knots: &[f32], origin: f32, finest: f64, affordable: usize) -> Option<Self> {
        let (first, last) = (knots[0], knots[knots.len() - 1]);
        let steps = grid_steps(knots)?;
        let step = f64::from(last - first) / steps as f64;
        let parts = (step / finest * 0.99).ceil().max(1.0) as usize;
        let steps = steps.checked_mul(parts).filter(|&steps| steps < affordable)?;
        Some(Self { authored: knots.len(), ..Self::steps(first, last, origin, steps) })
    }

    fn steps(first: f32, last: f32, origin: f32, steps: usize) -> Self {
        let instants: Vec<f32> =
            (0..=steps).map(|i| between(first, last, i, steps.max(1))).collect();
        let times = instants.iter().map(|instant| instant - origin).collect();
        Self { instants, times, uniform: true, authored: steps + 1 }
    }

    /// How many instants between two times have a key.
    pub fn authored(skeleton: &Skeleton, clip: &Clip, from: f32, to: f32) -> usize {
        knots(&channel::moving(skeleton, clip), from, to).1.len()
    }

    /// Even frames, as near a rate as keeps both ends, unless they are more than `limit`.
    pub fn at_rate(from: f32, to: f32, rate: f32, limit: usize) -> Option<Self> {
        let steps = (((to - from) * rate).round() as usize).max((to > from).into());
        (steps < limit).then(|| Self::steps(from, to, from, steps))
    }

    /// With half the frames. It keeps both ends, and both sides of a jump.
    pub fn halved(self) -> Self {
        let Self { instants, times, uniform, authored } = &self;
        let last = times.len() - 1;
        if times.len() <= TOO_SHORT_TO_HALVE {
            return self;
        } else if *uniform {
            let even =
                Self::steps(instants[0], instants[last], instants[0] - times[0], last.div_ceil(2));
            return Self { authored: *authored, ..even };
        }
        let is_kept = |&at: &usize| {
            at % 2 == 0 || at == last || times[at - 1] == times[at] || times[at] == times[at + 1]
        };
        let (instants, times) =
            (0..=last).filter(is_kept).map(|at| (instants[at], times[at])).unzip();
        Self { instants, times, ..self }
    }

    fn push(&mut self, instant: f32, time: f32) {
        self.instants.push(instant);
        self.times.push(time);
    }
}

fn between(from: f32, to: f32, piece: usize, pieces: usize) -> f32 {
    let (from, to) = (f64::from(from), f64::from(to));
    (from + (to - from) * piece as f64 / pieces as f64) as f32
}

/// The start of the span, and the times within it that need a frame: every key, and either end
/// where motion runs through it. An end within rounding of a key moves onto that key.
fn knots(channels: &[Box<dyn Moving + '_>], from: f32, to: f32) -> (f32, Vec<f32>) {
    let mut lists: Vec<&[f32]> = channels.iter().map(|channel| channel.times()).collect();
    // In a baked clip, every channel has the same times.
    lists.dedup();
    let mut keys = lists.concat();
    keys.sort_by(f32::total_cmp);
    keys.dedup();
    let (Some(&first), Some(&last)) = (keys.first(), keys.last()) else {
        return (from, vec![from]);
    };

    let snap = |end| keys.iter().copied().rfind(|&key| same_instant(key, end)).unwrap_or(end);
    let from = snap(from);
    let to = snap(to).max(from);
    keys.retain(|key| (from..=to).contains(key));
    keys.insert(0, first.clamp(from, to));
    keys.push(last.clamp(from, to));
    keys.dedup();
    (from, keys)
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

/// Judges how well straight interpolation follows a clip.
struct Gauge<'a> {
    skeleton: &'a Skeleton,
    channels: &'a [Box<dyn Moving + 'a>],
    /// Scratch, by joint.
    errors: Vec<f64>,
}

impl Gauge<'_> {
    /// How many equal pieces keep the span between two neighbouring knots within tolerance.
    fn pieces(&mut self, from: f32, to: f32) -> usize {
        let mut pieces = 1;
        while pieces < MAX_PIECES {
            let at = |piece| between(from, to, piece, pieces);
            let errors = (0..pieces).map(|piece| self.error(at(piece), at(piece + 1)));
            let excess = errors.fold(0.0, f64::max) / TOLERANCE;
            if excess <= 1.0 {
                break;
            }
            // Error falls with the cube of a piece's length at best, so this is never too many.
            let enough = (pieces as f64 * libm::cbrt(excess)).ceil() as usize;
            pieces = enough.max(pieces + 1 + pieces / 8).min(MAX_PIECES);
        }
        pieces
    }

    fn error(&mut self, from: f32, to: f32) -> f64 {
        let errors = &mut self.errors;
        errors.clear();
        errors.resize(self.skeleton.joints.len(), 0.0);
        for channel in self.channels {
            errors[channel.joint().index()] += channel.error(from, to);
        }
        for (index, joint) in self.skeleton.joints.iter().enumerate() {
            errors[index] += joint.parent.map_or(0.0, |parent| errors[parent.index()]);
        }
        errors.iter().copied().fold(0.0, f64::max)
    }
}
