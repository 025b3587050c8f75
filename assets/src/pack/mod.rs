//! From authored keys to the frames that the kernels sample.

mod channel;
mod schedule;

use glam::DQuat;
use posec_kernels::{ClipError, Layout, LayoutError, PackedClip, Times, Transform};

use crate::asset::{Clip, Interpolation, Joint, Keys, Skeleton, Track};
use crate::space;
use crate::virtuals::Virtual;
pub(crate) use channel::same_instant;
use schedule::Schedule;

/// How far from one a scale may be and still count as none. Blender leaves up to 4e-5 of noise.
const SCALE_NOISE: f32 = 5e-5;

/// In seconds. Past a day, an `f32` no longer tells one frame from the next.
const MAX_DURATION: f32 = 86_400.0;

/// The most frames times joints in one clip: an hour of 75 joints at 120 frames a second.
pub(crate) const MAX_TRANSFORMS: usize = 1 << 25;

/// What to make of a clip as it is packed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The span to keep, in seconds. Its start becomes time zero.
    pub cut: Option<(f32, f32)>,
    /// Packs the difference from this clip's pose at this time, which counts from its own start.
    pub additive: Option<(&'a Clip, f32)>,
    /// Makes an additive's rotations differences in model space, which apply on the left of the
    /// base's model rotations. Positions and scales stay local.
    pub in_model: bool,
    /// Baked into each frame. The layout is that of the skeleton with them.
    pub virtuals: &'a [Virtual],
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PackError {
    #[error(
        "the cut from {from} s to {to} s is not within clip \"{clip}\", which lasts {duration} s"
    )]
    Cut { clip: String, from: f32, to: f32, duration: f32 },
    #[error("clip \"{clip}\" lasts {duration} s, past the limit of {MAX_DURATION} s")]
    TooLong { clip: String, duration: f32 },
    #[error(
        "clip \"{clip}\" needs more than {limit} frames, the limit for {joints} joints: cut it"
    )]
    TooManyFrames { clip: String, limit: usize, joints: usize },
    #[error("clip \"{clip}\" cannot be packed: {cause}")]
    Frames { clip: String, cause: ClipError },
}

/// Whether the rest pose or any of `clips` scales a joint, so that poses must carry scale.
pub fn needs_scale<'a>(skeleton: &Skeleton, clips: impl IntoIterator<Item = &'a Clip>) -> bool {
    let scales = |keys: &Keys<3>| {
        let sloped = |key: &[[f32; 3]]| key[0].iter().chain(&key[2]).any(|x| x.abs() > SCALE_NOISE);
        (0..keys.times.len()).any(|key| !is_unscaled(keys.value(key)))
            || (keys.interpolation == Interpolation::Cubic && keys.values.chunks(3).any(sloped))
    };
    let tracks = clips.into_iter().flat_map(|clip| &clip.tracks);
    skeleton.joints.iter().any(|joint| !is_unscaled(joint.rest.scale))
        || tracks.filter_map(|track| track.scale.as_ref()).any(scales)
}

fn is_unscaled(scale: [f32; 3]) -> bool {
    scale.iter().all(|x| (x - 1.0).abs() <= SCALE_NOISE)
}

impl Skeleton {
    /// Arranges the joints for the kernels. [`needs_scale`] tells what `scaled` should be.
    pub fn layout(&self, scaled: bool) -> Result<Layout, LayoutError> {
        let parents: Vec<_> = self.joints.iter().map(|joint| joint.parent).collect();
        Layout::new(&parents, &self.rest_pose(), scaled)
    }
}

/// Packs a clip of `skeleton` for its `layout`. A channel without keys is at rest, or the identity
/// in an additive clip.
pub fn pack(
    skeleton: &Skeleton,
    layout: &Layout,
    clip: &Clip,
    options: &Options,
) -> Result<PackedClip, PackError> {
    let name = || clip.name.clone();
    let joints = skeleton.joints.len() + options.virtuals.len();
    let limit = MAX_TRANSFORMS / joints.max(1);
    let (from, to) = span(clip, options.cut)?;
    let schedule = Schedule::plan(skeleton, clip, from, to, limit);
    let Schedule { instants, times, uniform } =
        schedule.ok_or_else(|| PackError::TooManyFrames { clip: name(), limit, joints })?;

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
    if let Some(real) = reference {
        let mut reference = Vec::new();
        with_virtuals(&real, &mut reference);
        for (transform, reference) in frames.iter_mut().zip(reference.iter().cycle()) {
            *transform = difference(reference, transform);
        }
        if options.in_model {
            turn_in_model(&skeleton.with_virtuals(options.virtuals), &reference, &mut frames);
        }
    }
    if frames.iter().all(|transform| is_unscaled(transform.scale)) {
        frames.iter_mut().for_each(|transform| transform.scale = [1.0; 3]);
    }

    let times = if uniform {
        Times::Uniform { start: times[0], end: times[times.len() - 1] }
    } else {
        Times::Listed(&times)
    };
    PackedClip::new(layout, times, &frames)
        .map_err(|cause| PackError::Frames { clip: name(), cause })
}

/// The start and end of what `cut` keeps of `clip`.
pub(crate) fn span(clip: &Clip, cut: Option<(f32, f32)>) -> Result<(f32, f32), PackError> {
    let duration = clip.duration;
    let (from, to) = cut.unwrap_or((0.0, duration));
    // A script's `31f` and a file's last key may round the same instant differently.
    if !(0.0 <= from && from <= to && to <= duration * (1.0 + 1e-5) + 1e-4) {
        return Err(PackError::Cut { clip: clip.name.clone(), from, to, duration });
    }
    if to - from > MAX_DURATION {
        return Err(PackError::TooLong { clip: clip.name.clone(), duration: to - from });
    }
    Ok((from.min(duration), to.min(duration)))
}

/// Most tracks of a baked clip hold one value, and need sampling only once.
pub(crate) fn varies(track: &Track) -> bool {
    fn differs<const N: usize>(keys: &Keys<N>) -> bool {
        keys.interpolation == Interpolation::Cubic
            || keys.values.iter().any(|v| *v != keys.values[0])
    }
    track.position.iter().chain(&track.scale).any(differs) || track.rotation.iter().any(differs)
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
