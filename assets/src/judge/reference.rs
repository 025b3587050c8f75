//! One clip as it plays alone on a level floor, with its own travel: the standard that a character is held to.

use std::collections::HashMap;

use glam::{DVec3, Vec3Swizzles};
use posec_package::travel::{locate, turned};
use posec_package::{Stride, Travel};

use super::jolt::{FRAME, at_60_hz, lag};
use super::legs::Legs;
use super::sampled::{BESIDE, SampledClip};

/// For an adult: how far over its lowest a toe is still low, and how far over its rest that lowest can be.
pub const LOW: f64 = 0.03;
const HIGHEST_FLOOR: f64 = 0.08;
/// A toe is still below this share of its clip's pace, or for an adult, below this many metres a second.
const STILL_SHARE: f64 = 0.25;
const STILL_SPEED: f64 = 0.15;
/// In seconds. A clip that is longer than the first has a pace and a floor for each stretch as long as the second.
const LONGEST_WHOLE: f64 = 4.0;
const STRETCH: f64 = 0.5;
/// The worst jolts are worked out at this many rates for each doubling of the rate, and interpolated.
const RATES_PER_OCTAVE: f64 = 6.0;
/// Any slower rate is taken as a share of this one.
const SLOWEST: f64 = 1.0 / 16.0;

/// What holds for a stretch of a clip.
pub struct Stretch {
    /// In metres a second, over the ground.
    pub pace: f64,
    /// The speed under which a toe is still.
    pub still: f64,
    /// The height of each joint when it is as near the floor as it gets.
    pub lowest: Vec<f64>,
}

pub struct Reference {
    duration: f64,
    loops: bool,
    travel: Option<Travel>,
    /// The move of one whole pass, and the length of its path.
    lap: (Stride, f64),
    times: Vec<f64>,
    /// For each joint, its place at each of those times.
    paths: Vec<Vec<DVec3>>,
    stretches: Vec<Stretch>,
    /// By the number of a rate, and the bits of a frame's length.
    jolts: HashMap<(i32, u64), Vec<f64>>,
}

impl Reference {
    pub fn new(clip: SampledClip, loops: bool, legs: &Legs) -> Self {
        let with = |travel| Self::travelling(&clip, travel, loops, legs);
        if clip.moves_root {
            return with(clip.travel.clone());
        }
        // It may walk in place, or carry its travel in its joints. Its feet show which.
        let unmoved = with(None);
        let moved = with(clip.travel.clone().or_else(|| unmoved.treadmill(legs)));
        let slip = |it: &Self| it.low_velocities(legs).iter().map(|it| it.length()).sum::<f64>();
        if slip(&moved) < slip(&unmoved) { moved } else { unmoved }
    }

    fn travelling(clip: &SampledClip, travel: Option<Travel>, loops: bool, legs: &Legs) -> Self {
        let last = clip.times.len() - 1;
        let duration = clip.times[last];
        let moved =
            |time| travel.as_ref().map(|it| it.between(0.0, time, false)).unwrap_or_default();
        let places: Vec<_> = clip.times.iter().copied().map(moved).collect();
        let path = |joint: usize| {
            clip.poses
                .iter()
                .zip(&places)
                .map(|(pose, place)| carried(*place, pose[joint]))
                .collect()
        };
        let mut reference = Self {
            duration,
            loops: loops && duration > 0.0,
            lap: (places[last], travel.as_ref().map_or(0.0, Travel::distance)),
            paths: (0..legs.joints.len()).map(path).collect(),
            times: clip.times.clone(),
            stretches: Vec::new(),
            jolts: HashMap::default(),
            travel,
        };
        let count = if duration > LONGEST_WHOLE { (duration / STRETCH) as usize } else { 1 };
        let count = count.min(last).max(1);
        // Each looks at two more on either side, to take in a whole stride.
        let ends = |index: usize| [index.saturating_sub(2), (index + 3).min(count)];
        let stretch = |index| {
            reference.survey(ends(index).map(|end| duration * end as f64 / count as f64), legs)
        };
        reference.stretches = (0..count).map(stretch).collect();
        reference
    }

    fn survey(&self, [start, end]: [f64; 2], legs: &Legs) -> Stretch {
        let [from, to] = [locate(&self.times, start).0, locate(&self.times, end).1];
        let hips = (self.paths[0][to] - self.paths[0][from]).xz().length();
        let root =
            self.travel.as_ref().map_or(0.0, |it| it.distance_at(end) - it.distance_at(start));
        let pace = if end > start { hips.max(root) / (end - start) } else { 0.0 };
        // A clip that never comes down, such as a fall, plants nothing.
        let lowest = |(path, rest): (&Vec<DVec3>, &DVec3)| {
            let highest = rest.y.max(0.0) + HIGHEST_FLOOR * legs.scale();
            path[from..=to].iter().map(|point| point.y).fold(highest, f64::min)
        };
        Stretch {
            pace,
            still: (STILL_SHARE * pace).max(STILL_SPEED * legs.scale()),
            lowest: self.paths.iter().zip(&legs.rest).map(lowest).collect(),
        }
    }

    /// Those of its toes along the ground, whenever they are low.
    fn low_velocities(&self, legs: &Legs) -> Vec<DVec3> {
        let mut velocities = Vec::new();
        for toe in legs.legs.iter().map(|leg| leg.toe()) {
            for (times, pair) in self.times.windows(2).zip(self.paths[toe].windows(2)) {
                if pair[0].y < self.stretch(times[0]).lowest[toe] + LOW * legs.scale() {
                    velocities.push((pair[1] - pair[0]).with_y(0.0) / (times[1] - times[0]));
                }
            }
        }
        velocities
    }

    /// The steady travel that would hold its low toes still, if they move at all.
    fn treadmill(&self, legs: &Legs) -> Option<Travel> {
        let mut velocities = self.low_velocities(legs);
        let mut median = |axis: usize| {
            velocities.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
            velocities.get(velocities.len() / 2).map(|it| it[axis])
        };
        let belt = DVec3::new(median(0)?, 0.0, median(2)?);
        let places = [Stride::default(), Stride::new(-belt * self.duration, 0.0)];
        (belt.length() > STILL_SPEED * legs.scale())
            .then(|| Travel::new(&[0.0, self.duration], &places))
    }

    /// The whole laps before a time, and the share of a lap that is left over.
    fn laps(&self, time: f64) -> (f64, f64) {
        let laps = if self.duration > 0.0 { time / self.duration } else { 0.0 };
        if self.loops { (laps.floor(), laps - laps.floor()) } else { (0.0, laps.clamp(0.0, 1.0)) }
    }

    pub fn stretch(&self, time: f64) -> &Stretch {
        let count = self.stretches.len();
        &self.stretches[((self.laps(time).1 * count as f64) as usize).min(count - 1)]
    }

    /// Where a joint is. A loop goes on, lap after lap.
    pub fn at(&self, joint: usize, time: f64) -> DVec3 {
        let ((laps, share), path) = (self.laps(time), &self.paths[joint]);
        let (before, after, share) = locate(&self.times, share * self.duration);
        let point = path[before].lerp(path[after], share);
        if laps == 0.0 { point } else { carried(self.lap.0.repeated(laps), point) }
    }

    /// Where its root is.
    pub fn root(&self, time: f64) -> Stride {
        self.travel.as_ref().map(|it| it.between(0.0, time, self.loops)).unwrap_or_default()
    }

    /// How far its root has gone.
    fn distance(&self, time: f64) -> f64 {
        let (laps, share) = self.laps(time);
        laps * self.lap.1
            + self.travel.as_ref().map_or(0.0, |it| it.distance_at(share * self.duration))
    }

    /// The worst jolt anywhere in it, for each joint and then for the length of its root's path, if it is played at
    /// some rate in frames of `step` seconds.
    pub fn worst_jolts(&mut self, rate: f64, step: f64) -> Vec<f64> {
        // Frames of nearly one length share their results.
        let lag = FRAME * (lag(step) / FRAME * 8.0).round() / 8.0;
        let rate_of = |number: f64| libm::exp2(number / RATES_PER_OCTAVE);
        let number = (libm::log2(rate.abs().max(SLOWEST)) * RATES_PER_OCTAVE).floor();
        let [slower, faster] = [number, number + 1.0].map(|number| {
            let key = (number as i32, lag.to_bits());
            if !self.jolts.contains_key(&key) {
                self.jolts.insert(key, self.search(rate_of(number) * lag, lag));
            }
            key
        });
        let share = (rate.abs() - rate_of(number)) / (rate_of(number + 1.0) - rate_of(number));
        let (share, slowed) = (share.max(0.0), (rate.abs() / SLOWEST).min(1.0));
        let pairs = self.jolts[&slower].iter().zip(&self.jolts[&faster]);
        pairs.map(|(slower, faster)| (slower + (faster - slower) * share) * slowed).collect()
    }

    /// The same, for frames that are `lag` seconds long, and `advance` seconds of the clip apart.
    fn search(&self, advance: f64, lag: f64) -> Vec<f64> {
        // The worst comes when one of the frames is on a key, or just to one side of a loop's seam.
        let frames = [-advance, 0.0, advance, 2.0 * advance];
        let seam = frames.into_iter().flat_map(|time| [time - BESIDE, time + BESIDE]);
        let times = self.times.iter().copied().chain(seam);
        // A clip that plays once is not excused the jolt of being held at its end.
        let is_inside =
            |time: f64| self.loops || (advance..=self.duration - advance).contains(&time);
        let worst = |at: &dyn Fn(f64) -> DVec3| {
            let change = |time| match is_inside(time) {
                true => at(time + advance) - 2.0 * at(time) + at(time - advance),
                false => DVec3::ZERO,
            };
            let jolt = |time: f64| at_60_hz(change(time), || change(time - advance), lag);
            times.clone().map(jolt).fold(0.0, f64::max)
        };
        let joints = (0..self.paths.len()).map(|joint| worst(&|time| self.at(joint, time)));
        joints.chain([worst(&|time| DVec3::X * self.distance(time))]).collect()
    }
}

/// A point of model space, once the root has made some move.
pub fn carried(root: Stride, point: DVec3) -> DVec3 {
    root.offset() + turned(point, root.yaw)
}
