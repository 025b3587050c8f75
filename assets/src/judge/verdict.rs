//! The measures, their limits, and what one frame and a whole run come to.

use posec_kernels::JointId;

use super::stance::FootState;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Jolt,
    Slide,
    Crouch,
    Sink,
    Hover,
}

/// What chooses a frame's limits.
#[derive(Clone, Copy)]
pub struct Footing {
    pub is_level: bool,
    pub is_running: bool,
    pub is_airborne: bool,
}

impl Measure {
    pub const ALL: [Self; 5] = [Self::Jolt, Self::Slide, Self::Crouch, Self::Sink, Self::Hover];

    pub fn name(self) -> &'static str {
        ["jolt", "slide", "crouch", "sink", "hover"][self as usize]
    }

    /// In metres.
    pub(super) fn limit(self, frame: &Verdict) -> f64 {
        let Footing { is_level, is_running, .. } = frame.footing;
        let for_adult = match self {
            Self::Jolt if is_level => 0.01,
            Self::Jolt if is_running => 0.05,
            Self::Jolt => 0.025,
            Self::Slide if is_running => 0.02,
            Self::Slide | Self::Sink => 0.01,
            Self::Crouch if !is_level => 0.22,
            Self::Crouch | Self::Hover => 0.02,
        };
        for_adult * frame.scale
    }
}

/// One measure in one frame, at its worst joint.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// Both in metres. A value is never negative.
    pub value: f64,
    pub limit: f64,
    pub joint: JointId,
    /// Counted from 1.
    pub frame: u64,
}

impl Reading {
    pub fn multiple(&self) -> f64 {
        self.value / self.limit
    }
}

pub struct Verdict {
    pub frame: u64,
    pub footing: Footing,
    /// The character's size, with an adult's as one.
    pub scale: f64,
    /// By [`Measure`], for those that count in this frame.
    pub readings: [Option<Reading>; 5],
    /// If root motion moves the root, how much faster than in its clips its speed changes, in m/s².
    pub surge: Option<f64>,
    pub feet: Vec<FootState>,
}

impl Verdict {
    pub(super) fn new(frame: u64, footing: Footing, scale: f64) -> Self {
        Self { frame, footing, scale, readings: [None; 5], surge: None, feet: Vec::new() }
    }

    /// Keeps a value if it is the worst so far.
    pub(super) fn note(&mut self, measure: Measure, value: f64, joint: JointId, frame: u64) {
        let limit = measure.limit(self);
        let reading = Reading { value: value.max(0.0), limit, joint, frame };
        keep_worse(&mut self.readings[measure as usize], reading, |it| it.value);
    }
}

fn keep_worse<T>(kept: &mut Option<T>, new: T, badness: impl Fn(&T) -> f64) {
    if kept.as_ref().is_none_or(|kept| badness(&new) > badness(kept)) {
        *kept = Some(new);
    }
}

/// One measure over a run.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// The greatest value, and the greatest multiple of its limit. They differ if the limit does.
    pub worst: Option<Reading>,
    pub furthest_over: Option<Reading>,
    /// How many frames it was measured in, and how many were over the limit.
    pub measured: u64,
    pub over: u64,
}

#[derive(Clone, Default)]
pub struct Summary {
    pub frames: u64,
    /// By [`Measure`].
    pub tallies: [Tally; 5],
    /// How many frames were over any limit.
    pub over: u64,
    /// The worst, and its frame.
    pub surge: Option<(f64, u64)>,
}

impl Summary {
    pub(super) fn add(&mut self, verdict: &Verdict) {
        let is_over = |reading: &Reading| reading.value > reading.limit;
        self.frames += 1;
        self.over += u64::from(verdict.readings.iter().flatten().any(is_over));
        for (tally, reading) in self.tallies.iter_mut().zip(verdict.readings) {
            let Some(reading) = reading else { continue };
            keep_worse(&mut tally.worst, reading, |it| it.value);
            keep_worse(&mut tally.furthest_over, reading, Reading::multiple);
            tally.measured += 1;
            tally.over += u64::from(is_over(&reading));
        }
        if let Some(surge) = verdict.surge {
            keep_worse(&mut self.surge, (surge, verdict.frame), |it| it.0);
        }
    }

    /// The share of all its frames that is left when so many are over a limit.
    pub fn share_within(&self, over: u64) -> f64 {
        1.0 - over as f64 / self.frames.max(1) as f64
    }

    /// The greatest multiple of any limit.
    pub fn multiple(&self) -> f64 {
        let worst = self.tallies.iter().filter_map(|tally| tally.furthest_over);
        worst.map(|reading| reading.multiple()).fold(0.0, f64::max)
    }
}
