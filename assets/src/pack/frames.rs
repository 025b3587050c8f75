//! Samples authored keys into whole frames, which is what every codec starts from.

use glam::DQuat;
use posec_kernels::{ClipError, JointId, Times, Timing, Transform};

use super::schedule::Schedule;
use super::{MAX_TRANSFORMS, Options, PackError, is_unscaled, span, varies};
use crate::asset::{Clip, Joint, Skeleton, Track};
use crate::space;

/// A clip as a [`Codec`](crate::Codec) is given it: one or more frames, each with every joint's transform relative to its
/// parent. In an additive clip, those are differences.
#[derive(Clone, Debug)]
pub struct Frames {
    pub(super) name: String,
    /// With its virtual bones.
    pub(super) skeleton: Skeleton,
    pub(super) times: Vec<f32>,
    pub(super) uniform: bool,
    pub(super) timing: Timing,
    pub(super) transforms: Vec<Transform>,
    /// The pose that an additive clip is measured from, and whether its rotations are in model space.
    pub(super) reference: Option<(Vec<Transform>, bool)>,
    /// How many frames the clip was authored with.
    pub(super) authored: usize,
}

impl Frames {
    /// Each joint's name, in the order that a frame has them.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = &str> {
        self.skeleton.joints.iter().map(|joint| joint.name.as_str())
    }

    /// Each frame in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Transform]> + Clone {
        self.transforms.chunks(self.skeleton.joints.len())
    }

    pub(super) fn frame(&self, index: usize) -> &[Transform] {
        let joints = self.skeleton.joints.len();
        &self.transforms[index * joints..][..joints]
    }

    pub(super) fn times(&self) -> Times<'_> {
        times(&self.times, self.uniform)
    }
}

fn times(times: &[f32], uniform: bool) -> Times<'_> {
    if uniform {
        Times::Uniform { start: times[0], end: times[times.len() - 1] }
    } else {
        Times::Listed(times)
    }
}

/// A channel without keys is at rest, or the identity in an additive clip.
pub fn frames(skeleton: &Skeleton, clip: &Clip, options: &Options) -> Result<Frames, PackError> {
    let name = || clip.name.clone();
    let whole = skeleton.with_virtuals(options.virtuals);
    let joints = whole.joints.len();
    let limit = MAX_TRANSFORMS / joints.max(1);
    let (from, to) = span(clip, options.cut)?;
    let schedule = match options.sample_rate {
        Some(rate) => Schedule::at_rate(from, to, rate, limit).map(|even| Schedule {
            authored: Schedule::authored(skeleton, clip, from, to),
            ..even
        }),
        None => Schedule::plan(skeleton, clip, from, to, limit),
    };
    let schedule =
        schedule.ok_or_else(|| PackError::TooManyFrames { clip: name(), limit, joints })?;
    let Schedule { instants, times: listed, uniform, authored } =
        if options.half_rate { schedule.halved() } else { schedule };

    let with_virtuals = |pose: &[Transform], frames: &mut Vec<Transform>| {
        frames.extend_from_slice(pose);
        frames.extend(options.virtuals.iter().map(|it| it.in_pose(skeleton, pose)));
    };
    let reference = options.additive.map(|(clip, time)| clip.sample(skeleton, time));
    // Starting from the reference makes a channel without keys the identity.
    let mut pose = reference.clone().unwrap_or_else(|| skeleton.rest_pose());
    let mut tracks: Vec<&Track> = clip.tracks.iter().collect();
    let mut frames = Vec::with_capacity(instants.len() * joints);
    for instant in instants {
        for track in &tracks {
            let joint = &mut pose[track.joint.index()];
            *joint = track.sample(joint, instant);
        }
        if frames.is_empty() {
            tracks.retain(|track| varies(track));
        }
        with_virtuals(&pose, &mut frames);
    }
    let reference = reference.map(|real| {
        let mut reference = Vec::new();
        with_virtuals(&real, &mut reference);
        for (transform, reference) in frames.iter_mut().zip(reference.iter().cycle()) {
            *transform = difference(reference, transform);
        }
        if options.in_model {
            turn_in_model(&whole, &reference, &mut frames);
        }
        (reference, options.in_model)
    });
    if frames.iter().all(|transform| is_unscaled(transform.scale)) {
        frames.iter_mut().for_each(|transform| transform.scale = [1.0; 3]);
    }

    let refuse = |cause| PackError::Frames { clip: name(), cause };
    let is_finite = |it: &Transform| {
        it.position.iter().chain(&it.rotation).chain(&it.scale).all(|value| value.is_finite())
    };
    if let Some(at) = frames.iter().position(|transform| !is_finite(transform)) {
        let joint = JointId((at % joints) as u16);
        return Err(refuse(ClipError::NotFinite { joint, frame: at / joints }));
    }
    Ok(Frames {
        name: name(),
        skeleton: whole,
        timing: Timing::new(times(&listed, uniform), listed.len()).map_err(refuse)?,
        times: listed,
        uniform,
        transforms: frames,
        reference,
        authored,
    })
}

/// What the kernels' `add` must apply to `reference` to give `pose`.
fn difference(reference: &Transform, pose: &Transform) -> Transform {
    if reference == pose {
        return Transform::IDENTITY;
    }
    let turn = space::quaternion(reference.rotation).conjugate() * space::quaternion(pose.rotation);
    // Nothing can scale zero to anything else.
    let ratio =
        |axis: usize| Some(pose.scale[axis] / reference.scale[axis]).filter(|x| x.is_finite());
    Transform {
        position: [0, 1, 2].map(|axis| pose.position[axis] - reference.position[axis]),
        rotation: turn.to_array().map(|x| x as f32),
        scale: [0, 1, 2].map(|axis| ratio(axis).unwrap_or(1.0)),
    }
}

/// Changes the rotations of `frames` from local differences to differences in model space.
fn turn_in_model(skeleton: &Skeleton, reference: &[Transform], frames: &mut [Transform]) {
    let above = |turns: &[DQuat], joint: &Joint| {
        joint.parent.map_or(DQuat::IDENTITY, |parent| turns[parent.index()])
    };
    let mut bases = Vec::with_capacity(reference.len());
    for (joint, local) in skeleton.joints.iter().zip(reference) {
        bases.push((above(&bases, joint) * space::quaternion(local.rotation)).normalize());
    }
    let mut turns = Vec::with_capacity(bases.len());
    for frame in frames.chunks_mut(bases.len().max(1)) {
        turns.clear();
        for ((joint, base), local) in skeleton.joints.iter().zip(&bases).zip(frame) {
            let own = *base * space::quaternion(local.rotation) * base.conjugate();
            let turn = (above(&turns, joint) * own).normalize();
            local.rotation = turn.to_array().map(|x| x as f32);
            turns.push(turn);
        }
    }
}
