//! When a clip's feet are on the ground, and where they go. Only rigs read these, so no logic depends on them.

use glam::{Vec2, Vec3, Vec4};
use posec_kernels::JointId;
use serde::{Deserialize, Serialize};

/// A clip's, for the legs that some rig asks about. The ground is X and Z, as they lie at the clip's start.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Footsteps {
    /// In seconds.
    pub duration: f32,
    /// The character's X, Z and yaw, at even times from the start to the end.
    #[serde(with = "crate::pod")]
    pub course: Vec<[f32; 3]>,
    pub legs: Vec<LegSteps>,
}

/// The first and the last joint of a leg.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Leg {
    pub top: JointId,
    pub foot: JointId,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LegSteps {
    pub leg: Leg,
    /// The X and Z of the ball of its foot, the foot's yaw, and the ball's height, at the times of the course.
    #[serde(with = "crate::pod")]
    pub path: Vec<[f32; 4]>,
    pub starts_planted: bool,
    /// In metres for each of the clip's seconds. Any slower movement of its planted foot is a fault to be taken out.
    pub skid: f32,
    /// Its landings and lift-offs by turns, in order of time. They are an even number, so that a loop ends as it began.
    pub changes: Vec<ContactChange>,
}

/// A landing or a lift-off.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ContactChange {
    pub time: f32,
    /// From the top of the leg to the ankle, in model space.
    pub span: [f32; 3],
}

/// A time of a clip, and how that is being played.
#[derive(Clone, Copy)]
pub struct Playhead {
    pub time: f32,
    /// The clip's seconds in each of the game's.
    pub rate: f32,
    pub loops: bool,
    /// The game's seconds since it was last shown.
    pub step: f32,
}

/// What a clip has in store for a foot. Times are the game's, and vectors are in the character's own frame.
#[derive(Clone, Copy)]
pub struct Forecast {
    pub is_planted: bool,
    /// Until it next lifts or lands, and at most [`Forecast::HORIZON`].
    pub seconds: f32,
    /// The leg's span then, or zero if that is past the horizon.
    pub span: Vec3,
    /// From the foot to where it settles then, and to where it is after the time that was asked about.
    pub to_change: Vec2,
    pub soon: Vec2,
    /// How far the foot has moved and turned in the last step, less any skid.
    pub moved: Vec2,
    pub turned: f32,
    /// The way that the foot's left side points.
    pub left: Vec2,
    /// The character's.
    pub velocity: Vec2,
    /// How far under the floor its ball is, or zero.
    pub depth: f32,
}

impl Forecast {
    /// In seconds.
    pub const HORIZON: f32 = 1.0;
    /// That of a foot in a still pose.
    pub const STANDING: Self = Self {
        is_planted: true,
        seconds: Self::HORIZON,
        span: Vec3::ZERO,
        to_change: Vec2::ZERO,
        soon: Vec2::ZERO,
        velocity: Vec2::ZERO,
        moved: Vec2::ZERO,
        turned: 0.0,
        left: Vec2::X,
        depth: 0.0,
    };
}

/// In seconds. A foot that has landed rolls or skids to rest in about this long.
const SETTLING: f32 = 0.06;

/// A vector on the ground, turned about +Y.
fn turned(vector: Vec2, yaw: f32) -> Vec2 {
    if yaw == 0.0 { vector } else { Vec2::from_angle(-yaw).rotate(vector) }
}

impl LegSteps {
    fn at(&self, index: usize, share: f32) -> Vec4 {
        Vec4::from(self.path[index]).lerp(self.path[index + 1].into(), share)
    }
}

impl Footsteps {
    pub fn is_sound(&self) -> bool {
        let is_finite = |floats: &[f32]| floats.iter().all(|it| it.is_finite());
        let has_leg = |leg: &LegSteps| {
            leg.path.len() == self.course.len()
                && is_finite(leg.path.as_flattened())
                && leg.skid.is_finite()
                && leg.changes.iter().all(|it| it.time.is_finite() && is_finite(&it.span))
        };
        self.legs.is_empty()
            || (self.course.len() >= 2
                && (f32::MIN_POSITIVE..=f32::MAX).contains(&self.duration)
                && is_finite(self.course.as_flattened())
                && self.legs.iter().all(has_leg))
    }

    /// `None` if it has no such leg. `within` is the seconds for [`Forecast::soon`].
    pub fn forecast(&self, leg: Leg, at: Playhead, within: f32) -> Option<Forecast> {
        let steps = self.legs.iter().find(|it| it.leg == leg)?;
        let time = at.time.max(0.0).min(self.duration.next_down());
        let passed = steps.changes.partition_point(|change| change.time <= time);
        let next = self.next_change(steps, passed, at);
        let change = next.map(|(then, span)| ((then - time) / at.rate, span));
        let (seconds, span) = (change.filter(|it| (0.0..Forecast::HORIZON).contains(&it.0)))
            .unwrap_or((Forecast::HORIZON, Vec3::ZERO));

        let (index, share) = self.locate(time);
        let [from, to] = [index, index + 1].map(|index| Vec3::from(self.course[index]));
        let (yaw, moved) = (from.lerp(to, share).z, (to - from).truncate());
        let back = turned(Vec2::X, -yaw);
        let now = self.foot(steps, time, false);
        let after = |seconds: f32| self.foot(steps, time + seconds * at.rate, at.loops) - now;
        let [to_change, soon, before] = [seconds + SETTLING, within, -at.step].map(after);
        let skid = (steps.skid * at.step * at.rate).abs();
        let meant = if skid > 0.0 { before.truncate().length() / skid - 1.0 } else { 1.0 };
        Some(Forecast {
            is_planted: steps.starts_planted == (passed % 2 == 0),
            seconds,
            span,
            to_change: back.rotate(to_change.truncate()),
            soon: back.rotate(soon.truncate()),
            moved: back.rotate(-before.truncate()) * meant.clamp(0.0, 1.0),
            turned: -before.z,
            depth: -steps.at(index, share).w.min(0.0),
            left: turned(Vec2::X, now.z - yaw),
            velocity: back.rotate(moved) * (at.rate * self.samples_a_second()),
        })
    }

    /// The time of the change that a playhead comes to next, which may be in another lap, and its span.
    fn next_change(&self, steps: &LegSteps, passed: usize, at: Playhead) -> Option<(f32, Vec3)> {
        let (changes, forwards) = (&steps.changes, at.rate >= 0.0);
        let (in_this_lap, in_another, lap) = match forwards {
            true => (changes.get(passed), changes.first(), self.duration),
            false => (changes[..passed].last(), changes.last(), -self.duration),
        };
        // A change at the very end only brings a loop back to how it began.
        let in_this_lap = in_this_lap.filter(|it| at.loops || it.time < self.duration);
        let in_another = in_another.filter(|_| at.loops).map(|change| (change, lap));
        let (change, lap) = in_this_lap.map(|change| (change, 0.0)).or(in_another)?;
        Some((change.time + lap, change.span.into()))
    }

    fn samples_a_second(&self) -> f32 {
        (self.course.len() - 1) as f32 / self.duration
    }

    /// The sample before a time, and how far that is towards the next. Past either end, the share goes on.
    fn locate(&self, time: f32) -> (usize, f32) {
        let place = time * self.samples_a_second();
        let index = (place as usize).min(self.course.len() - 2);
        (index, place - index as f32)
    }

    /// A point of a foot's path. A loop is followed for one more lap each way, and any other clip goes on as it ended.
    fn foot(&self, steps: &LegSteps, time: f32, loops: bool) -> Vec3 {
        let at = |time: f32| {
            let (index, share) = self.locate(time);
            steps.at(index, share).truncate()
        };
        if !loops || (0.0..=self.duration).contains(&time) {
            return at(time);
        }
        let [x, z, yaw] = self.course[self.course.len() - 1];
        let turn = steps.path[steps.path.len() - 1][2] - steps.path[0][2];
        if time > 0.0 {
            let point = at((time - self.duration).min(self.duration));
            (Vec2::new(x, z) + turned(point.truncate(), yaw)).extend(point.z + turn)
        } else {
            let point = at((time + self.duration).max(0.0));
            turned(point.truncate() - Vec2::new(x, z), -yaw).extend(point.z - turn)
        }
    }
}
