//! The passes in plain `f64`, a joint at a time, and the comparisons with them.

use glam::{DMat4, DQuat, DVec3, Mat4, Quat, Vec3};
use posec_kernels::{JointId, Layout, Matrix, Row, Transform};

#[derive(Clone, Copy, Debug)]
pub struct Joint {
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

pub type Pose = Vec<Joint>;

impl From<Transform> for Joint {
    fn from(transform: Transform) -> Self {
        Self {
            position: Vec3::from(transform.position).as_dvec3(),
            rotation: Quat::from_array(transform.rotation).as_dquat(),
            scale: Vec3::from(transform.scale).as_dvec3(),
        }
    }
}

pub fn read(layout: &Layout, pose: &[Row]) -> Pose {
    (0..layout.joints()).map(|joint| layout.get(pose, JointId(joint as u16)).into()).collect()
}

fn mean(parts: impl IntoIterator<Item = (Joint, f64)>) -> Joint {
    let (mut position, mut scale, mut total) = (DVec3::ZERO, DVec3::ZERO, 0.0);
    let mut rotation = DQuat::from_array([0.0; 4]);
    for (joint, weight) in parts {
        position += joint.position * weight;
        scale += joint.scale * weight;
        rotation +=
            joint.rotation * if rotation.dot(joint.rotation) < 0.0 { -weight } else { weight };
        total += weight;
    }
    Joint { position: position / total, rotation: rotation.normalize(), scale: scale / total }
}

pub fn blend(parts: &[(Pose, f64)]) -> Pose {
    let joint = |joint| mean(parts.iter().map(|(pose, weight): &(Pose, _)| (pose[joint], *weight)));
    (0..parts[0].0.len()).map(joint).collect()
}

/// The two frames around `place`, which counts frames, with their shares of `weight`.
pub fn sample(frames: &[Transform], joints: usize, place: f64, weight: f64) -> [(Pose, f64); 2] {
    let place = place.clamp(0.0, (frames.len() / joints - 1) as f64);
    let frame =
        |at: f64| frames[at as usize * joints..][..joints].iter().map(|&it| it.into()).collect();
    [
        (frame(place.floor()), weight * (1.0 - place.fract())),
        (frame(place.ceil()), weight * place.fract()),
    ]
}

pub fn layer(base: &Pose, top: &Pose, weights: &[f64]) -> Pose {
    let joints = base.iter().zip(top).zip(weights);
    joints.map(|((&base, &top), &weight)| mean([(base, 1.0 - weight), (top, weight)])).collect()
}

pub fn add(base: &Pose, deltas: &Pose, weights: &[f64]) -> Pose {
    let deltas = layer(&vec![Transform::IDENTITY.into(); base.len()], deltas, weights);
    let apply = |(base, delta): (&Joint, Joint)| Joint {
        position: base.position + delta.position,
        rotation: base.rotation * delta.rotation,
        scale: base.scale * delta.scale,
    };
    base.iter().zip(deltas).map(apply).collect()
}

pub fn model_matrices(parents: &[Option<JointId>], pose: &Pose) -> Vec<DMat4> {
    let mut models: Vec<DMat4> = Vec::new();
    for (parent, joint) in parents.iter().zip(pose) {
        let local = DMat4::from_translation(joint.position)
            * DMat4::from_quat(joint.rotation.normalize())
            * DMat4::from_scale(joint.scale);
        models.push(parent.map_or(local, |parent| models[parent.index()] * local));
    }
    models
}

pub fn widen(matrix: &Matrix) -> DMat4 {
    Mat4::from_cols_array_2d(matrix).as_dmat4()
}

/// Compares to within what 16 bits hold. An unscaled layout must give a scale of one.
#[track_caller]
pub fn assert_pose(layout: &Layout, pose: &[Row], expected: &Pose, context: &str) {
    for (joint, (got, expected)) in read(layout, pose).iter().zip(expected).enumerate() {
        let rotation = expected.rotation * got.rotation.dot(expected.rotation).signum();
        let scale = if layout.scaled() { expected.scale } else { DVec3::ONE };
        assert!(
            got.position.abs_diff_eq(expected.position, 1e-4)
                && got.rotation.abs_diff_eq(rotation, 1e-4)
                && (got.rotation.length() - 1.0).abs() < 1e-6
                && got.scale.abs_diff_eq(scale, 1e-4),
            "{context}, joint {joint}: {got:?} should be {expected:?}"
        );
    }
}

/// `tolerance` is a share of the largest element of each expected matrix.
#[track_caller]
pub fn assert_matrices(got: &[Matrix], expected: &[DMat4], tolerance: f64, context: &str) {
    assert_eq!(got.len(), expected.len());
    for (index, (got, expected)) in got.iter().zip(expected).enumerate() {
        let size = expected.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
        let close = widen(got).abs_diff_eq(*expected, tolerance * size);
        assert!(close, "{context}, matrix {index}: {got:?} should be {expected}");
    }
}
