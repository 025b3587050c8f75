//! Finds joints that bend further than a body can. It goes by the angle between bones, which needs no
//! sensible rest pose.

use std::collections::HashMap;

use glam::DVec3;
use posec_kernels::{JointId, Transform};

use super::{Fault, Flaw};
use crate::asset::{Clip, Skeleton, Track};
use crate::names::has_word;
use crate::prepare::Body;
use crate::space;

/// From a straight line. Someone who sits on their heels comes to about 160°.
const FOLDED: f64 = 168_f64.to_radians();
/// A knee or an elbow that bends this far each way is wrong in one of them.
const BOTH_WAYS: f64 = 40_f64.to_radians();
/// Two bones that rest at a sharper angle than this are no limb, but such as a jaw or a socket.
const LIMB: f64 = 100_f64.to_radians();
/// In legs. A shorter bone has no direction to speak of.
const SHORTEST: f64 = 0.01;

/// A joint between its own bone and that of a child.
pub(super) struct Bend {
    joint: JointId,
    child: JointId,
    is_hinge: bool,
}

pub(super) fn bends(skeleton: &Skeleton, body: &Body, controls: &[bool]) -> Vec<Bend> {
    let trunk = skeleton.above([body.hips]);
    let bone = |id: JointId| {
        let parent = skeleton.joints[id.index()].parent?;
        let bone = body.rest[id.index()].translation - body.rest[parent.index()].translation;
        (bone.length() > SHORTEST * body.leg && !controls[id.index()]).then_some((parent, bone))
    };
    let bend = |child: JointId| {
        let (joint, outer) = bone(child)?;
        let (parent, inner) = bone(joint)?;
        let name = |id: JointId| skeleton.joints[id.index()].name.as_str();
        let is_hinge = names_hinge(name(joint), name(parent));
        // The line from the hips to a thigh is no bone: a leg may be raised right along it.
        (!trunk[parent.index()] && angle(inner, outer) < LIMB).then_some(Bend {
            joint,
            child,
            is_hinge,
        })
    };
    skeleton.ids().filter_map(bend).collect()
}

/// Whether a joint is a knee or an elbow.
fn names_hinge(name: &str, parent: &str) -> bool {
    let limb = |name| has_word(name, &["leg", "arm"]);
    let named =
        has_word(name, &["knee", "calf", "shin", "lowerleg", "elbow", "forearm", "lowerarm"])
            || (limb(name) && has_word(name, &["lower", "fore"]))
            || (limb(name) && limb(parent) && has_word(parent, &["up", "upper"]));
    named && !has_word(name, &["twist"])
}

fn angle(a: DVec3, b: DVec3) -> f64 {
    libm::atan2(a.cross(b).length(), a.dot(b))
}

/// The worst moment of each joint that bends too far.
pub(super) fn find(skeleton: &Skeleton, bends: &[Bend], clip: &Clip) -> Vec<Flaw> {
    let tracks: HashMap<JointId, &Track> = clip.tracks.iter().map(|it| (it.joint, it)).collect();
    let local = |id: JointId, time: f32| -> Transform {
        let rest = &skeleton.joints[id.index()].rest;
        tracks.get(&id).map_or(*rest, |track| track.sample(rest, time))
    };
    let flaw = |&Bend { joint, child, is_hinge }: &Bend| {
        // At each key, the axis that it bends about in its parent's space, times the angle.
        let turn = |&time: &f32| {
            let own = space::affine(&local(joint, time));
            let outer = own.matrix3 * space::vector(local(child, time).position);
            let axis = own.translation.cross(outer).try_normalize().unwrap_or(DVec3::X);
            (time, axis * angle(own.translation, outer))
        };
        let turns: Vec<_> = tracks.get(&joint)?.rotation.as_ref()?.times.iter().map(turn).collect();
        let most = |size: &dyn Fn(DVec3) -> f64| {
            let sizes = turns.iter().map(|&(time, turn)| (time, size(turn)));
            sizes.min_by(|a, b| b.1.total_cmp(&a.1))
        };
        let (time, fold) = most(&DVec3::length)?;
        if fold > FOLDED {
            return Some(Flaw { joint, time, fault: Fault::Fold(fold as f32) });
        }
        let usual = turns.iter().map(|turn| turn.1).sum::<DVec3>().try_normalize()?;
        let (time, back) = most(&|turn| -turn.dot(usual)).filter(|_| is_hinge)?;
        (back > BOTH_WAYS).then_some(Flaw { joint, time, fault: Fault::Backwards(back as f32) })
    };
    let mut flaws: Vec<Flaw> = bends.iter().filter_map(flaw).collect();
    flaws.sort_by_key(|flaw| flaw.joint);
    flaws.dedup_by_key(|flaw| flaw.joint);
    flaws
}
