//! Cases with a known answer: the ones that go wrong in other animation systems, and bad input.

use glam::{Quat, Vec3};
use posec_kernels::{
    Channel, ClipError, JointId, Kernels, Layout, LayoutError, MAX_JOINTS, Mask, PackedClip, Row,
    Source, Times, Transform,
};

const ROOT: JointId = JointId(0);
const SECOND: Times = Times::Uniform { start: 0.0, end: 1.0 };

fn lone(rest: Transform) -> Layout {
    Layout::new(&[None], &[rest], true).unwrap()
}

fn turned(degrees: f32) -> Transform {
    let rotation = Quat::from_rotation_y(degrees.to_radians()).to_array();
    Transform { rotation, ..Transform::IDENTITY }
}

fn negated(transform: Transform) -> Transform {
    Transform { rotation: transform.rotation.map(|it| -it), ..transform }
}

fn moved(x: f32) -> Transform {
    Transform { position: [x, 0.0, 0.0], ..Transform::IDENTITY }
}

fn still(layout: &Layout, transform: Transform) -> PackedClip {
    PackedClip::new(layout, Times::Uniform { start: 0.0, end: 0.0 }, &[transform]).unwrap()
}

/// The root at each width, after a blend into a buffer that held something else.
fn blended(layout: &Layout, sources: &[Source]) -> Vec<Transform> {
    let root = |kernels: Kernels| {
        let mut pose = vec![Row([7.0; 16]); layout.rows()];
        kernels.blend(layout, sources, &mut pose);
        layout.get(&pose, ROOT)
    };
    Kernels::available().into_iter().map(root).collect()
}

/// The angle about Y, from 0 to 360.
fn heading(transform: Transform) -> f32 {
    (2.0 * transform.rotation[1].atan2(transform.rotation[3])).to_degrees().rem_euclid(360.0)
}

#[track_caller]
fn assert_x(layout: &Layout, clip: &PackedClip, time: f32, x: f32) {
    for root in blended(layout, &[Source::clip(clip, time, 1.0)]) {
        assert!((root.position[0] - x).abs() < 2e-4, "at {time}: {root:?} should be at {x}");
    }
}

#[test]
fn neighbouring_keys_take_the_short_way() {
    let layout = lone(Transform::IDENTITY);
    for (to, middle) in [(40.0, 40.0), (61.0, 50.5)] {
        let clip = PackedClip::new(&layout, SECOND, &[turned(40.0), negated(turned(to))]).unwrap();
        for root in blended(&layout, &[Source::clip(&clip, 0.5, 1.0)]) {
            assert!((heading(root) - middle).abs() < 0.01, "{root:?}");
        }
    }
}

#[test]
fn a_swept_weight_turns_through_180_degrees() {
    let layout = lone(Transform::IDENTITY);
    let (from, to) = (still(&layout, turned(170.0)), still(&layout, turned(-100.0)));
    for step in 0..=100 {
        let weight = step as f32 / 100.0;
        // A normalised lerp between rotations 90° apart, in closed form.
        let half = 22.5f32.to_radians().tan() * (2.0 * weight - 1.0);
        let expected = 215.0 + 2.0 * half.atan().to_degrees();
        let sources = [Source::clip(&from, 0.0, 1.0 - weight), Source::clip(&to, 0.0, weight)];
        let mut roots = blended(&layout, &sources);
        for kernels in Kernels::available() {
            let mut pose = layout.rest().to_vec();
            kernels.blend(&layout, &[Source::clip(&from, 0.0, 1.0)], &mut pose);
            kernels.layer(&layout, &mut pose, &Source::clip(&to, 0.0, 1.0), None, weight);
            roots.push(layout.get(&pose, ROOT));
        }
        for root in roots {
            assert!((heading(root) - expected).abs() < 0.01, "at {weight}: {root:?}");
        }
    }
}

#[test]
fn opposite_quaternions_do_not_cancel_and_zero_ones_become_the_identity() {
    let layout = lone(turned(30.0));
    let mut other = layout.rest().to_vec();
    layout.set(&mut other, ROOT, negated(turned(30.0)));
    for root in blended(&layout, &[Source::pose(layout.rest(), 0.5), Source::pose(&other, 0.5)]) {
        assert!((heading(root) - 30.0).abs() < 0.001);
    }
    layout.set(&mut other, ROOT, Transform { rotation: [0.0; 4], ..Transform::IDENTITY });
    for root in blended(&layout, &[Source::pose(&other, 1.0)]) {
        assert_eq!(root, Transform::IDENTITY);
    }
}

#[test]
fn weights_are_divided_by_their_sum_and_none_gives_the_rest_pose() {
    let layout = lone(moved(9.0));
    let (a, b) = (still(&layout, moved(1.0)), still(&layout, moved(5.0)));
    for root in blended(&layout, &[Source::clip(&a, 0.0, 0.375), Source::clip(&b, 0.0, 0.125)]) {
        assert_eq!((root.position, root.scale), ([2.0, 0.0, 0.0], [1.0; 3]));
    }
    for sources in [&[][..], &[Source::clip(&a, 0.0, 0.0), Source::clip(&b, 0.0, -1.0)]] {
        assert!(blended(&layout, sources).iter().all(|&root| root == moved(9.0)));
    }
}

#[test]
fn a_mirrored_rest_scale_survives_clips_and_additives_that_leave_it_alone() {
    let rest = Transform { scale: [-1.43, 1.0, 1.0], ..Transform::IDENTITY };
    let layout = lone(rest);
    let (full, additive) = (still(&layout, rest), still(&layout, Transform::IDENTITY));
    assert!(full.scaled() && !additive.scaled());
    for kernels in Kernels::available() {
        let mut pose = vec![Row([7.0; 16]); layout.rows()];
        kernels.blend(&layout, &[Source::clip(&full, 0.0, 1.0)], &mut pose);
        kernels.add(&layout, &mut pose, &Source::clip(&additive, 0.0, 1.0), None, 0.5);
        kernels.add(&layout, &mut pose, &Source::pose(layout.identity(), 1.0), None, 1.0);
        let mut model = [[[0.0; 4]; 4]];
        kernels.model_matrices(&layout, &pose, &mut model);
        assert_eq!(model[0], glam::Mat4::from_scale(rest.scale.into()).to_cols_array_2d());
    }
}

#[test]
fn a_clip_holds_its_ends_and_may_start_late() {
    let layout = lone(Transform::IDENTITY);
    let times = Times::Uniform { start: 0.5, end: 1.5 };
    let clip = PackedClip::new(&layout, times, &[1.0, 2.0, 4.0].map(moved)).unwrap();
    for (time, x) in
        [(f32::NAN, 1.0), (0.0, 1.0), (0.75, 1.5), (1.25, 3.0), (1.5, 4.0), (1e30, 4.0)]
    {
        assert_x(&layout, &clip, time, x);
    }
}

#[test]
fn a_step_falls_on_its_very_instant() {
    let layout = lone(Transform::IDENTITY);
    let (step, end) = (0.7f32, 1.1f32);
    let times = [0.1, step, step, end, end];
    let frames = [1.0, 2.0, 5.0, 5.0, 3.0].map(moved);
    let clip = PackedClip::new(&layout, Times::Listed(&times), &frames).unwrap();
    let before = [(f32::NAN, 1.0), (0.0, 1.0), (0.4, 1.5), (step.next_down(), 2.0)];
    let after = [(step, 5.0), (end.next_down(), 5.0), (end, 3.0), (f32::INFINITY, 3.0)];
    for (time, x) in before.into_iter().chain(after) {
        assert_x(&layout, &clip, time, x);
    }
}

#[test]
fn a_root_that_travels_a_kilometre_keeps_its_millimetres() {
    let layout = Layout::new(&[None, Some(ROOT)], &[moved(0.0), moved(1.0)], false).unwrap();
    let path = [0.0, 0.123, 333.333, 1000.0];
    let frames: Vec<_> = path.iter().flat_map(|&x| [moved(x), moved(1.0)]).collect();
    let clip = PackedClip::new(&layout, Times::Uniform { start: 0.0, end: 3.0 }, &frames).unwrap();
    for (frame, x) in path.into_iter().enumerate() {
        assert_x(&layout, &clip, frame as f32, x);
    }
}

#[test]
fn a_frame_holds_only_rotations_and_the_positions_that_move() {
    let layout = Layout::new(&[None; 32], &[moved(1.0); 32], true).unwrap();
    let bytes = |frames: usize, x: fn(usize) -> f32| {
        let key = |at| if at % 32 == 0 { moved(x(at / 32)) } else { moved(1.0) };
        let keys: Vec<_> = (0..frames * 32).map(key).collect();
        PackedClip::new(&layout, SECOND, &keys).unwrap().bytes()
    };
    let noise = |frame| if frame % 2 == 0 { 1.0 } else { 1.0f32.next_up() };
    let walk = |frame| frame as f32;
    assert_eq!(bytes(3, noise) - bytes(2, noise), 32 * 8);
    assert_eq!(bytes(3, walk) - bytes(2, walk), 32 * 8 + 6);
}

#[test]
fn scale_moves_no_offset_and_an_empty_mask_changes_nothing() {
    let parents: Vec<_> = (0..40u16).map(|joint| joint.checked_sub(3).map(JointId)).collect();
    let [plain, scaled] =
        [false, true].map(|it| Layout::new(&parents, &[turned(9.0); 40], it).unwrap());
    for joint in (0..40).map(JointId) {
        for channel in [Channel::Position, Channel::Rotation] {
            assert_eq!(plain.offset(joint, channel, 2), scaled.offset(joint, channel, 2));
        }
    }
    let (mask, unread) = (Mask::new(&plain, &[0.0; 40]), vec![Row([f32::NAN; 16]); scaled.rows()]);
    for kernels in Kernels::available() {
        let mut pose = scaled.rest().to_vec();
        kernels.layer(&scaled, &mut pose, &Source::pose(&unread, 1.0), Some(&mask), 1.0);
        assert_eq!(pose, scaled.rest());
    }
}

#[test]
fn the_longest_chain_reaches_its_end() {
    let parents: Vec<_> = (0..MAX_JOINTS as u16).map(|it| it.checked_sub(1).map(JointId)).collect();
    let layout = Layout::new(&parents, &vec![moved(1.0); MAX_JOINTS], false).unwrap();
    for kernels in Kernels::available() {
        let mut models = vec![[[0.0; 4]; 4]; MAX_JOINTS];
        kernels.model_matrices(&layout, layout.rest(), &mut models);
        assert_eq!(Vec3::from_slice(&models[MAX_JOINTS - 1][3]), Vec3::X * MAX_JOINTS as f32);
    }
}

#[test]
fn bad_skeletons_and_frames_are_errors() {
    let one = [Transform::IDENTITY];
    let skeleton = |parents: &[Option<JointId>]| Layout::new(parents, &one, false).unwrap_err();
    assert_eq!(skeleton(&[]), LayoutError::JointCount(0));
    assert_eq!(skeleton(&[None; MAX_JOINTS + 1]), LayoutError::JointCount(MAX_JOINTS + 1));
    assert_eq!(skeleton(&[None; 2]), LayoutError::RestCount { joints: 2, rest: 1 });
    assert_eq!(skeleton(&[Some(ROOT)]), LayoutError::ParentOrder { joint: ROOT, parent: ROOT });

    let layout = lone(Transform::IDENTITY);
    let clip = |times, frames: &[Transform]| PackedClip::new(&layout, times, frames).unwrap_err();
    assert_eq!(clip(SECOND, &[]), ClipError::FrameCount { transforms: 0, joints: 1 });
    assert_eq!(clip(Times::Listed(&[]), &one), ClipError::TimeCount { times: 0, frames: 1 });
    assert_eq!(clip(Times::Listed(&[f32::NAN]), &one), ClipError::TimeOrder);
    assert_eq!(clip(Times::Uniform { start: 1.0, end: 0.0 }, &one), ClipError::TimeOrder);
    let broken = [moved(0.0), moved(f32::NAN)];
    assert_eq!(clip(SECOND, &broken), ClipError::NotFinite { joint: ROOT, frame: 1 });
}
