//! A clip as a script declares it: what is written on a packed clip, and how that plays on one skeleton.

use serde::{Deserialize, Serialize};

use super::EventId;
use crate::PackedCurve;

#[derive(Serialize, Deserialize)]
pub struct ClipTable {
    pub handle: u32,
    /// An index into the package's retargets, if its joints are of another skeleton.
    pub retarget: Option<u32>,
    /// The index of each of the program's curves that it has, in order.
    pub curves: Vec<(usize, CurveSource)>,
    /// In order of time.
    pub events: Vec<ClipEvent>,
    pub windows: Vec<ClipWindow>,
    /// For a role, where its grips are at its [meetings](super::Meeting), from the character's root.
    pub marks: Vec<[f32; 3]>,
    /// Whether its travel moves the character.
    pub sends: bool,
    pub phases: Phases,
}

#[derive(Serialize, Deserialize)]
pub enum CurveSource {
    /// An index into the packed clip's curves.
    Asset(usize),
    Script(PackedCurve),
}

/// An event on a clip.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ClipEvent {
    pub time: f64,
    pub event: EventId,
    pub payload: PayloadId,
}

/// A window on a clip.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ClipWindow {
    pub start: f32,
    pub end: f32,
    /// An index into the program's windows.
    pub window: u32,
    pub payload: PayloadId,
    /// Where the bone that it is `by` is as it ends, from the character's root.
    pub reach: [f32; 3],
}

/// Names a payload that is written on a clip. Each graph has its own copy of the words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PayloadId(pub u32);

/// How a looping clip's time follows a sync group's phase. A cycle of phase is one round of the
/// markers' names, shared evenly among them; a clip without markers is one cycle.
#[derive(Clone, Serialize, Deserialize)]
pub struct Phases {
    /// From the first marker of the name that sorts first, round to that marker again.
    times: Vec<f64>,
    per_cycle: f64,
}

impl Phases {
    /// Whether it has an interval, and its markers are finite and in order.
    pub fn is_sound(&self) -> bool {
        self.times.len() >= 2
            && self.times.iter().all(|time| time.is_finite())
            && self.times.is_sorted()
            && (1.0..=self.times.len() as f64).contains(&self.per_cycle)
    }

    /// The times of its markers, within a clip of some duration.
    pub fn times(&self, duration: f64) -> Vec<f32> {
        self.times[1..].iter().map(|time| (time % duration) as f32).collect()
    }

    /// Each marker is a time and a name.
    pub fn new(duration: f64, mut markers: Vec<(f32, String)>) -> Self {
        markers
            .iter_mut()
            .filter(|marker| f64::from(marker.0) >= duration)
            .for_each(|marker| marker.0 = 0.0);
        markers.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        markers.dedup_by_key(|marker| marker.0);
        let count = markers.len();
        let Some(first) = (0..count).min_by_key(|&index| &markers[index].1) else {
            return Self { times: vec![0.0, duration], per_cycle: 1.0 };
        };
        let time =
            |index: usize| f64::from(markers[index % count].0) + (index / count) as f64 * duration;
        let repeats = |&period: &usize| {
            count.is_multiple_of(period)
                && (period..count).all(|at| markers[at].1 == markers[at - period].1)
        };
        Self {
            times: (first..=first + count).map(time).collect(),
            per_cycle: (1..count).find(repeats).unwrap_or(count) as f64,
        }
    }

    /// The interval between markers that a phase lies in: its number, and its start and end.
    fn interval(&self, phase: f64) -> (f64, f64, f64) {
        let (number, count) = ((phase * self.per_cycle).floor(), self.times.len() - 1);
        let laps = (number / count as f64).floor();
        let index = ((number - laps * count as f64) as usize).min(count - 1);
        let before = laps * (self.times[count] - self.times[0]);
        (number, before + self.times[index], before + self.times[index + 1])
    }

    /// It goes on past the clip's end, lap after lap.
    pub fn time(&self, phase: f64) -> f64 {
        let (number, start, end) = self.interval(phase);
        start + (phase * self.per_cycle - number) * (end - start)
    }

    /// The reverse of [`time`](Self::time).
    pub fn phase(&self, time: f64) -> f64 {
        let count = self.times.len() - 1;
        let duration = self.times[count] - self.times[0];
        if duration <= 0.0 {
            return 0.0;
        }
        let laps = ((time - self.times[0]) / duration).floor();
        let time = time - laps * duration;
        let index = self.times[1..count].partition_point(|&marker| marker <= time);
        let within = (time - self.times[index]) / (self.times[index + 1] - self.times[index]);
        (laps * count as f64 + index as f64 + within) / self.per_cycle
    }

    /// The start and end of each span between a clip's start, its markers and its end, in order. A marker that is
    /// nearly at an end is taken for that.
    fn spans(&self, duration: f64) -> impl Iterator<Item = [f64; 2]> {
        /// In seconds.
        const NEAR_AN_END: f64 = 0.08;
        let (early, late) =
            self.times[1..].split_at(self.times[1..].partition_point(|&it| it < duration));
        let markers = late.iter().map(move |time| time - duration).chain(early.iter().copied());
        let inner =
            markers.filter(move |time| (NEAR_AN_END..duration - NEAR_AN_END).contains(time));
        inner.chain([duration]).scan(0.0, |start, end| Some([std::mem::replace(start, end), end]))
    }

    /// How many of those spans a time has passed, with the share of the next.
    #[expect(clippy::manual_clamp, reason = "a span of no length must give zero, and not NaN")]
    pub fn markers_at(&self, time: f64, duration: f64) -> f64 {
        let share = |[start, end]: [f64; 2]| ((time - start) / (end - start)).max(0.0).min(1.0);
        self.spans(duration).map(share).sum()
    }

    /// The reverse of [`markers_at`](Self::markers_at).
    pub fn time_at_markers(&self, count: f64, duration: f64) -> f64 {
        let seconds = |(index, [start, end]): (usize, [f64; 2])| {
            (end - start) * (count - index as f64).clamp(0.0, 1.0)
        };
        self.spans(duration).enumerate().map(seconds).sum()
    }

    /// How many cycles one lap of the clip has.
    pub fn cycles(&self) -> f64 {
        (self.times.len() - 1) as f64 / self.per_cycle
    }

    /// The seconds that a cycle takes at the pace of this phase, and the phases between which that holds.
    pub fn pace(&self, phase: f64) -> (f64, [f64; 2]) {
        let (number, start, end) = self.interval(phase);
        ((end - start) * self.per_cycle, [number / self.per_cycle, (number + 1.0) / self.per_cycle])
    }
}
