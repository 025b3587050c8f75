//! The stretch of a clip that an update crossed, and what lies on it.

use posec_assets::Stride;
use posec_compiler::layout::{record, sample, sync};

use super::{Cue, Notes, Recipe, double, montage};
use crate::code::Code;

/// A window is judged this much behind the clock, in seconds. Updates often end on its very edges,
/// and this keeps rounding from adding a frame to it or taking one away.
pub const WINDOW_LAG: f64 = 1.5e-3;

/// Times go on past the clip's ends. A span takes in its end and not its start, unless it is `first`.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub clip: &'a Notes,
    pub from: f64,
    pub to: f64,
    pub loops: bool,
    pub first: bool,
    /// The part of the update that it took, as fractions.
    pub during: [f64; 2],
}

/// The time of a sample that is in step, at its group's last phase or its present one.
pub fn in_step_time(recipe: Recipe, at: u32, clip: &Notes, phase: u32) -> f64 {
    let phase = double(recipe.0, recipe.word(at, record::SAMPLE_SOURCE) + phase);
    if recipe.is(at, sample::LOOPS) { clip.phases.time(phase) } else { phase * clip.duration }
}

impl<'a> Span<'a> {
    /// The spans of a sample, in order. A montage's may cross several sections.
    pub fn each(code: &'a Code, recipe: Recipe, at: u32, mut visit: impl FnMut(Span<'a>)) {
        if at == record::REST {
            return;
        }
        if recipe.is(at, sample::MONTAGE) {
            return montage::spans(code, recipe, at, visit);
        }
        let Some(clip) = code.notes(recipe.word(at, record::SAMPLE_CLIP)) else { return };
        let [from, to] = match recipe.is(at, sample::IN_STEP) {
            true => [sync::LAST, sync::PHASE].map(|phase| in_step_time(recipe, at, clip, phase)),
            false => {
                [record::SAMPLE_FROM, record::SAMPLE_TO].map(|field| recipe.float(at, field).into())
            }
        };
        let loops = recipe.is(at, sample::LOOPS) && clip.duration > 0.0;
        visit(Span {
            clip,
            from,
            to,
            loops,
            first: recipe.is(at, sample::FIRST),
            during: [0.0, 1.0],
        });
    }

    pub fn travel(&self) -> Stride {
        let travel = self.clip.travel.as_ref().filter(|_| self.clip.sends);
        travel.map_or(Stride::default(), |travel| travel.between(self.from, self.to, self.loops))
    }

    /// The lap that a time lies in. A time between two laps starts one going forwards, and ends one
    /// going backwards.
    fn lap(&self, time: f64) -> f64 {
        match (self.loops, self.to >= self.from) {
            (false, _) => 0.0,
            (true, true) => (time / self.clip.duration).floor(),
            (true, false) => (time / self.clip.duration).ceil() - 1.0,
        }
    }

    /// The clip's seconds from the span's end to the end of the pass in which it began.
    pub fn left_in_pass(&self) -> f64 {
        let start = self.lap(self.from) * self.clip.duration;
        if self.to >= self.from { start + self.clip.duration - self.to } else { self.to - start }
            .max(0.0)
    }

    /// How many events, over every lap, come before a time, or with `counts`, at it too.
    fn events_before(&self, time: f64, counts: bool) -> i64 {
        let (events, lap) = (&self.clip.events, self.lap(time));
        let time = (time - lap * self.clip.duration).clamp(0.0, self.clip.duration);
        let within = events.partition_point(|cue| cue.time < time || (counts && cue.time == time));
        (lap as i64).saturating_mul(events.len() as i64).saturating_add(within as i64)
    }

    /// The events that it crosses.
    pub fn crossings(self) -> Crossings<'a> {
        let (start, end) = match self.to >= self.from {
            true => (self.events_before(self.from, !self.first), self.events_before(self.to, true)),
            false => {
                (self.events_before(self.to, false), self.events_before(self.from, self.first))
            }
        };
        Crossings { span: self, start, count: end.saturating_sub(start).max(0) as u64 }
    }

    /// If a window is active, the time at which it closes.
    pub fn window_end(&self, window: u32) -> Option<f64> {
        // Backwards is forwards in a mirror.
        let (duration, forwards) = (self.clip.duration, self.to >= self.from);
        let flip = |time: f64| if forwards { time } else { duration - time };
        let (from, to) = (flip(self.from), flip(self.to));
        if !self.loops && from >= duration && !self.first {
            return None;
        }
        let mut windows = self.clip.windows.iter().filter(|known| known.2 == window);
        windows.find_map(|&(a, b, _)| {
            let [a, b] = [a, b].map(|edge| flip(edge.into()));
            let lag = WINDOW_LAG.min((b - a).abs() / 4.0);
            let (start, end) = (a.min(b) + lag, a.max(b) + lag);
            // The last time that it opened.
            let laps =
                if self.loops { ((to - start) / duration).ceil() - 1.0 } else { 0.0 } * duration;
            let opens_here = self.first && a.min(b) == from;
            let (start, end) = if opens_here && to <= start {
                (f64::MIN, end)
            } else {
                (start + laps, end + laps)
            };
            (start < to && (to <= end || from <= start)).then(|| flip((end - lag).max(to)))
        })
    }
}

/// A run of events, numbered through every lap of their clip.
#[derive(Clone, Copy)]
pub struct Crossings<'a> {
    span: Span<'a>,
    start: i64,
    pub count: u64,
}

impl Crossings<'_> {
    /// The event that is crossed after so many others, and how far through the update that is.
    pub fn nth(&self, index: u64) -> (Cue, f64) {
        let Span { clip, from, to, during, .. } = self.span;
        let number =
            self.start
                .saturating_add(if to >= from { index } else { self.count - 1 - index } as i64);
        let count = clip.events.len() as i64;
        let cue = clip.events[number.rem_euclid(count) as usize];
        let time = cue.time + number.div_euclid(count) as f64 * clip.duration;
        let along = if to == from { 0.0 } else { (time - from) / (to - from) };
        (cue, during[0] + along * (during[1] - during[0]))
    }
}
