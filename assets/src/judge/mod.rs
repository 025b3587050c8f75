//! Judges a character's motion against the clips that it plays, from the paths of its joints alone.
//!
//! It shares nothing with the rigs that it judges: it finds for itself when a clip plants a foot. Lengths are in metres,
//! and places are in the ground's own space, so that a moving floor's motion does not count.

mod expected;
mod jolt;
mod legs;
mod reference;
mod sampled;
mod stance;
mod verdict;

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Vec3Swizzles};
use posec_package::Stride;

use self::expected::Expected;
pub use self::expected::Playing;
use self::jolt::Paths;
pub use self::legs::{Leg, Legs};
use self::reference::Reference;
pub use self::sampled::SampledClip;
pub use self::stance::FootState;
use self::stance::Stance;
pub use self::verdict::{Footing, Measure, Reading, Summary, Tally, Verdict};
use crate::terrain::Terrain;

/// For an adult: how far over its floor the root of a character in the air is.
const AIRBORNE: f64 = 0.01;
/// A root that goes more legs than the first in one frame, and more than the second each second, has been teleported.
const TELEPORT: [f64; 2] = [1.0, 30.0];
/// The square of a speed, over gravity times a leg's length, at which a walk breaks into a run.
const RUNNING_FROUDE: f64 = 0.5;
const GRAVITY: f64 = 9.81;
/// The seconds of travel, ahead and behind, over which ground must be level to count as that.
const LEVEL_SECONDS: f64 = 0.5;
/// The most jumps whose outgoing clips are remembered at once.
const MOST_FADING: usize = 16;

/// A character after one update.
pub struct Observed {
    /// The update's length, in seconds.
    pub step: f64,
    pub terrain: Terrain,
    /// From model space to the ground's.
    pub root: DAffine3,
    /// Each of [`Legs::joints`], in model space.
    pub joints: Vec<DVec3>,
    /// The update's, if the graph has any.
    pub root_motion: Option<Stride>,
    pub playing: Vec<Playing>,
    /// The seconds over which an inertializer will hide a jump that came in this update, or zero.
    pub inertializes: f64,
}

pub struct Judge {
    pub legs: Legs,
    pub summary: Summary,
    /// By a clip's number, and whether it loops.
    references: HashMap<(Option<u32>, bool), Reference>,
    paths: Paths,
    stances: Vec<Stance>,
    frame: u64,
    time: f64,
    last: Option<(DVec3, Expected)>,
    /// What the clips were doing before each jump that is still being hidden, and until when.
    fading: Vec<(f64, Expected)>,
    /// When the ground was last uneven.
    uneven_at: f64,
}

impl Judge {
    pub fn new(legs: Legs) -> Self {
        Self {
            stances: legs.legs.iter().map(|_| Stance::default()).collect(),
            legs,
            summary: Summary::default(),
            references: HashMap::default(),
            paths: Paths::default(),
            frame: 0,
            time: 0.0,
            last: None,
            fading: Vec::new(),
            uneven_at: f64::NEG_INFINITY,
        }
    }

    /// Takes the next frame. `sample` is asked once for each clip, when it first plays.
    pub fn observe(
        &mut self,
        seen: &Observed,
        mut sample: impl FnMut(Option<u32>) -> SampledClip,
    ) -> Verdict {
        self.frame += 1;
        self.time += seen.step;
        let size = seen.root.matrix3.y_axis.length();
        let (scale, leg) = (self.legs.scale() * size, self.legs.length * size);
        let mut expected = Expected::new(&self.legs);
        for playing in &seen.playing {
            let reference = self
                .references
                .entry((playing.clip, playing.loops))
                .or_insert_with(|| Reference::new(sample(playing.clip), playing.loops, &self.legs));
            expected.add(&self.legs, playing, reference, seen.step, size);
        }

        let position = seen.root.translation;
        let moved = self.last.as_ref().map_or(0.0, |last| (position - last.0).xz().length());
        let is_teleport = moved > leg * TELEPORT[0].max(TELEPORT[1] * seen.step);
        let speed = if is_teleport || seen.step == 0.0 { 0.0 } else { moved / seen.step };
        let allowed = self.allow_for_fading(&expected, seen.inertializes);
        let footing = self.footing(seen, speed.max(allowed.speed), leg, scale);
        let mut verdict = Verdict::new(self.frame, footing, scale);

        if is_teleport {
            self.paths = Paths::default();
        }
        if seen.step > 0.0 {
            self.paths.push(seen, self.time, &allowed);
            self.paths.judge(&self.legs, &mut verdict);
        }
        let crouch = allowed.heights[0] - seen.joints[0].y * size;
        verdict.note(Measure::Crouch, crouch, self.legs.joints[0], self.frame);
        for (index, stance) in self.stances.iter_mut().enumerate() {
            if is_teleport {
                *stance = Stance::default();
            }
            let foot = stance.observe(&self.legs, index, seen, &expected, &allowed, &mut verdict);
            verdict.feet.push(foot);
        }
        self.last = Some((position, expected));
        self.summary.add(&verdict);
        verdict
    }

    /// What the clips that have weight allow, with those whose pose an inertializer still carries.
    fn allow_for_fading(&mut self, expected: &Expected, inertializes: f64) -> Expected {
        self.fading.retain(|fading| fading.0 > self.time);
        if let Some((_, last)) = self.last.as_ref().filter(|_| inertializes > 0.0) {
            self.fading.truncate(MOST_FADING - 1);
            self.fading.insert(0, (self.time + inertializes, last.clone()));
        }
        self.fading.iter().fold(expected.clone(), |allowed, fading| allowed.or(&fading.1))
    }

    fn footing(&mut self, seen: &Observed, speed: f64, leg: f64, scale: f64) -> Footing {
        let position = seen.root.translation.as_vec3().to_array();
        let spread = seen.joints.iter().map(|&at| seen.root.transform_vector3(at).xz().length());
        let radius = spread.fold(leg, f64::max) + speed * LEVEL_SECONDS;
        if !seen.terrain.is_level(position, radius as f32) {
            self.uneven_at = self.time;
        }
        Footing {
            is_level: self.time - self.uneven_at > LEVEL_SECONDS,
            is_running: speed * speed > RUNNING_FROUDE * GRAVITY * leg,
            is_airborne: f64::from(position[1] - seen.terrain.floor(position)) > AIRBORNE * scale,
        }
    }
}

/// How far a root has turned about +Y, in radians.
fn yaw(root: &DAffine3) -> f64 {
    libm::atan2(root.matrix3.z_axis.x, root.matrix3.z_axis.z)
}
