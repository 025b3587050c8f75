//! Adds frames between two keys until straight interpolation follows the motion.

use posec_kernels::Transform;

use super::drift::Drift;
use super::motion::Motion;
use super::peak::Span;
use super::schedule::{Schedule, between};

/// The most equal pieces that a span is cut into at once, and in all.
const MAX_PIECES: usize = 1024;
const MAX_FRAMES: usize = 4096;

/// A frame on every knot, and between them where they are needed.
pub(super) struct Refined {
    pub schedule: Schedule,
    /// In metres, no less than the worst that interpolation strays.
    pub drift: f32,
    /// The same for the span that ends at each frame. It is infinite for the first, and for a jump.
    pub drifts: Vec<f32>,
    /// In seconds, the shortest piece that any span was cut into.
    pub finest: f64,
}

struct Refiner<'a> {
    motion: &'a Motion,
    meter: Drift<'a>,
    allowance: f32,
    refined: Refined,
    /// The last frame that was sampled, with its instant.
    last: (f64, Vec<Transform>),
    next: Vec<Transform>,
}

/// `allowance` is in metres. `None` if it would take more than `limit` frames.
pub(super) fn refine(motion: &Motion, allowance: f32, limit: usize) -> Option<Refined> {
    let schedule = Schedule { instants: Vec::new(), times: Vec::new(), uniform: false };
    let mut refiner = Refiner {
        motion,
        meter: Drift::new(motion),
        allowance,
        refined: Refined { schedule, drift: 0.0, drifts: Vec::new(), finest: f64::INFINITY },
        last: (f64::NAN, Vec::new()),
        next: Vec::new(),
    };
    for (index, &knot) in motion.knots.iter().enumerate() {
        let (instant, time) = (f64::from(knot), knot - motion.origin);
        if let Some(&previous) = motion.knots[..index].last() {
            let (from, jumps) = (previous.into(), motion.channels.moving.jumps_at(instant));
            let span = Span { from, to: instant, slip: time * f32::EPSILON / 2.0 };
            let span = match jumps {
                true if span.is_instant() => Span { to: from, ..span },
                true => Span { to: instant.next_down(), ..span },
                false => span,
            };
            // Times are exact where no cut has moved them.
            let slip = if motion.origin == 0.0 { 0.0 } else { span.slip };
            let most = refiner.refined.schedule.times.len() + MAX_FRAMES;
            refiner.fill(Span { slip, ..span }, most);
            if jumps {
                refiner.refined.schedule.push(span.to, time);
            }
        } else if knot > motion.origin && motion.channels.moving.jumps_at(instant) {
            refiner.refined.schedule.push(instant.next_down(), time);
        }
        refiner.refined.schedule.push(instant, time);
        refiner.refined.drifts.resize(refiner.refined.schedule.times.len(), f32::INFINITY);
        if refiner.refined.schedule.times.len() > limit {
            return None;
        }
    }
    Some(refiner.refined)
}

impl Refiner<'_> {
    /// Adds the frames inside a span, while there are fewer than `most`. Equal pieces are preferred, as they may make an
    /// even grid; but where only a few of them stray, only those are cut again.
    fn fill(&mut self, span: Span, most: usize) {
        let mut pieces = vec![self.judge(span)];
        loop {
            let (count, spare) =
                (pieces.len(), most.saturating_sub(self.refined.schedule.times.len()));
            let excess = pieces.iter().map(|piece| piece.excess).fold(0.0, f32::max);
            let straying = pieces.iter().filter(|piece| piece.excess > 1.0).count();
            let is_local = excess > 2.0 && count > 2 && 2 * straying <= count;
            // Error falls with the cube of a piece's length at best, so this is never too many.
            let enough = (count as f32 * libm::cbrtf(excess)).ceil() as usize;
            let wanted = enough.max(count + 1 + count / 8).min(MAX_PIECES).min(spare);
            if straying == 0 || is_local || wanted <= count {
                break;
            }
            let mut instants: Vec<f64> =
                (1..wanted).map(|at| self.snapped(span, at, wanted)).collect();
            instants.retain(|&instant| span.from < instant && instant < span.to);
            instants.dedup();
            if instants.len() < count {
                break;
            }
            let starts = [span.from].into_iter().chain(instants.iter().copied());
            let ends = instants.iter().copied().chain([span.to]);
            pieces =
                starts.zip(ends).map(|(from, to)| self.judge(Span { from, to, ..span })).collect();
        }

        let is_cut = pieces.len() > 1;
        for Piece { span: piece, drift, excess } in pieces {
            let Refined { schedule, drift: worst, drifts, finest } = &mut self.refined;
            if piece.from > span.from {
                schedule.push(piece.from, (piece.from - f64::from(self.motion.origin)) as f32);
            }
            if is_cut {
                *finest = finest.min(piece.to - piece.from);
            }
            if is_cut && excess > 1.0 {
                self.fill(piece, most);
            } else {
                *worst = worst.max(drift);
                drifts.push(drift);
            }
        }
    }

    /// The instant that some of a span's equal pieces end at, moved so that its time in the packed clip is an `f32`.
    fn snapped(&self, span: Span, piece: usize, pieces: usize) -> f64 {
        let origin = f64::from(self.motion.origin);
        origin + f64::from((between(span.from, span.to, piece, pieces) - origin) as f32)
    }

    fn judge(&mut self, span: Span) -> Piece {
        if self.last.0 != span.from {
            self.motion.frame(span.from, &mut self.last.1);
        }
        self.motion.frame(span.to, &mut self.next);
        let frames = [&self.last.1[..], &self.next];
        let drift = self.meter.measure(span, frames, self.allowance);
        let mut excess = 0.0;
        if drift > self.allowance && drift.is_finite() && !span.is_instant() {
            // Under a bound that rounding alone would pass, frames are added only while they help.
            let [floor, rounding] = self.meter.floor(span, frames);
            excess =
                (drift - floor) / (self.allowance - floor).max(floor / 2.0).max(3.0 * rounding);
        }
        self.last.0 = span.to;
        std::mem::swap(&mut self.last.1, &mut self.next);
        Piece { span, drift, excess }
    }
}

struct Piece {
    span: Span,
    drift: f32,
    /// How many times too far it strays.
    excess: f32,
}
