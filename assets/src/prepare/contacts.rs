//! Finds when a foot comes down: when any of its joints is both low and slow over the ground.

use glam::{DVec3, Vec3Swizzles};

use super::body::Body;
use super::course::Course;
use super::trace::Trace;
use super::treadmill;

/// What a joint must stay under to be on the ground.
#[derive(Clone, Copy)]
struct Limits {
    /// In legs, above the lowest that it gets.
    height: f64,
    /// In legs a second, or as a share of the character's own speed if that is more.
    speed: f64,
    slip: f64,
}

/// What it takes to put a foot down, and to keep it there. The second is looser, so one near a limit does not chatter.
#[derive(Clone, Copy)]
pub(super) struct Grounding {
    landing: Limits,
    staying: Limits,
}

/// For a foot that has come down, though it may still skid.
pub(super) const LANDED: Grounding = Grounding {
    landing: Limits { height: 0.05, speed: 0.4, slip: 0.65 },
    staying: Limits { height: 0.1, speed: 0.8, slip: 1.3 },
};
/// For one that can be held where it is, which even a slow shuffle ends.
pub(super) const STILL: Grounding = Grounding {
    landing: Limits { height: 0.045, speed: 0.2, slip: 0.27 },
    staying: Limits { height: 0.1, speed: 0.4, slip: 1.3 },
};

/// In seconds. A foot that is up for less has only bounced.
const LEAST_SWING: f64 = 0.1;
/// In legs. Where the root climbs or drops more, the ground is not level and height tells nothing.
const LEVEL: f64 = 0.1;
/// In seconds. Within one such stretch and those beside it, some foot of a capture is on the ground.
const STRETCH: f64 = 0.2;

/// A time that a foot spends on the ground, in seconds from the cut's start.
pub(super) struct Contact {
    pub from: f32,
    pub to: f32,
    /// False if the foot was down already.
    pub lands: bool,
}

/// When the foot made of the joints marked in `foot` is down.
pub(super) fn contacts(
    foot: &[bool],
    body: &Body,
    trace: &Trace,
    course: Option<&Course>,
    (loops, Grounding { landing, staying }): (bool, Grounding),
) -> Vec<Contact> {
    let steps = trace.times.len() - 1;
    let moved = |from: usize, to: usize| {
        course
            .map_or(DVec3::ZERO, |course| course.places[to].offset() - course.places[from].offset())
    };
    let in_place = course.is_some_and(|course| course.carrier.is_none());
    let level = moved(0, steps).y.abs() < LEVEL * body.leg;

    let is_capture = course.is_some_and(|course| course.carrier == Some(body.hips));
    let ground = if is_capture { ground(body, trace) } else { vec![0.0; steps] };

    let mut grounded = vec![[false; 2]; steps];
    for (_, path) in trace.points.iter().filter(|(joint, _)| foot[joint.index()]) {
        let floor = lowest(path);
        for (step, [lands, stays]) in grounded.iter_mut().enumerate() {
            let travel = moved(step, step + 1);
            let slid = path[step + 1] - path[step] + if in_place { travel } else { DVec3::ZERO };
            let height = if level { path[step].y - floor - ground[step] } else { 0.0 };
            let within = |limits: Limits, slid: DVec3| {
                let allowed = (limits.speed * body.leg * trace.gap(step))
                    .max(limits.slip * travel.xz().length());
                height < limits.height * body.leg && slid.length() < allowed
            };
            // In a clip made by eye a planted foot may slip any way, but only a swing goes ahead.
            let ahead = travel.try_normalize().filter(|_| in_place);
            *lands |= within(landing, slid);
            *stays |= within(staying, ahead.map_or(slid, |ahead| ahead * slid.dot(ahead).max(0.0)));
        }
    }

    // A loop's first lap only settles whether the foot is down at the seam.
    let mut contacts: Vec<Contact> = Vec::new();
    let mut down = grounded.first().is_some_and(|&[lands, _]| lands);
    let mut swing = if down { 0.0 } else { LEAST_SWING };
    for _ in 0..=usize::from(loops) {
        contacts.clear();
        for (step, &[lands, stays]) in grounded.iter().enumerate() {
            if trace.is_jump(step) {
                continue;
            }
            down = if down { stays } else { lands };
            if down {
                let [from, to] = [step, step + 1].map(|instant| trace.times[instant] as f32);
                let is_new = swing >= LEAST_SWING;
                match contacts.last_mut().filter(|_| !is_new) {
                    // It ends when the foot starts to lift, and not when that is beyond doubt.
                    Some(last) if lands => last.to = to,
                    None if lands => contacts.push(Contact { from, to, lands: is_new }),
                    _ => {}
                }
            }
            swing = if down { 0.0 } else { swing + trace.gap(step) };
        }
    }
    contacts
}

fn lowest(path: &[DVec3]) -> f64 {
    path.iter().map(|point| point.y).fold(f64::MAX, f64::min)
}

/// At each instant, how far the ground lies above its lowest. A capture's floor may tilt or have steps,
/// and no root joint tells of that.
fn ground(body: &Body, trace: &Trace) -> Vec<f64> {
    let stretch = |time: f64| (time / STRETCH) as usize + 1;
    let mut least = vec![f64::MAX; stretch(trace.duration()) + 2];
    for (_, path) in treadmill::feet(body, trace) {
        let floor = lowest(path);
        for (point, &time) in path.iter().zip(&trace.times) {
            least[stretch(time)] = least[stretch(time)].min(point.y - floor);
        }
    }
    let around = |&time: &f64| {
        let heights = least[stretch(time) - 1..][..3].iter().copied();
        heights.filter(|&height| height < f64::MAX).reduce(f64::min).unwrap_or(0.0)
    };
    trace.times.iter().map(around).collect()
}
