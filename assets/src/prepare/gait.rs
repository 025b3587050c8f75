//! Sums up a clip's travel and its feet, for someone who must tell which clip it is.

use glam::{DVec3, Vec3Swizzles};
use posec_kernels::JointId;

use super::body::Body;
use super::contacts::{LANDED, contacts};
use super::course::Course;
use super::trace::Trace;
use super::{PrepareError, Travel, treadmill};
use crate::asset::{Clip, Skeleton};

/// In legs. A clip whose strides add up to less has gone no way in particular.
const LEAST_SHIFT: f64 = 0.1;
/// In legs, over its height at rest. A joint that never comes lower is in the air.
const HOVERING: f64 = 0.05;

/// How a clip covers the ground.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gait {
    /// The mean along its path, in metres a second.
    pub speed: f32,
    /// Whether only the feet tell that speed.
    pub in_place: bool,
    /// The way that it mostly goes, in radians to the left of how it faces at the time.
    pub direction: Option<f32>,
    /// How far it turns to the left, in radians.
    pub turn: f32,
    /// Each foot, with the start and end of each time that it is down, in the clip's seconds.
    pub contacts: Vec<(JointId, Vec<[f32; 2]>)>,
}

impl Gait {
    /// Over `span`, in seconds, of a clip.
    pub(crate) fn of(
        skeleton: &Skeleton,
        body: &Body,
        clip: &Clip,
        span: (f32, f32),
        loops: bool,
    ) -> Result<Self, PrepareError> {
        let ankles = body.ankles(skeleton);
        let soles = skeleton.below(&ankles);
        let soles = skeleton.ids().filter(|id| soles[id.index()]);
        let mut trace = Trace::new(skeleton, clip, span, body, soles)?;
        // What lies outside the span must not count as travel.
        for frames in trace.root.iter_mut().chain([&mut trace.hips]) {
            frames.ends = [frames.cut[0], frames.cut[frames.cut.len() - 1]];
        }
        let course = Course::find(body, &trace, loops);
        // A foot that hangs still in the air is not down.
        trace.points.retain(|(joint, path)| reaches_ground(body, *joint, path));
        let down = |ankle: JointId| {
            let foot = skeleton.below(&[ankle]);
            let found = contacts(&foot, body, &trace, course.as_ref(), (loops, LANDED));
            let on_clip = |time: f32| (span.0 + time).min(span.1);
            (ankle, found.iter().map(|it| [it.from, it.to].map(on_clip)).collect())
        };
        let still = Self { contacts: ankles.into_iter().map(down).collect(), ..Self::default() };
        let steps = still.contacts.iter().any(|(_, spans)| !spans.is_empty());
        let course = course.filter(|it| trace.duration() > 0.0 && (steps || it.carrier.is_some()));
        let Some(course) = course else { return Ok(still) };

        let travel = Travel::new(&trace.times, &course.places);
        let whole = travel.between(0.0, trace.duration(), false);
        let strides = course.places.windows(2).map(|pair| pair[0].inverse().then(pair[1]));
        let shift = strides.map(|stride| stride.offset()).sum::<DVec3>().xz();
        let goes = shift.length() > LEAST_SHIFT * body.leg;
        Ok(Self {
            speed: (travel.distance() / trace.duration()) as f32,
            in_place: course.carrier.is_none(),
            direction: goes.then(|| libm::atan2(shift.x, shift.y) as f32),
            turn: whole.yaw as f32,
            ..still
        })
    }
}

fn reaches_ground(body: &Body, joint: JointId, path: &[DVec3]) -> bool {
    // Only a skeleton with a root by the ground is known to rest on it. A capture's may be anywhere.
    let highest = body.rest[joint.index()].translation.y + HOVERING * body.leg;
    body.root.is_none() || treadmill::floor(body, joint, path).is_some_and(|floor| floor < highest)
}
