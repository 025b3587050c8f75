//! Some exporters save whatever frame was showing as the rest pose. A mirror needs a symmetric
//! pose to work from, and then finds it in the one that the skin was bound in.

use glam::{DMat4, DVec3};
use posec_kernels::{JointId, Transform};

use crate::asset::{Asset, Clip, Keys, Skeleton, Track};
use crate::space;

/// As a share of a pose's size: twins further than this from each other's reflection are lopsided.
const LOPSIDED: f64 = 0.01;

/// The local transforms of the bind pose, if the rest pose is lopsided and it is much less so.
pub(super) fn bind_pose(asset: &Asset, twins: &[JointId]) -> Option<Vec<Transform>> {
    let skeleton = &asset.skeleton;
    let mut pose = skeleton.rest_pose();
    let at_rest = asymmetry(skeleton, &pose, twins);
    if at_rest <= LOPSIDED {
        return None;
    }
    // Each mesh has a space of its own, so only two bindings of one mesh can be compared.
    for mesh in asset.meshes.iter().filter(|mesh| mesh.bindings.len() > 1) {
        let mut bound: Vec<Option<DMat4>> = vec![None; pose.len()];
        for binding in &mesh.bindings {
            if let Some(joint) = binding.joint {
                bound[joint.index()] = Some(space::widen(&binding.inverse_bind));
            }
        }
        for (index, joint) in skeleton.joints.iter().enumerate() {
            let parent = joint.parent.and_then(|parent| bound[parent.index()]);
            let local = parent.zip(bound[index]).map(|(parent, own)| parent * own.inverse());
            if let Some(local) = local.filter(|local| local.as_mat4().is_finite()) {
                pose[index] = space::decompose(&space::narrow(&local));
            }
        }
    }
    (asymmetry(skeleton, &pose, twins) < at_rest / 2.0).then_some(pose)
}

pub(super) fn asymmetry(skeleton: &Skeleton, pose: &[Transform], twins: &[JointId]) -> f64 {
    let matrices = skeleton.model_matrices(pose);
    let at = |id: JointId| space::widen(&matrices[id.index()]).w_axis.truncate();
    let pairs = skeleton.ids().zip(twins).filter(|(id, twin)| id != *twin);
    let gaps = pairs.map(|(id, &twin)| at(id).distance(at(twin) * DVec3::new(-1.0, 1.0, 1.0)));
    let size = skeleton.ids().map(|id| at(id).length()).fold(f64::MIN_POSITIVE, f64::max);
    gaps.fold(0.0, f64::max) / size
}

/// The clip's tracks with every channel keyed, since a lopsided rest must be mirrored too.
pub(super) fn fully_keyed(skeleton: &Skeleton, clip: &Clip) -> Vec<Track> {
    let mut tracks: Vec<Track> = skeleton.ids().map(Track::new).collect();
    for track in &clip.tracks {
        tracks[track.joint.index()] = track.clone();
    }
    for (track, joint) in tracks.iter_mut().zip(&skeleton.joints) {
        track.position.get_or_insert_with(|| Keys::constant(joint.rest.position));
        track.rotation.get_or_insert_with(|| Keys::constant(joint.rest.rotation));
        track.scale.get_or_insert_with(|| Keys::constant(joint.rest.scale));
    }
    tracks
}
