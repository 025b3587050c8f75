//! What the clips that have weight in one frame would do together, each on a level floor.

use glam::{DVec3, Vec3Swizzles};
use posec_package::travel::turned;

use super::legs::Legs;
use super::reference::{LOW, Reference};

/// A clip with less of a joint than the first excuses none of its jolt, and with less than the second has no say in
/// whether the clips agree on a foot.
const LEAST_SHARE: f64 = 1e-3;
const LEAST_SAY: f64 = 0.02;

/// The fewest seconds of a clip over which a speed is measured.
const SHORTEST_SPAN: f64 = 1.0 / 240.0;

/// A clip that has weight.
pub struct Playing {
    /// Any number that is its own, or `None` for the rest pose.
    pub clip: Option<u32>,
    /// In its own seconds, and those for each of the character's.
    pub time: f64,
    pub rate: f64,
    pub loops: bool,
    /// If so, it is sampled on top of the rest pose.
    pub is_additive: bool,
    /// Its share of each of [`Legs::joints`].
    pub shares: Vec<f64>,
}

/// Lists are by [`Legs::joints`], but for `feet`.
#[derive(Clone)]
pub struct Expected {
    /// In model space.
    pub heights: Vec<f64>,
    /// The least height that a clip gives each, or zero if that is less.
    pub depths: Vec<f64>,
    /// The worst of any clip, and then the same for the length of the root's path.
    jolts: Vec<f64>,
    /// What additive clips add to those.
    added_jolts: Vec<f64>,
    pub feet: Vec<ExpectedFoot>,
    /// In metres a second.
    pub speed: f64,
}

#[derive(Clone, Default)]
pub struct ExpectedFoot {
    /// How far its toe is over its lowest.
    pub lift: f64,
    /// Its toe's move over the ground in this frame, along the root's axes.
    pub moved: DVec3,
    /// How much lower than the limit for a low toe it is, and how much slower than that for a still one.
    lowness: f64,
    stillness: f64,
    /// The same for the slowest joint of its sole.
    sole_stillness: f64,
    /// Whether some clip does not plant it.
    pub is_disputed: bool,
}

impl ExpectedFoot {
    pub fn is_planted(&self) -> bool {
        self.lowness > 0.0 && self.stillness > 0.0
    }

    pub fn is_swinging(&self) -> bool {
        self.sole_stillness < 0.0
    }
}

impl Expected {
    pub fn new(legs: &Legs) -> Self {
        let zeros = |more: usize| vec![0.0; legs.joints.len() + more];
        let feet = vec![ExpectedFoot::default(); legs.legs.len()];
        Self {
            heights: zeros(0),
            depths: zeros(0),
            jolts: zeros(1),
            added_jolts: zeros(1),
            feet,
            speed: 0.0,
        }
    }

    /// Takes in one clip, for a frame of `step` seconds, under a root of some `size`.
    pub fn add(
        &mut self,
        legs: &Legs,
        playing: &Playing,
        clip: &mut Reference,
        step: f64,
        size: f64,
    ) {
        let Playing { time, rate, ref shares, .. } = *playing;
        let root_share = shares.first();
        let jolts = clip.worst_jolts(rate, step).into_iter().zip(shares.iter().chain(root_share));
        for (joint, (jolt, &share)) in jolts.enumerate() {
            if playing.is_additive {
                self.added_jolts[joint] += jolt * share * size;
            } else if share > LEAST_SHARE {
                self.jolts[joint] = self.jolts[joint].max(jolt * size);
            }
        }
        let (root, stretch) = (clip.root(time), clip.stretch(time));
        for (joint, &share) in shares.iter().enumerate() {
            let base = if playing.is_additive { legs.rest[joint].y } else { root.position[1] };
            self.heights[joint] += (clip.at(joint, time).y - base) * share * size;
            if share > LEAST_SHARE && !playing.is_additive {
                self.depths[joint] = self.depths[joint].min(stretch.lowest[joint] * size);
            }
        }
        if playing.is_additive {
            return;
        }
        self.speed += stretch.pace * rate.abs() * shares[0] * size;
        let moved = |joint, over: f64| clip.at(joint, time) - clip.at(joint, time - over);
        // A held pose has the speed that its clip has there.
        let span = (rate * step).abs().max(SHORTEST_SPAN).copysign(rate);
        let stillness = |joint| stretch.still - moved(joint, span).xz().length() / span.abs();
        for (foot, leg) in self.feet.iter_mut().zip(&legs.legs) {
            let (toe, share) = (leg.toe(), shares[leg.toe()]);
            let lift = clip.at(toe, time).y - stretch.lowest[toe];
            let lowness = LOW * legs.scale() - lift;
            foot.lift += lift * share * size;
            foot.moved += turned(moved(toe, rate * step), -root.yaw) * share * size;
            foot.lowness += lowness * share;
            foot.stillness += stillness(toe) * share;
            foot.sole_stillness += leg.sole.clone().map(stillness).fold(f64::MIN, f64::max) * share;
            foot.is_disputed |= share > LEAST_SAY && lowness.min(stillness(toe)) <= 0.0;
        }
    }

    /// The most that the clips jolt each joint, and then the length of the root's path.
    pub fn jolts(&self) -> Vec<f64> {
        self.jolts.iter().zip(&self.added_jolts).map(|(own, added)| own + added).collect()
    }

    /// All that either allows: the lower heights, the greater jolts, and the greater speed.
    pub fn or(mut self, other: &Self) -> Self {
        let join = |own: &mut [f64], other: &[f64], pick: fn(f64, f64) -> f64| {
            own.iter_mut().zip(other).for_each(|(own, &other)| *own = pick(*own, other));
        };
        join(&mut self.heights, &other.heights, f64::min);
        join(&mut self.depths, &other.depths, f64::min);
        join(&mut self.jolts, &other.jolts, f64::max);
        join(&mut self.added_jolts, &other.added_jolts, f64::max);
        for (own, other) in self.feet.iter_mut().zip(&other.feet) {
            own.is_disputed |= other.is_disputed;
        }
        Self { speed: self.speed.max(other.speed), ..self }
    }
}
