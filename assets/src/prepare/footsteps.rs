//! Finds a clip's footsteps in the poses that it plays, after any mirror, cut or retarget.

use glam::{DAffine3, DVec3};
use posec_kernels::{JointId, Matrix};
use posec_package::tables::{ContactChange, Footsteps, Leg, LegSteps};
use posec_package::travel::{turned, wrapped};

use super::body::Body;
use super::contacts::{STILL, contacts};
use super::course::Course;
use super::trace::{Frames, Trace};
use super::{Stride, Travel, treadmill};
use crate::asset::{Asset, Skeleton};
use crate::space;

/// In samples a second. A clip that is longer than [`SHORT`] seconds keeps only every other one.
const RATE: f64 = 60.0;
const SHORT: f64 = 5.0;
/// In legs. A foot skids if, in some contact, even the stillest of its joints goes further.
const SKID: f64 = 0.03;
/// A skid is slower than this share of the character's speed, or than so many legs a second.
const SKID_SPEED: f64 = 0.25;
/// In legs, over the floor. A sole that is higher is hanging still in the air.
const HANGING: f64 = 0.12;
/// In seconds. A shorter contact is a swinging foot that slows as it passes.
const LEAST_CONTACT: f32 = 0.03;

/// A clip, as it plays on the finder's skeleton.
pub struct PlayedClip<'a> {
    pub duration: f32,
    pub loops: bool,
    /// What has been taken out of its joints.
    pub travel: Option<&'a Travel>,
    /// The legs whose contacts are known already, with each contact's start and end.
    pub given: &'a [(Leg, &'a [(f32, f32)])],
}

/// For some legs of one skeleton.
pub struct StepFinder<'a> {
    skeleton: &'a Skeleton,
    body: Body,
    legs: &'a [Leg],
    /// In order: the joints of the body's feet and the legs' feet, and the legs' tops.
    traced: Vec<JointId>,
}

/// The traced joints' places in model space, by sample and then by joint.
struct Samples<'a> {
    traced: &'a [JointId],
    times: Vec<f64>,
    frames: Vec<DAffine3>,
}

impl Samples<'_> {
    fn of(&self, joint: JointId) -> impl Iterator<Item = &DAffine3> {
        let index = self.traced.partition_point(|&it| it < joint);
        self.frames[index..].iter().step_by(self.traced.len())
    }

    fn at(&self, joint: JointId, time: f32) -> &DAffine3 {
        let sample = self.times.partition_point(|&it| (it as f32) < time).min(self.times.len() - 1);
        &self.frames[sample * self.traced.len() + self.traced.partition_point(|&it| it < joint)]
    }

    /// A joint's path over the ground, when the character is at some `places`.
    fn path(&self, joint: JointId, places: &[Stride]) -> Vec<DVec3> {
        let placed = |(frame, place): (&DAffine3, &Stride)| {
            place.offset() + turned(frame.translation, place.yaw)
        };
        self.of(joint).zip(places).map(placed).collect()
    }
}

impl<'a> StepFinder<'a> {
    pub fn new(asset: &'a Asset, legs: &'a [Leg]) -> Self {
        let (skeleton, body) = (&asset.skeleton, Body::of(asset));
        let mut traced = body.feet.clone();
        for leg in legs {
            traced.extend(sole(skeleton, leg.foot).chain([leg.top]));
        }
        traced.sort();
        traced.dedup();
        Self { skeleton, body, legs, traced }
    }

    /// `play` fills in every joint's matrix in model space at a time.
    pub fn find(
        &self,
        clip: &PlayedClip,
        joints: &mut [Matrix],
        mut play: impl FnMut(f32, &mut [Matrix]),
    ) -> Footsteps {
        let duration = f64::from(clip.duration).max(2.0 / RATE);
        let steps = 2 * libm::round(duration * RATE / 2.0) as usize;
        let times: Vec<_> = (0..=steps).map(|step| duration * step as f64 / steps as f64).collect();
        let mut frames = Vec::with_capacity(times.len() * self.traced.len());
        for &time in &times {
            play(time as f32, joints);
            frames.extend(
                self.traced.iter().map(|it| DAffine3::from_mat4(space::widen(&joints[it.index()]))),
            );
        }
        let samples = Samples { traced: &self.traced, times, frames };

        let still = vec![Stride::default(); steps + 1];
        let places = match clip.travel {
            Some(travel) => {
                samples.times.iter().map(|&it| travel.between(0.0, it, false)).collect()
            }
            None => treadmill::places(&self.body, &self.trace(&samples, &still), clip.loops)
                .unwrap_or(still),
        };
        let trace = self.trace(&samples, &places);
        let course = Course { places, carrier: Some(self.body.hips) };
        let every = if duration > SHORT { 2 } else { 1 };
        let strides = course.places.windows(2).map(|it| it[0].offset().distance(it[1].offset()));
        let skid = SKID_SPEED * (strides.sum::<f64>() / duration).max(self.body.leg);
        let leg = |&leg: &Leg| {
            let given = clip.given.iter().rfind(|it| it.0 == leg).map(|it| it.1.to_vec());
            let is_given = given.is_some();
            let contacts = given
                .unwrap_or_else(|| self.contacts(leg, &samples, (&trace, &course), clip.loops));
            let skids = is_given || self.skids(leg, &trace, &contacts);
            let (starts_planted, changes) = changes(leg, &samples, contacts);
            let path = self.path(leg, &samples, &course.places).step_by(every).collect();
            LegSteps {
                leg,
                path,
                starts_planted,
                skid: if skids { skid as f32 } else { 0.0 },
                changes,
            }
        };
        let legs = self.legs.iter().map(leg).collect();
        let kept = course.places.iter().step_by(every);
        let course = kept.map(|it| [it.position[0], it.position[2], it.yaw].map(|it| it as f32));
        let found = Footsteps { duration: duration as f32, course: course.collect(), legs };
        // A joint that is scaled too far has no place.
        if found.is_sound() { found } else { Footsteps::default() }
    }

    fn trace(&self, samples: &Samples, places: &[Stride]) -> Trace {
        let points = self.traced.iter().map(|&joint| (joint, samples.path(joint, places)));
        Trace {
            instants: samples.times.iter().map(|&time| time as f32).collect(),
            times: samples.times.clone(),
            root: None,
            hips: Frames { joint: self.body.hips, cut: Vec::new(), ends: [DAffine3::IDENTITY; 2] },
            points: points.collect(),
        }
    }

    fn contacts(
        &self,
        leg: Leg,
        samples: &Samples,
        (trace, course): (&Trace, &Course),
        loops: bool,
    ) -> Vec<(f32, f32)> {
        let mut foot = vec![false; self.skeleton.joints.len()];
        sole(self.skeleton, leg.foot).for_each(|joint| foot[joint.index()] = true);
        let found = contacts(&foot, &self.body, trace, Some(course), (loops, STILL));
        let is_real = |&(from, to): &(f32, f32)| {
            let is_cut_short = from == 0.0 || to >= trace.duration() as f32;
            (is_cut_short || to - from >= LEAST_CONTACT)
                && self.height(leg, samples, from.midpoint(to)) < HANGING * self.body.leg
        };
        found.iter().map(|it| (it.from, it.to)).filter(is_real).collect()
    }

    /// That of the lowest point of a sole, which at rest is on the floor beneath the foot's joints.
    fn height(&self, leg: Leg, samples: &Samples, time: f32) -> f64 {
        let beneath = |joint: JointId| {
            let rest = self.body.rest[joint.index()];
            let point = rest.inverse().transform_point3(rest.translation.with_y(0.0));
            samples.at(joint, time).transform_point3(point).y
        };
        sole(self.skeleton, leg.foot).map(beneath).fold(f64::MAX, f64::min)
    }

    fn skids(&self, leg: Leg, trace: &Trace, contacts: &[(f32, f32)]) -> bool {
        let sole: Vec<_> = sole(self.skeleton, leg.foot).collect();
        let paths = || trace.points.iter().filter(|it| sole.contains(&it.0)).map(|it| &it.1);
        let stillest = |step: usize| {
            let moves = paths().map(|path| (path[step + 1] - path[step]).with_y(0.0));
            moves.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
        };
        contacts.iter().any(|&(from, to)| {
            let [from, to] = [from, to].map(|time| trace.instants.partition_point(|&it| it < time));
            let steps = from..to.min(trace.instants.len() - 1);
            steps.map(stillest).sum::<DVec3>().length() > SKID * self.body.leg
        })
    }

    /// The joint that a foot rolls on, as the library's `_ball` has it.
    fn ball(&self, foot: JointId) -> JointId {
        let sole: Vec<_> = sole(self.skeleton, foot).collect();
        let height = |joint: JointId| self.body.rest[joint.index()].translation.y;
        let floor = sole.iter().copied().map(height).fold(0.0, f64::min);
        let [next, last] = [sole.get(1), sole.last()].map(|it| it.copied().unwrap_or(foot));
        if height(next) > height(foot).midpoint(floor) { last } else { next }
    }

    /// A foot's yaw is read from the axis that points left at rest, which stays level as the foot rolls.
    fn path(
        &self,
        leg: Leg,
        samples: &Samples,
        places: &[Stride],
    ) -> impl Iterator<Item = [f32; 4]> {
        let ball = self.ball(leg.foot);
        let left = self.body.rest[leg.foot.index()].matrix3.inverse().x_axis;
        let mut yaw = 0.0;
        let point = move |((ball, foot), place): ((DVec3, &DAffine3), &Stride)| {
            let left = foot.matrix3 * left;
            yaw += wrapped(place.yaw + libm::atan2(-left.z, left.x) - yaw);
            [ball.x, ball.z, yaw, ball.y].map(|it| it as f32)
        };
        let feet = samples.path(ball, places).into_iter().zip(samples.of(leg.foot));
        feet.zip(places).map(point)
    }
}

/// Whether a foot starts planted, and each landing and lift-off, from contacts that may overlap or pass the clip's ends.
fn changes(
    leg: Leg,
    samples: &Samples,
    mut contacts: Vec<(f32, f32)>,
) -> (bool, Vec<ContactChange>) {
    let end = samples.times[samples.times.len() - 1] as f32;
    contacts.iter_mut().for_each(|it| *it = (it.0.max(0.0), it.1.min(end)));
    contacts.retain(|it| it.0 < it.1);
    contacts.sort_by(|a, b| a.0.total_cmp(&b.0));
    contacts.dedup_by(|next, last| {
        let overlaps = next.0 <= last.1;
        last.1 = if overlaps { last.1.max(next.1) } else { last.1 };
        overlaps
    });
    let mut times: Vec<_> = contacts.iter().flat_map(|it| [it.0, it.1]).collect();
    let starts_planted = times.first() == Some(&0.0);
    times.retain(|&time| time > 0.0 && time < end);
    times.extend((times.len() % 2 == 1).then_some(end));
    let change = |time: f32| {
        let [top, foot] = [leg.top, leg.foot].map(|it| samples.at(it, time).translation);
        ContactChange { time, span: (foot - top).as_vec3().into() }
    };
    (starts_planted, times.into_iter().map(change).collect())
}

/// The ankle, the ball and the tip of the toes, or as many as there are.
fn sole(skeleton: &Skeleton, foot: JointId) -> impl Iterator<Item = JointId> {
    let is_below = move |&joint: &JointId| skeleton.lineage(joint).any(|it| it == foot);
    skeleton.ids().skip(foot.index()).take(3).take_while(is_below)
}
