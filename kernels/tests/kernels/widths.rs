//! Every pass at every width against the `f64` reference, on seeded random skeletons.

use glam::{DMat4, DQuat};
use posec_kernels::{
    Binding, Channel, JointId, Mask, Outlet, PackedClip, Palette, Row, Source, Transform,
};

use crate::random::{END, START, Scene, scenes};
use crate::reference::{self, Pose, assert_matrices, assert_pose, read};

enum Input {
    Clip(PackedClip, f32),
    Pose(Vec<Row>),
}

/// Random weighted inputs, and the reference's blend of them.
fn inputs(scene: &mut Scene, count: usize) -> (Vec<(Input, f32)>, Pose) {
    let joints = scene.layout.joints();
    let (mut inputs, mut parts) = (Vec::new(), Vec::<(Pose, f64)>::new());
    let mut sum = vec![DQuat::from_array([0.0; 4]); joints];
    while inputs.len() < count {
        let weight = 0.05 + scene.rng.f32();
        let (input, mut new) = if scene.rng.u8(..3) == 0 {
            let pose = scene.pose();
            let part = (read(&scene.layout, &pose), weight.into());
            (Input::Pose(pose), vec![part])
        } else {
            let ((clip, frames), time) = (scene.clip(), scene.rng.f32() * (START + END));
            let place = f64::from((time - START) / (END - START)) * (clip.frames() - 1) as f64;
            (
                Input::Clip(clip, time),
                reference::sample(&frames, joints, place, weight.into()).into(),
            )
        };
        // A sample takes its sign as a whole. Half a turn from the sum, either sign is right, so such a joint is
        // marked to be left out of the comparison.
        let whole = reference::blend(&new);
        for (joint, sum) in sum.iter_mut().enumerate() {
            let cosine = sum.normalize().dot(whole[joint].rotation);
            let toward = whole[joint].rotation * if cosine < 0.0 { -1.0 } else { 1.0 };
            for (pose, weight) in &mut new {
                *sum += pose[joint].rotation * pose[joint].rotation.dot(toward).signum() * *weight;
            }
            if cosine.abs() < 1e-4 {
                *sum = DQuat::NAN;
            }
        }
        parts.extend(new);
        inputs.push((input, weight));
    }
    let mut pose = reference::blend(&parts);
    pose.iter_mut().zip(sum).for_each(|(joint, sum)| joint.rotation = sum.normalize());
    (inputs, pose)
}

fn sources(inputs: &[(Input, f32)]) -> Vec<Source<'_>> {
    let sources = inputs.iter().map(|(input, weight)| match input {
        Input::Clip(clip, time) => Source::clip(clip, *time, *weight),
        Input::Pose(pose) => Source::pose(pose, *weight),
    });
    sources.collect()
}

/// Lets through the few rotations that `inputs` marked.
fn assert_blend(scene: &Scene, pose: &[Row], mut expected: Pose) {
    let mut marked = 0;
    for (expected, got) in expected.iter_mut().zip(read(&scene.layout, pose)) {
        if expected.rotation.is_nan() {
            expected.rotation = got.rotation;
            marked += 1;
        }
    }
    assert!(marked <= expected.len() / 30, "{}: {marked} joints were not compared", scene.name);
    assert_pose(&scene.layout, pose, &expected, &scene.name);
}

#[test]
fn blends_match_the_reference() {
    for mut scene in scenes() {
        for count in [1, 1, 2, 3, 8, 19] {
            let (inputs, expected) = inputs(&mut scene, count);
            let (mut listed, mut streamed) = (scene.stale(), scene.stale());
            scene.kernels.blend(&scene.layout, &sources(&inputs), &mut listed);
            scene.kernels.blend_all(&scene.layout, sources(&inputs), &mut streamed);
            assert_blend(&scene, &listed, expected.clone());
            assert_blend(&scene, &streamed, expected);
        }
    }
}

#[test]
fn layers_and_additives_match_the_reference() {
    for mut scene in scenes() {
        for share in [None, Some(0.05), Some(0.7), None] {
            let (inputs, top) = inputs(&mut scene, 1);
            let (base, weight) = (scene.pose(), scene.rng.f32());
            let Scene { kernels, layout, rng, .. } = &mut scene;
            let by_joint = |share| if rng.f32() < share { rng.f32() } else { 0.0 };
            let by_joint: Vec<f32> = match share {
                Some(share) => vec![share; layout.joints()].into_iter().map(by_joint).collect(),
                None => vec![1.0; layout.joints()],
            };
            let mask = share.map(|_| Mask::new(layout, &by_joint));
            let weights: Vec<_> = by_joint.iter().map(|it| f64::from(it * weight)).collect();

            let (mut layered, mut added, under) = (base.clone(), base.clone(), read(layout, &base));
            kernels.layer(layout, &mut layered, &sources(&inputs)[0], mask.as_ref(), weight);
            kernels.add(layout, &mut added, &sources(&inputs)[0], mask.as_ref(), weight);
            assert_blend(&scene, &layered, reference::layer(&under, &top, &weights));
            assert_blend(&scene, &added, reference::add(&under, &top, &weights));
        }
    }
}

#[test]
fn a_whole_layer_needs_nothing_of_the_joints_that_it_replaces() {
    let mut skipped = 0;
    for mut scene in scenes() {
        for open in [0, 1, 3, 6] {
            let ((under, base), (over, top)) = (inputs(&mut scene, 2), inputs(&mut scene, 1));
            let mut depths = Vec::new();
            for parent in &scene.parents {
                depths.push(parent.map_or(0, |parent| depths[parent.index()] + 1));
            }
            let weights: Vec<f32> =
                depths.iter().map(|&it| if it < open { 0.4 } else { 1.0 }).collect();
            let (layout, mut pose) =
                (&scene.layout, vec![Row([f32::NAN; 16]); scene.layout.rows()]);
            let mask = Mask::new(layout, &weights);
            scene.kernels.under(&mask).blend(layout, &sources(&under), &mut pose);
            skipped += read(layout, &pose).iter().filter(|joint| joint.position.is_nan()).count();
            scene.kernels.layer(layout, &mut pose, &sources(&over)[0], Some(&mask), 1.0);
            let weights: Vec<f64> = weights.into_iter().map(f64::from).collect();
            assert_blend(&scene, &pose, reference::layer(&base, &top, &weights));
        }
    }
    assert!(skipped > 100);
}

#[test]
fn model_matrices_and_palettes_are_full_affine_products() {
    for mut scene in scenes() {
        let pose = scene.pose();
        let Scene { name, kernels, parents, layout, rng } = &mut scene;
        let mut models = vec![[[f32::NAN; 4]; 4]; layout.joints()];
        kernels.model_matrices(layout, &pose, &mut models);
        let expected = reference::model_matrices(parents, &read(layout, &pose));
        assert_matrices(&models, &expected, 2e-5, name);

        let binding = |index| Binding {
            joint: (index != 3).then(|| JointId(rng.u16(..layout.joints() as u16))),
            inverse_bind: [[0; 4]; 4].map(|column| column.map(|_| rng.f32() - 0.5)),
        };
        let bindings: Vec<_> = (0..9).map(binding).collect();
        let mut palette = vec![[[f32::NAN; 4]; 4]; bindings.len()];
        kernels.palette(&models, &bindings, &mut palette);
        let product = |binding: &Binding| {
            binding.joint.map_or(DMat4::IDENTITY, |joint| expected[joint.index()])
                * reference::widen(&binding.inverse_bind)
        };
        assert_matrices(&palette, &bindings.iter().map(product).collect::<Vec<_>>(), 1e-4, name);
    }
}

#[test]
fn what_a_rig_stores_at_an_offset_comes_out_as_that_joints_transform() {
    for mut scene in scenes() {
        let mut pose = scene.stale();
        let Scene { name, kernels, layout, rng, .. } = &mut scene;
        let floats: &mut [f32] = bytemuck::cast_slice_mut(&mut pose);
        let mut expected = Vec::new();
        for joint in (0..layout.joints() as u16).map(JointId) {
            let mut transform = crate::random::transform(rng);
            let mut store = |channel, values: &[f32]| {
                for (component, &value) in values.iter().enumerate() {
                    floats[layout.offset(joint, channel, component)] = value;
                }
            };
            store(Channel::Position, &transform.position);
            store(Channel::Rotation, &transform.rotation);
            match layout.scaled() {
                true => store(Channel::Scale, &transform.scale),
                false => transform.scale = [1.0; 3],
            }
            expected.push(transform);
        }
        let mut locals = vec![Transform::IDENTITY; layout.joints()];
        kernels.local_transforms(layout, &pose, &mut locals);
        assert_eq!(locals, expected, "{name}");
    }
}

#[test]
fn no_time_or_weight_spoils_a_pose() {
    let wild =
        [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1.0, 0.0, 1e-40, 1e-8, 0.5, 1e20];
    for mut scene in scenes().into_iter().filter(|scene| scene.layout.joints() == 21) {
        let ((clip, _), other, mut pose) = (scene.clip(), scene.pose(), scene.stale());
        let Scene { name, kernels, layout, rng, .. } = &mut scene;
        let mut pick = || wild[rng.usize(..wild.len())];
        for _ in 0..300 {
            let sources = [Source::clip(&clip, pick(), pick()), Source::pose(&other, pick())];
            let mask = Mask::new(layout, &[(); 20].map(|()| pick()));
            kernels.blend(layout, &sources, &mut pose);
            kernels.layer(layout, &mut pose, &sources[0], Some(&mask), pick());
            kernels.add(layout, &mut pose, &sources[1], None, pick());
            for joint in read(layout, &pose) {
                let bounded = joint.position.length() < 4.0 && joint.scale.length() < 4.0;
                assert!(
                    bounded && (joint.rotation.length() - 1.0).abs() < 1e-6,
                    "{name}: {joint:?}"
                );
            }
        }
    }
}

#[test]
fn an_outlet_gives_each_character_the_bits_that_it_would_get_alone() {
    fn check<const N: usize>(scene: &mut Scene, count: usize, skip: usize, is_skinned: bool) {
        let poses: Vec<_> = (0..count).map(|_| scene.pose()).collect();
        let Scene { name, kernels, layout, rng, .. } = scene;
        let binding = |_| Binding {
            joint: Some(JointId(rng.u16(..layout.joints() as u16))),
            inverse_bind: [[0; 4]; 4].map(|column| column.map(|_| (rng.f32() - 0.5).max(-0.0))),
        };
        let (bindings, mut wanted): (Vec<_>, Vec<f32>) =
            ((0..9).map(binding).collect(), Vec::new());
        let stride = layout.rows() + 1;
        let mut rows = vec![Row([f32::NAN; 16]); kernels.lanes() * stride + layout.joints() + 9];
        for (pose, rows) in poses.iter().zip(rows.chunks_mut(stride)) {
            rows[..layout.rows()].copy_from_slice(&pose[..layout.rows()]);
            let (mut models, mut skinned) =
                (vec![[[0.0; 4]; 4]; layout.joints()], vec![[[0.0; 4]; 4]; 9]);
            kernels.model_matrices(layout, pose, &mut models);
            kernels.palette(&models, &bindings, &mut skinned);
            for it in if is_skinned { skinned } else { models } {
                wanted.extend(
                    (0..4 * N)
                        .map(|at| if N == 4 { it[at / 4][at % 4] } else { it[at % 4][at / 4] }),
                );
            }
        }
        wanted.extend([7.0; 16]);
        let mut buffer = vec![Row([7.0; 16]); wanted.len() / 16 + 3];
        let floats = &mut bytemuck::cast_slice_mut::<_, f32>(&mut buffer)[skip..];
        let palette = is_skinned.then(|| Palette::new(layout, bindings.into()));
        Outlet::<N>::new(floats.as_chunks_mut().0.as_chunks_mut().0, palette.as_ref(), true)
            .write(*kernels, layout, &mut rows, stride, count);
        assert!(
            wanted.iter().zip(floats).all(|(a, b)| a.to_bits() == b.to_bits()),
            "{name}: {count} {N} {is_skinned}"
        );
    }
    for mut scene in scenes() {
        let lanes = scene.kernels.lanes();
        for (count, skip) in [(lanes, 0), (lanes - 1, 1), (1, 0)] {
            for is_skinned in [false, true] {
                check::<4>(&mut scene, count, skip, is_skinned);
                check::<3>(&mut scene, count, skip, is_skinned);
            }
        }
    }
}
