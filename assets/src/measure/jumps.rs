//! Finds where a joint goes much further in one frame than in the frames around it.

use posec_kernels::JointId;

use super::{Fault, Flaw};
use crate::asset::{Clip, Interpolation, Keys, Skeleton};
use crate::pack::same_instant;
use crate::prepare::Body;
use crate::sample::dot;
use crate::space;

/// The least that counts as a jump: in radians, and in legs.
const LEAST_TURN: f64 = 35_f64.to_radians();
const LEAST_MOVE: f64 = 0.25;
/// How many times the pace of its neighbours a jump has.
const SUDDEN: f64 = 8.0;
/// How many steps on each side are its neighbours.
const NEIGHBOURS: usize = 3;
/// In seconds. Keys further apart are not frames, but the ends of a movement.
const LONGEST_FRAME: f64 = 0.11;

pub(super) struct Jump {
    /// When it leaves, in seconds. The flaw's time is when it arrives.
    pub from: f32,
    pub flaw: Flaw,
    /// How many channels jump with it, itself included.
    channels: usize,
    /// In multiples of the least that counts.
    size: f64,
}

impl Jump {
    /// Whether the body is somewhere else or in another pose after it, and has not just twitched.
    pub fn is_cut(&self) -> bool {
        self.channels > 1 || matches!(self.flaw.fault, Fault::Leap(_))
    }
}

/// In order of time. Of the joints that jump at one instant, only the worst is given.
pub(super) fn find(skeleton: &Skeleton, body: &Body, controls: &[bool], clip: &Clip) -> Vec<Jump> {
    let mut jumps = Vec::new();
    for track in clip.tracks.iter().filter(|track| !controls[track.joint.index()]) {
        let joint = track.joint;
        if let Some(keys) = &track.rotation {
            jumps.extend(in_keys(joint, keys, turn, LEAST_TURN, Fault::Snap));
        }
        if let Some(keys) = &track.position {
            let parent = skeleton.joints[joint.index()].parent;
            let space = parent.map(|parent| body.rest[parent.index()].matrix3).unwrap_or_default();
            let moved = |from, to| (space * (space::vector(to) - space::vector(from))).length();
            jumps.extend(in_keys(joint, keys, moved, LEAST_MOVE * body.leg, Fault::Leap));
        }
    }
    jumps.retain(|jump| jump.flaw.time > 0.0);
    jumps.sort_by(|a, b| a.flaw.time.total_cmp(&b.flaw.time).then(b.size.total_cmp(&a.size)));
    jumps.dedup_by(|other, worst| {
        let together = same_instant(other.flaw.time, worst.flaw.time);
        worst.channels += usize::from(together);
        together
    });
    jumps
}

/// The angle between two rotations, of any length.
fn turn(from: [f32; 4], to: [f32; 4]) -> f64 {
    let [a, b] = [from, to].map(|rotation| rotation.map(f64::from));
    // A key of zero length gives NaN, which `min` turns into no turn.
    2.0 * libm::acos((dot(a, b).abs() / (dot(a, a) * dot(b, b)).sqrt()).min(1.0))
}

fn in_keys<const N: usize>(
    joint: JointId,
    keys: &Keys<N>,
    apart: impl Fn([f32; N], [f32; N]) -> f64,
    least: f64,
    fault: fn(f32) -> Fault,
) -> Vec<Jump> {
    let stepped = keys.interpolation == Interpolation::Step;
    let sizes: Vec<f64> =
        (1..keys.times.len()).map(|key| apart(keys.value(key - 1), keys.value(key))).collect();
    let seconds = |step: usize| f64::from(keys.times[step + 1] - keys.times[step]);
    let is_jump = |&step: &usize| {
        if sizes[step] < least || (!stepped && seconds(step) > LONGEST_FRAME) {
            return false;
        }
        let around = step.saturating_sub(NEIGHBOURS)..(step + NEIGHBOURS + 1).min(sizes.len());
        let pace = |other: usize| {
            let is_slower = !stepped && seconds(other) > seconds(step);
            sizes[other] * if is_slower { seconds(step) / seconds(other) } else { 1.0 }
        };
        // One stray key makes two jumps, out and back, and neither excuses the other.
        let undoes = |other: usize| {
            apart(keys.value(step.min(other)), keys.value(step.max(other) + 1)) < sizes[step] / 2.0
        };
        let mut others = around.filter(|&other| other != step);
        (sizes.len() > 1 || stepped || seconds(step) == 0.0)
            && others.all(|other| SUDDEN * pace(other) <= sizes[step] || undoes(other))
    };
    let jump = |step: usize| {
        let time = keys.times[step + 1];
        let from = if stepped { time.next_down() } else { keys.times[step].min(time.next_down()) };
        let flaw = Flaw { joint, time, fault: fault(sizes[step] as f32) };
        Jump { from, flaw, channels: 1, size: sizes[step] / least }
    };
    (0..sizes.len()).filter(is_jump).map(jump).collect()
}
