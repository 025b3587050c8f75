//! When the windows on a span are active.

use posec_package::tables::ClipWindow;

use super::Span;

/// A window is judged this much behind the clock, in seconds. Updates often end on its very edges,
/// and this keeps rounding from adding a frame to it or taking one away.
const LAG: f64 = 1.5e-3;

/// A window as a span meets it. Times go forwards, as if a span that goes backwards were seen in a mirror.
struct Edges {
    start: f64,
    end: f64,
    lag: f64,
    /// Whether the span starts at the window's first instant, and so is in it however short it is.
    is_at_start: bool,
}

/// A window that is active in an update.
#[derive(Clone, Copy)]
pub struct Active<'a> {
    pub window: &'a ClipWindow,
    /// The span's time at which it closes.
    pub end: f64,
    /// Whether the span has come into it in this update.
    pub is_new: bool,
}

impl<'a> Span<'a> {
    fn flip(&self, time: f64) -> f64 {
        if self.is_forwards() { time } else { self.clip.duration - time }
    }

    fn edges(self) -> impl Iterator<Item = (&'a ClipWindow, Edges)> {
        let from = self.flip(self.from);
        let is_over = self.is_muted || (!self.loops && from >= self.clip.duration && !self.first);
        self.clip.windows.iter().filter(move |_| !is_over).map(move |window| {
            let [a, b] = [window.start, window.end].map(|edge| self.flip(edge.into()));
            let lag = LAG.min((b - a).abs() / 4.0);
            // A clip may be paused, or very slow, before it is past the lag.
            let lingers = !self.loops && a.min(b) == 0.0 && (0.0..=lag).contains(&from);
            let is_at_start = self.first && a.min(b) == from || lingers;
            (window, Edges { start: a.min(b) + lag, end: a.max(b) + lag, lag, is_at_start })
        })
    }

    /// Its windows that are active in an update of some step.
    pub fn active(self, step: f32) -> impl Iterator<Item = Active<'a>> {
        let (duration, from, to) = (self.clip.duration, self.flip(self.from), self.flip(self.to));
        self.edges().filter_map(move |(window, Edges { start, end, lag, is_at_start })| {
            // The last time that it opened.
            let laps =
                if self.loops { ((to - start) / duration).ceil() - 1.0 } else { 0.0 } * duration;
            // A clip that starts with the update is in its first window, however short the step.
            let opens_here = is_at_start && to <= start && self.during[0] >= step.into();
            let (start, end) =
                if opens_here { (f64::MIN, end) } else { (start + laps, end + laps) };
            let is_new = self.first || from <= start && !is_at_start;
            let active = Active { window, end: self.flip((end - lag).max(to)), is_new };
            (start < to && (to <= end || from <= start)).then_some(active)
        })
    }

    /// Whether a window is active at a moment, and the next moment at which that may change, or zero.
    pub fn window_at(&self, window: u32, moment: f64) -> (bool, f64) {
        let ([begins, ends], duration) = (self.during, self.clip.duration);
        let (from, now) = (self.flip(self.from), self.flip(self.time_at(moment)));
        let moment_of = |time: f64| match self.from == self.to {
            true => ends,
            false => self.moment_of(self.flip(time)).max(ends),
        };
        let edges =
            self.edges().filter(|it| it.0.window == window && moment >= ends).map(|it| it.1);
        edges.fold((false, 0.0), |(is_active, next), Edges { start, end, is_at_start, .. }| {
            // The next time that it closes.
            let laps =
                if self.loops { ((now - end) / duration).floor() + 1.0 } else { 0.0 } * duration;
            let start = if is_at_start && laps == 0.0 { from } else { start + laps };
            match now {
                _ if now >= end + laps => (is_active, next),
                _ if now < start => (is_active, next.max(moment_of(start))),
                _ if moment > begins => (is_active, next.max(begins)),
                _ => (true, next.max(moment_of(end + laps))),
            }
        })
    }
}
