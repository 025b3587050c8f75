//! The mannequin in other guises, and ways to compare poses.

use glam::{DMat4, DQuat, DVec3, Mat4, Quat, Vec3};
use posec_assets::mannequin::mannequin;
use posec_assets::{
    Asset, Clip, Edit, Interpolation, Joint, Keys, Prepared, Root, Stride, Track, prepare,
};
use posec_kernels::{JointId, Transform};

pub fn find(asset: &Asset, name: &str) -> JointId {
    asset.skeleton.find(name).unwrap()
}

pub fn edit(root: Root, loops: bool) -> Edit<'static> {
    Edit { root, loops, ..Edit::default() }
}

/// The mannequin under a new top joint.
pub fn under(armature: Transform) -> Asset {
    let mut asset = mannequin();
    for joint in &mut asset.skeleton.joints {
        joint.parent = Some(JointId(joint.parent.map_or(0, |parent| parent.0 + 1)));
    }
    asset
        .skeleton
        .joints
        .insert(0, Joint { name: "armature".into(), parent: None, rest: armature });
    asset.clips.iter_mut().flat_map(|clip| &mut clip.tracks).for_each(|track| track.joint.0 += 1);
    asset
}

/// The mannequin at `size` times its own, with every joint's axes turned at random.
pub fn rolled(seed: u64, size: f32) -> Asset {
    let mut asset = under(Transform { scale: [size; 3], ..Transform::IDENTITY });
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut random = || Quat::from_array([(); 4].map(|()| rng.f32() - 0.5)).normalize();
    let rolls: Vec<Quat> = asset.skeleton.ids().map(|_| random()).collect();
    for (id, joint) in asset.skeleton.ids().zip(&mut asset.skeleton.joints) {
        let undo = joint.parent.map_or(Quat::IDENTITY, |parent| rolls[parent.index()].inverse());
        let shift = |value: &mut [f32; 3]| *value = (undo * Vec3::from(*value)).into();
        let turn = |value: &mut [f32; 4]| {
            *value = (undo * Quat::from_array(*value) * rolls[id.index()]).into()
        };
        shift(&mut joint.rest.position);
        turn(&mut joint.rest.rotation);
        let tracks = asset.clips.iter_mut().flat_map(|clip| &mut clip.tracks);
        for track in tracks.filter(|track| track.joint == id) {
            track.position.iter_mut().flat_map(|keys| &mut keys.values).for_each(shift);
            track.rotation.iter_mut().flat_map(|keys| &mut keys.values).for_each(turn);
        }
    }
    asset
}

pub fn model(asset: &Asset, clip: &Clip, time: f64) -> Vec<DMat4> {
    let matrices = asset.skeleton.model_matrices(&clip.sample(&asset.skeleton, time as f32));
    matrices.iter().map(|matrix| Mat4::from_cols_array_2d(matrix).as_dmat4()).collect()
}

pub fn matrix(stride: Stride) -> DMat4 {
    DMat4::from_rotation_translation(DQuat::from_rotation_y(stride.yaw), stride.position.into())
}

/// `laps` of the clip called `name`, with `joint` carried through model space along `path`.
pub fn carried(
    asset: &Asset,
    name: &str,
    laps: usize,
    joint: &str,
    path: impl Fn(f64) -> Stride,
) -> Clip {
    fn keys<const N: usize>(
        times: &[f32],
        values: impl Iterator<Item = [f32; N]>,
    ) -> Option<Keys<N>> {
        Some(Keys {
            interpolation: Interpolation::Linear,
            times: times.to_vec(),
            values: values.collect(),
        })
    }
    let (source, joint) = (asset.clip(name).unwrap(), find(asset, joint));
    let frames = (source.duration * 30.0).round() as usize;
    let times: Vec<f32> = (0..=frames * laps).map(|frame| frame as f32 / 30.0).collect();
    let pose = |frame: usize| {
        let time = times[frame % frames];
        let mut pose = source.sample(&asset.skeleton, time);
        let model = model(asset, source, time.into());
        let parent = asset.skeleton.joints[joint.index()].parent;
        let parent = parent.map_or(DMat4::IDENTITY, |parent| model[parent.index()]);
        let local = parent.inverse() * matrix(path(frame as f64 / 30.0)) * model[joint.index()];
        pose[joint.index()] = posec_assets::decompose(&local.as_mat4().to_cols_array_2d());
        pose
    };
    let poses: Vec<_> = (0..times.len()).map(pose).collect();
    let track = |joint: JointId| Track {
        position: keys(&times, poses.iter().map(|pose| pose[joint.index()].position)),
        rotation: keys(&times, poses.iter().map(|pose| pose[joint.index()].rotation)),
        ..Track::new(joint)
    };
    let tracks = asset.skeleton.ids().map(track).collect();
    Clip { name: name.into(), duration: times[times.len() - 1], tracks, curves: Vec::new() }
}

/// Where one is after `time` at `speed`, turning left at `rate`.
pub fn arc(speed: f64, rate: f64, time: f64) -> Stride {
    let (radius, yaw) = (speed / rate, rate * time);
    Stride { position: [radius * (1.0 - yaw.cos()), 0.0, radius * yaw.sin()], yaw }
}

pub fn ahead(distance: f64) -> Stride {
    Stride { position: [0.0, 0.0, distance], yaw: 0.0 }
}

#[track_caller]
pub fn assert_near(found: Stride, expected: Stride, tolerance: f64) {
    let error = DVec3::from(found.position).distance(expected.position.into());
    let near = error <= tolerance && (found.yaw - expected.yaw).abs() <= tolerance;
    assert!(near, "{found:?} is not {expected:?}");
}

/// Removes the travel, and checks at each frame that it puts the hips and all below them back.
#[track_caller]
pub fn removed<'a>(asset: &Asset, clip: &'a Clip, edit: Edit) -> Prepared<'a> {
    let prepared = prepare(asset, clip, &Edit { root: Root::Remove, ..edit }).unwrap();
    let (from, to) = edit.cut.map_or((0.0, clip.duration), |cut| cut);
    let (from, hips) = (f64::from(from), asset.hips().index());
    let start = model(asset, clip, from)[hips] * model(asset, &prepared.clip, from)[hips].inverse();
    assert!(start.y_axis.truncate().abs_diff_eq(DVec3::Y, 1e-4));
    for frame in 0..=((f64::from(to) - from) * 30.0).round() as usize {
        let time = frame as f64 / 30.0;
        let root = start * matrix(prepared.travel.as_ref().unwrap().between(0.0, time, false));
        let [old, new] = [clip, &prepared.clip].map(|clip| model(asset, clip, from + time));
        let size = old[hips].y_axis.length();
        for (old, new) in old.iter().zip(new).skip(hips) {
            assert!((root * new).abs_diff_eq(*old, 2e-4 * size), "frame {frame}");
        }
    }
    prepared
}
