//! Decides what carries a clip's travel: its root joint, its hips, or only the ground that slides
//! under its feet.

use glam::{DAffine3, DVec3, Vec3Swizzles};
use posec_kernels::JointId;

use super::body::Body;
use super::trace::{Frames, Trace};
use super::travel::{Stride, turned, wrapped};
use super::{smooth, treadmill};

/// How far a joint must go to count as travelling. Lengths are in legs.
struct Threshold {
    /// From the uncut clip's start to its end.
    shift: f64,
    turn: f64,
    /// Along the ground, at any time in the cut.
    excursion: f64,
}

const ROOT_TRAVELS: Threshold = Threshold { shift: 0.01, turn: 0.01, excursion: 0.25 };
const HIPS_TRAVEL: Threshold = Threshold { shift: 0.25, turn: 30_f64.to_radians(), excursion: 1.5 };

/// In legs and in radians. A root that moves less is still.
const NOISE: f64 = 1e-3;

pub(super) struct Course {
    /// The character's place in model space at each instant of the trace.
    pub places: Vec<Stride>,
    /// The joint whose keys hold the travel; none in a clip made in place.
    pub carrier: Option<JointId>,
}

impl Course {
    pub fn find(body: &Body, trace: &Trace, loops: bool) -> Option<Self> {
        let root = trace.root.as_ref().map(|frames| Path::new(body, frames));
        if let Some(root) = root.as_ref().filter(|root| root.passes(&ROOT_TRAVELS, body.leg)) {
            return Some(root.course(&root.places));
        }

        let mut hips = Path::new(body, &trace.hips);
        for place in hips.places.iter_mut().chain(&mut hips.ends) {
            place.position[1] = hips.rest.y;
        }
        if hips.passes(&HIPS_TRAVEL, body.leg) {
            return Some(hips.course(&smooth::steady(&trace.times, &hips.places, body.leg, loops)));
        }

        if let Some(places) = treadmill::places(body, trace, loops) {
            return Some(Self { places, carrier: None });
        }
        // A root that hops or spins on the spot.
        root.filter(|root| root.stirs(body.leg)).map(|root| root.course(&root.places))
    }
}

/// A joint's position, and its heading relative to its rest.
struct Path {
    joint: JointId,
    rest: DVec3,
    places: Vec<Stride>,
    ends: Vec<Stride>,
}

impl Path {
    fn new(body: &Body, frames: &Frames) -> Self {
        let mut rest = body.rest[frames.joint.index()].translation;
        // A capture may rest wherever its actor stood. It turns about itself, not the room's centre.
        if frames.joint == body.hips && rest.xz().length() > body.leg {
            rest *= DVec3::Y;
        }
        let axes = axes(body, frames);
        let (places, ends) = (follow(axes, &frames.cut), follow(axes, &frames.ends));
        Self { joint: frames.joint, rest, places, ends }
    }

    fn passes(&self, threshold: &Threshold, leg: f64) -> bool {
        let away = |place: &Stride| (place.offset() - self.places[0].offset()).xz().length();
        self.ends[0].offset().distance(self.ends[1].offset()) > threshold.shift * leg
            || (self.ends[1].yaw - self.ends[0].yaw).abs() > threshold.turn
            || self.places.iter().any(|place| away(place) > threshold.excursion * leg)
    }

    fn stirs(&self, leg: f64) -> bool {
        let first = self.places[0];
        self.places.iter().any(|place| {
            place.offset().distance(first.offset()) > NOISE * leg
                || (place.yaw - first.yaw).abs() > NOISE
        })
    }

    /// The course on which the joint, at rest, would pass through `places`.
    fn course(&self, places: &[Stride]) -> Course {
        let origin = |at: &Stride| Stride::new(at.offset() - turned(self.rest, at.yaw), at.yaw);
        Course { places: places.iter().map(origin).collect(), carrier: Some(self.joint) }
    }
}

/// The joint's own axes that point left and up: those that do at rest. But some captures rest in a
/// heap, with the hips far from how they are ever held. Then the thighs tell left, and the clip up.
fn axes(body: &Body, frames: &Frames) -> [DVec3; 2] {
    let to_local = body.rest[frames.joint.index()].matrix3.inverse();
    let at_rest = [to_local.x_axis, to_local.y_axis];
    let Some(across) = body.askew.filter(|_| frames.joint == body.hips) else { return at_rest };
    let upright = frames.cut.iter().filter(|frame| level_left(at_rest, frame).is_some());
    if 2 * upright.count() >= frames.cut.len() {
        return at_rest;
    }
    [to_local * across, frames.cut.iter().map(|frame| frame.matrix3.transpose().y_axis).sum()]
}

/// Where the left axis points, unless the joint is on its side or upside down.
fn level_left(axes: [DVec3; 2], frame: &DAffine3) -> Option<DVec3> {
    let [left, up] = axes.map(|axis| (frame.matrix3 * axis).normalize_or_zero());
    (left.xz().length() > 0.7 && up.y > -0.5).then_some(left)
}

/// The heading is read from the left axis, which bowing and crawling leave level. It holds while
/// the joint is on its side or upside down.
fn follow(axes: [DVec3; 2], frames: &[DAffine3]) -> Vec<Stride> {
    let mut heading: Option<f64> = None;
    let place = |frame: &DAffine3| {
        if let Some(left) = level_left(axes, frame) {
            let yaw = libm::atan2(-left.z, left.x);
            heading = Some(heading.map_or(yaw, |last| last + wrapped(yaw - last)));
        }
        (frame.translation, heading)
    };
    let places: Vec<_> = frames.iter().map(place).collect();
    let first = places.iter().find_map(|place| place.1).unwrap_or(0.0);
    places.iter().map(|&(position, yaw)| Stride::new(position, yaw.unwrap_or(first))).collect()
}
