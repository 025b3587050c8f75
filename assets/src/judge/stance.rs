//! One foot from frame to frame: how it slides and hovers while its clips plant it, and how deep it sinks.

use std::collections::VecDeque;

use glam::{DVec3, Vec3Swizzles};
use posec_kernels::JointId;
use posec_package::travel::turned;

use super::expected::Expected;
use super::jolt::FRAME;
use super::legs::Legs;
use super::verdict::{Measure, Verdict};
use super::{Observed, yaw};

/// For an adult: how far over the ground a toe must be to be seen in the air.
const VISIBLE: f64 = 0.02;
/// In seconds. A shorter stance is a toe that brushes the ground.
const SHORTEST: f64 = 1.9 * FRAME;
/// In seconds. The middle of a long stance is all that is further than this from both of its ends.
const ROLL: f64 = 0.4;

/// A toe that has slid past its limit has come to rest, and starts afresh, once it has kept within so many metres, for an
/// adult, for so many seconds. Otherwise one slip would spoil every frame for which the character then stood.
const RESTING: [f64; 2] = [0.001, 0.1];

pub struct FootState {
    pub toe: JointId,
    pub is_planted: bool,
    /// Whether the clips move both its ankle and its toe over the ground.
    pub is_swinging: bool,
    /// How much further over the ground it is than its clips have it.
    pub gap: f64,
}

/// While a foot is not planted, it has no `gaps`.
#[derive(Default)]
pub struct Stance {
    /// Where the toe was planted, and how far the clips have moved it since.
    start: DVec3,
    excused: DVec3,
    /// Since it was planted.
    seconds: f64,
    /// How far it had slid when it last moved, and when that was.
    last_slid: (f64, f64),
    /// Those that may yet prove to be in the middle.
    gaps: VecDeque<Gap>,
    is_long: bool,
}

struct Gap {
    size: f64,
    frame: u64,
    /// Since the foot was planted.
    seconds: f64,
}

impl Stance {
    /// `allowed` has the clips that an inertializer is fading out too.
    pub fn observe(
        &mut self,
        legs: &Legs,
        index: usize,
        seen: &Observed,
        expected: &Expected,
        allowed: &Expected,
        verdict: &mut Verdict,
    ) -> FootState {
        let (leg, foot, frame) = (&legs.legs[index], &expected.feet[index], verdict.frame);
        let place = |joint: usize| seen.root.transform_point3(seen.joints[joint]);
        let height =
            |joint| place(joint).y - f64::from(seen.terrain.height(place(joint).as_vec3().into()));
        let gaps = leg.sole.clone().map(|joint| height(joint) - expected.heights[joint]);
        let (gap, toe) = (gaps.fold(f64::MAX, f64::min), legs.joints[leg.toe()]);

        let is_airborne = verdict.footing.is_airborne;
        for joint in leg.sole.clone().filter(|_| !is_airborne) {
            verdict.note(
                Measure::Sink,
                allowed.depths[joint] - height(joint),
                legs.joints[joint],
                frame,
            );
        }
        // Only a blend excuses a foot in the air. If every clip plants it, it hovers.
        let is_landing =
            allowed.feet[index].is_disputed && gap + foot.lift > VISIBLE * verdict.scale;
        let is_planted = foot.is_planted() && !is_airborne && !is_landing;
        if is_planted {
            if self.gaps.is_empty() {
                self.start = place(leg.toe());
            } else {
                self.seconds += seen.step;
                self.excused += turned(foot.moved, yaw(&seen.root));
            }
            let slid = (place(leg.toe()) - self.start).xz().length() - self.excused.xz().length();
            if self.seconds > SHORTEST {
                verdict.note(Measure::Slide, slid, toe, frame);
            }
            if (slid - self.last_slid.0).abs() > RESTING[0] * verdict.scale {
                self.last_slid = (slid, self.seconds);
            } else if slid > Measure::Slide.limit(verdict)
                && self.seconds - self.last_slid.1 > RESTING[1]
            {
                (self.start, self.excused) = (place(leg.toe()), DVec3::ZERO);
            }
            self.gaps.push_back(Gap { size: gap, frame, seconds: self.seconds });
        }
        self.note_hover(is_planted, toe, verdict);
        FootState { toe, is_planted, is_swinging: foot.is_swinging(), gap }
    }

    /// The middle of a stance is known only afterwards, so these readings are of earlier frames.
    fn note_hover(&mut self, is_planted: bool, toe: JointId, verdict: &mut Verdict) {
        let mut note = |gap: &Gap| verdict.note(Measure::Hover, gap.size, toe, gap.frame);
        if !is_planted {
            let Self { gaps, is_long, seconds, .. } = std::mem::take(self);
            let middle = gaps.iter().find(|gap| gap.seconds > seconds / 2.0 - 1e-6);
            middle.filter(|_| !is_long && seconds > SHORTEST).into_iter().for_each(note);
        } else if self.seconds > 2.0 * ROLL {
            while let Some(gap) = self.gaps.pop_front_if(|gap| gap.seconds <= self.seconds - ROLL) {
                if gap.seconds >= ROLL {
                    self.is_long = true;
                    note(&gap);
                }
            }
        }
    }
}
