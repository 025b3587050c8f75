//! Takes a clip's travel out of its joints, so that the character stays at the origin.

use glam::{DAffine3, DQuat, DVec3};
use posec_kernels::{JointId, Transform};

use super::PrepareError;
use super::body::Body;
use super::trace;
use super::travel::{Stride, locate, turned};
use crate::asset::{Clip, Interpolation, Keys, Skeleton, Track};
use crate::pack::{MAX_TRANSFORMS, PackError, varies};
use crate::space;

/// A path over the ground, and the joints that it is taken out of, at any instant.
#[derive(Debug)]
pub struct Removal {
    times: Vec<f64>,
    places: Vec<Stride>,
    joints: Vec<Carried>,
}

/// A joint that travels, under a parent that does not.
#[derive(Debug)]
struct Carried {
    /// As it was.
    track: Track,
    rest: Transform,
    parent: DAffine3,
    to_local: DAffine3,
    /// Straight up, in the parent's space.
    axis: DVec3,
}

impl Removal {
    /// Sets the position and the rotation of each of its joints.
    pub(crate) fn apply(&self, instant: f64, pose: &mut [Transform]) {
        for joint in &self.joints {
            let local = &mut pose[joint.track.joint.index()];
            (local.position, local.rotation) = self.undo(joint, instant);
        }
    }

    pub(crate) fn instants(&self) -> impl Iterator<Item = f32> {
        self.times.iter().map(|&time| time as f32)
    }

    /// Its joints' keys, with the travel still in them.
    pub(crate) fn tracks(&self) -> impl Iterator<Item = &Track> {
        self.joints.iter().map(|joint| &joint.track)
    }

    /// Every number of the path.
    pub(crate) fn path(&self) -> impl Iterator<Item = f64> {
        let places = self.places.iter().flat_map(|it| it.position.into_iter().chain([it.yaw]));
        self.times.iter().copied().chain(places)
    }

    /// Whether straight lines between the new keys leave the true motion, as they do under a turn or on cubic keys.
    pub(super) fn is_curved(&self) -> bool {
        let is_cubic = |track: &Track| {
            let position = track.position.as_ref().map(|keys| keys.interpolation);
            let rotation = track.rotation.as_ref().map(|keys| keys.interpolation);
            [position, rotation].contains(&Some(Interpolation::Cubic))
        };
        self.places.iter().any(|place| place.yaw != self.places[0].yaw)
            || self.tracks().any(is_cubic)
    }

    fn undo(&self, joint: &Carried, instant: f64) -> ([f32; 3], [f32; 4]) {
        let Carried { track, rest, parent, to_local, axis } = joint;
        let (before, after, share) = locate(&self.times, instant);
        let place = self.places[before].lerp(self.places[after], share);
        let local = track.sample(rest, instant);
        let position = parent.transform_point3(space::vector(local.position));
        let position = to_local.transform_point3(turned(position - place.offset(), -place.yaw));
        let rotation =
            DQuat::from_axis_angle(*axis, -place.yaw) * space::quaternion(local.rotation);
        (position.as_vec3().to_array(), rotation.to_array().map(|x| x as f32))
    }
}

/// Rewrites the keys from the first of `instants` to the last, so that each of `places` puts the
/// new pose where the old one was.
pub(super) fn remove(
    skeleton: &Skeleton,
    clip: &mut Clip,
    body: &Body,
    carrier: JointId,
    instants: &[f32],
    places: &[Stride],
) -> Result<Removal, PrepareError> {
    let mut slots = vec![None; skeleton.joints.len()];
    for (slot, track) in clip.tracks.iter().enumerate() {
        slots[track.joint.index()] = Some(slot);
    }
    let moves = |id: &JointId| slots[id.index()].is_some_and(|slot| varies(&clip.tracks[slot]));
    // The still joints above the carrier, such as an armature, stay as they are. What hangs from
    // them is moved if it takes part in the clip, as a foot or an IK target beside the hips does.
    let top = skeleton.lineage(carrier).filter(moves).last().unwrap_or(carrier);
    let active =
        skeleton.above(skeleton.ids().filter(moves).chain(body.feet.iter().copied()).chain([top]));
    let still = skeleton.above(skeleton.joints[top.index()].parent);

    let times = instants.iter().map(|&instant| instant.into()).collect();
    let mut removal = Removal { times, places: places.to_vec(), joints: Vec::new() };
    let (from, to) = (instants[0], instants[instants.len() - 1]);
    let mut frames = vec![DAffine3::IDENTITY; still.len()];
    for (id, joint) in skeleton.ids().zip(&skeleton.joints) {
        if !active[id.index()] || joint.parent.is_some_and(|parent| !still[parent.index()]) {
            continue;
        }
        let parent = joint.parent.map_or(DAffine3::IDENTITY, |parent| frames[parent.index()]);
        let unkeyed = Track::new(id);
        let track = slots[id.index()].map_or(&unkeyed, |slot| &clip.tracks[slot]);
        if still[id.index()] {
            frames[id.index()] = parent * space::affine(&track.sample(&joint.rest, from));
            continue;
        }

        let (joints, name) = (skeleton.joints.len(), || clip.name.clone());
        let limit = MAX_TRANSFORMS / joints;
        let mut keyed = instants.to_vec();
        // The trace has already met the keys of the joints that it followed.
        if id != top {
            let own = trace::instants([track].into_iter(), from, to, limit);
            keyed.extend(own.ok_or_else(|| PackError::TooManyFrames {
                clip: name(),
                limit,
                joints,
            })?);
            keyed.sort_by(f32::total_cmp);
            keyed.dedup();
        }
        let to_local = parent.inverse();
        // A mirrored parent turns the other way.
        let axis = (to_local.matrix3.y_axis * parent.matrix3.determinant().signum()).normalize();
        let carried = Carried { track: track.clone(), rest: joint.rest, parent, to_local, axis };
        let undo = |&instant: &f32| removal.undo(&carried, instant.into());
        let (positions, rotations): (Vec<_>, Vec<_>) = keyed.iter().map(undo).unzip();
        if !positions.as_flattened().iter().chain(rotations.as_flattened()).all(|x| x.is_finite()) {
            return Err(PrepareError::Scale { clip: name(), joint: joint.name.clone() });
        }
        let (position, rotation) = (keys(&keyed, positions), keys(&keyed, rotations));
        let track = Track { joint: id, position, rotation, scale: track.scale.clone() };
        removal.joints.push(carried);
        match slots[id.index()] {
            Some(slot) => clip.tracks[slot] = track,
            None => clip.tracks.push(track),
        }
    }
    Ok(removal)
}

fn keys<const N: usize>(times: &[f32], values: Vec<[f32; N]>) -> Option<Keys<N>> {
    Some(if values.iter().all(|value| *value == values[0]) {
        Keys::constant(values[0])
    } else {
        Keys { interpolation: Interpolation::Linear, times: times.to_vec(), values }
    })
}
