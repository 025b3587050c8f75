//! Layers and additives in model space, against plain `f64`.

use fastrand::Rng;
use glam::DQuat;
use posec_kernels::{JointId, Kernels, Layout, MAX_JOINTS, Mask, Transform};

use crate::random::{Scene, scenes};
use crate::reference::{self, Pose, assert_pose, read};

fn model_rotations(parents: &[Option<JointId>], pose: &Pose) -> Vec<DQuat> {
    let mut models: Vec<DQuat> = Vec::new();
    for (parent, joint) in parents.iter().zip(pose) {
        let above = parent.map_or(DQuat::IDENTITY, |parent| models[parent.index()]);
        models.push((above * joint.rotation).normalize());
    }
    models
}

/// Gives each joint of `pose` the model rotation that is wanted of it, or else its local one in `base`.
fn turned(
    parents: &[Option<JointId>],
    mut pose: Pose,
    base: &Pose,
    wanted: impl Fn(usize) -> Option<DQuat>,
) -> Pose {
    let mut models: Vec<DQuat> = Vec::new();
    for (joint, parent) in parents.iter().enumerate() {
        let above = parent.map_or(DQuat::IDENTITY, |parent| models[parent.index()]);
        models.push(wanted(joint).unwrap_or((above * base[joint].rotation).normalize()));
        pose[joint].rotation = above.inverse() * models[joint];
    }
    pose
}

fn compare(scene: &mut Scene, share: Option<f32>, weight: f32) {
    let (base, top) = (scene.pose(), scene.pose());
    let Scene { name, kernels, parents, layout, rng } = scene;
    let mut pick = || share.map_or(1.0, |share| if rng.f32() < share { rng.f32() } else { 0.0 });
    let by_joint: Vec<f32> = parents.iter().map(|_| pick()).collect();
    let mask = share.map(|_| Mask::new(layout, &by_joint));
    let weights: Vec<_> = by_joint.iter().map(|it| f64::from(it * weight)).collect();

    let (mut layered, mut added) = (base.clone(), base.clone());
    kernels.layer_in_model(layout, &mut layered, &top, mask.as_ref(), weight);
    kernels.add_in_model(layout, &mut added, &top, mask.as_ref(), weight);

    let (base, top) = (read(layout, &base), read(layout, &top));
    let (from, to) = (model_rotations(parents, &base), model_rotations(parents, &top));
    let expected = turned(parents, reference::layer(&base, &top, &weights), &base, |joint| {
        (weights[joint] > 0.0).then(|| from[joint].lerp(to[joint], weights[joint]))
    });
    assert_pose(layout, &layered, &expected, name);
    let expected = turned(parents, reference::add(&base, &top, &weights), &base, |joint| {
        let delta = DQuat::IDENTITY.lerp(top[joint].rotation, weights[joint]);
        (weights[joint] > 0.0).then(|| delta * from[joint])
    });
    assert_pose(layout, &added, &expected, name);
}

#[test]
fn layers_and_additives_in_model_space_match_the_reference() {
    for mut scene in scenes() {
        for (share, weight) in [(None, 1.0), (None, 0.3), (Some(0.05), 1.0), (Some(0.7), 0.8)] {
            compare(&mut scene, share, weight);
        }
    }
}

#[test]
fn the_largest_and_bushiest_skeleton_fits_on_the_stack() {
    let parent = |joint: usize| joint.checked_sub(1).map(|it| JointId((it / 2) as u16));
    let parents: Vec<_> = (0..MAX_JOINTS).map(parent).collect();
    let layout = Layout::new(&parents, &vec![Transform::IDENTITY; MAX_JOINTS], false).unwrap();
    let (name, kernels, rng) = ("a binary tree".into(), Kernels::best(), Rng::with_seed(1));
    compare(&mut Scene { name, kernels, parents, layout, rng }, Some(0.5), 1.0);
}

#[test]
fn a_weight_of_nothing_changes_nothing() {
    for mut scene in scenes() {
        let (base, top) = (scene.layout.rest().to_vec(), scene.pose());
        for weight in [0.0, -1.0, f32::NAN] {
            let mut pose = base.clone();
            scene.kernels.layer_in_model(&scene.layout, &mut pose, &top, None, weight);
            scene.kernels.add_in_model(&scene.layout, &mut pose, &top, None, weight);
            assert_eq!(pose, base);
        }
    }
}
