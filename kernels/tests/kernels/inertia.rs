//! Dead blending at every width: against closed forms in `f64`, and by what a viewer would see.

use fastrand::Rng;
use glam::{DQuat, DVec3};
use posec_kernels::{Inertia, JointId, Kernels, Layout, Row, Transform, inertia_floats};

use crate::random::scenes;
use crate::reference::{self, Joint, assert_pose, read};

const DT: f32 = 1.0 / 60.0;

fn smooth(t: f64) -> f64 {
    let t = t.min(1.0);
    t * t * (3.0 - 2.0 * t)
}

/// One joint and one curve.
struct Stream {
    kernels: Kernels,
    layout: Layout,
    state: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
struct Shown {
    joint: Joint,
    curve: f64,
}

impl Shown {
    /// How far apart the positions, rotations, scales and curves are.
    fn gaps(self, other: Self) -> [f64; 4] {
        let (a, b) = (self.joint, other.joint);
        let turn = a.rotation.conjugate() * b.rotation;
        let angle = 2.0 * turn.xyz().length().atan2(turn.w.abs());
        let curve = (self.curve - other.curve).abs();
        [a.position.distance(b.position), angle, a.scale.distance(b.scale), curve]
    }

    fn gap(self, other: Self) -> f64 {
        self.gaps(other).into_iter().max_by(f64::total_cmp).unwrap()
    }
}

/// Everything set from one number, with the rotation in radians.
fn at(x: f64) -> Shown {
    let (position, scale) = (DVec3::X * x, DVec3::new(1.0, 1.0 + x, 1.0));
    Shown { joint: Joint { position, rotation: DQuat::from_rotation_z(x), scale }, curve: x }
}

fn streams() -> impl Iterator<Item = Stream> {
    Kernels::available().into_iter().map(|kernels| {
        let layout = Layout::new(&[None], &[Transform::IDENTITY], true).unwrap();
        Stream { kernels, state: vec![0.0; inertia_floats(layout.rows() + 1)], layout }
    })
}

impl Stream {
    fn show(&mut self, input: Shown, dt: f32, what: Inertia) -> Shown {
        let mut pose = self.layout.rest().to_vec();
        let transform = Transform {
            position: input.joint.position.as_vec3().into(),
            rotation: input.joint.rotation.as_quat().to_array(),
            scale: input.joint.scale.as_vec3().into(),
        };
        self.layout.set(&mut pose, JointId(0), transform);
        pose.push(Row([input.curve as f32; 16]));
        self.kernels.inertialize(&self.layout, &mut pose, &mut self.state, dt, what, None);
        Shown { joint: read(&self.layout, &pose)[0], curve: pose[pose.len() - 1].0[15].into() }
    }
}

fn jump_at_first(frame: u32, duration: f32) -> Inertia {
    if frame == 1 { Inertia::Jump(duration) } else { Inertia::Follow }
}

#[test]
fn a_jump_between_still_poses_is_a_smooth_crossfade() {
    for mut scene in scenes() {
        let (old, new) = (scene.pose(), scene.pose());
        let (kernels, layout) = (scene.kernels, &scene.layout);
        let state = &mut vec![0.0; inertia_floats(layout.rows()) + 1][1..];
        for _ in 0..3 {
            kernels.inertialize(layout, &mut old.clone(), state, DT, Inertia::Follow, None);
        }
        for frame in 1..=6 {
            let mut pose = new.clone();
            kernels.inertialize(layout, &mut pose, state, 0.05, jump_at_first(frame, 0.22), None);
            let weights = vec![smooth(f64::from(frame) * 0.05 / 0.22); layout.joints()];
            let expected = reference::layer(&read(layout, &old), &read(layout, &new), &weights);
            assert_pose(layout, &pose, &expected, &scene.name);
        }
    }
}

#[test]
fn the_old_pose_coasts_to_a_stop() {
    // Leaving the new pose behind, motion decays at 20 per second. Heading for it, at 4 over the duration.
    for (target, drag) in [(-2.0, 20.0), (2.0, 8.0)] {
        for mut stream in streams() {
            stream.show(at(-0.01), 0.01, Inertia::Follow);
            stream.show(at(0.0), 0.01, Inertia::Follow);
            for frame in 1..60 {
                let got = stream.show(at(target), 0.01, jump_at_first(frame, 0.5));
                let ratio = f64::exp(-drag * 0.01);
                let old = 0.01 * ratio * (1.0 - ratio.powi(frame as i32)) / (1.0 - ratio);
                let fade = smooth(f64::from(frame) / 50.0);
                let (old, new) = (at(old).joint, at(target).joint);
                let position = old.position.lerp(new.position, fade);
                assert!(got.joint.position.distance(position) < 1e-5, "{frame}: {got:?}");
                let rotation = old.rotation.lerp(new.rotation, fade);
                assert!(got.joint.rotation.abs_diff_eq(rotation, 0.02), "{frame}: {got:?}");
            }
        }
    }
}

#[test]
fn with_nothing_to_hide_no_time_still_shows_the_input() {
    for mut stream in streams() {
        stream.show(at(0.0), DT, Inertia::Follow);
        assert!(stream.show(at(1.0), 0.0, Inertia::Follow).gap(at(1.0)) < 1e-5);
    }
}

#[test]
fn in_a_jump_no_time_repeats_the_last_result_and_changes_nothing_after() {
    for (mut paused, mut plain) in streams().zip(streams()) {
        let mut last = paused.show(at(0.0), 0.0, Inertia::Follow);
        plain.show(at(0.0), 0.0, Inertia::Follow);
        for frame in 1..40 {
            let input = at(f64::from(frame) * 0.01 + f64::from(frame / 7 % 2));
            let what = if frame % 7 == 0 { Inertia::Jump(0.2) } else { Inertia::Follow };
            let pauses = [(0.0, what), (f32::NAN, Inertia::Follow), (-1.0, Inertia::Follow)];
            for (dt, what) in pauses.into_iter().filter(|_| frame >= 7) {
                assert!(paused.show(input, dt, what).gap(last) < 1e-12);
            }
            last = paused.show(input, DT, Inertia::Follow);
            assert!(last.gap(plain.show(input, DT, what)) < 1e-12);
        }
    }
}

#[test]
fn a_cut_shows_the_new_pose_and_leaves_no_velocity() {
    let jump = Inertia::Jump;
    let cuts = [
        (DT, Inertia::Reset),
        (0.0, Inertia::Reset),
        (0.3, jump(0.2)),
        (0.0, jump(0.0)),
        (DT, jump(f32::NAN)),
    ];
    for (dt, cut) in cuts {
        for mut stream in streams() {
            assert!(stream.show(at(1.0), DT, jump(0.2)).gap(at(1.0)) < 1e-6, "with no history");
            stream.show(at(0.0), DT, jump(0.2));
            assert!(stream.show(at(2.0), dt, cut).gap(at(2.0)) < 1e-6, "{cut:?}");
            assert!(stream.show(at(2.0), DT, jump(0.2)).gap(at(2.0)) < 1e-6, "after {cut:?}");
        }
    }
}

#[test]
fn a_blend_keeps_its_side_as_the_poses_pass_half_a_turn_apart() {
    for mut stream in streams() {
        let mut last = stream.show(at(0.0), DT, Inertia::Follow);
        for frame in 1..70 {
            let mut input = at(2.9 + f64::from(frame) * 0.01);
            input.joint.rotation *= if frame % 2 == 0 { -1.0 } else { 1.0 };
            let shown = stream.show(input, DT, jump_at_first(frame, 1.0));
            assert!(shown.gaps(last)[1] < 0.15, "frame {frame}: {last:?} to {shown:?}");
            last = shown;
        }
    }
}

#[test]
fn a_jump_on_every_frame_converges_without_overshoot() {
    for (rate, duration) in [(30.0, 0.1), (60.0, 0.2), (240.0, 0.2), (60.0, 2.0)] {
        for mut stream in streams() {
            let mut last = stream.show(at(0.0), DT, Inertia::Follow);
            for _ in 0..(8.0 * duration * rate) as u32 {
                let shown = stream.show(at(2.0), 1.0 / rate, Inertia::Jump(duration));
                assert!(shown.gap(last) < f64::from(3.0 / (duration * rate)), "{shown:?}");
                assert!(shown.gap(at(2.0)) <= last.gap(at(2.0)) + 1e-6, "{shown:?}");
                last = shown;
            }
            assert!(last.gap(at(2.0)) < 0.01, "{rate} Hz, {duration} s: {last:?}");
        }
    }
}

#[test]
fn random_jumps_move_no_faster_than_thrice_the_clips() {
    // Swings of one radian either way, which move by at most 0.1 in a frame.
    let clip = |phase: f64, frame: u32| at((phase + f64::from(frame) * 0.1).sin());
    for longest in [1, 4, 12, 30] {
        for mut stream in streams() {
            let (mut rng, mut phase, mut next) = (Rng::with_seed(longest.into()), 0.0, 2);
            let mut last = stream.show(clip(phase, 0), DT, Inertia::Follow);
            for frame in 1..3000 {
                let mut what = Inertia::Follow;
                if frame == next {
                    (phase, next) = (rng.f64() * 7.0, frame + rng.u32(1..=longest));
                    what = Inertia::Jump(0.2);
                }
                let shown = stream.show(clip(phase, frame), DT, what);
                assert!(shown.gap(last) < 0.3, "frame {frame}: {:?}", shown.gaps(last));
                assert!(shown.gap(at(0.0)) < 1.2 && shown.curve.abs() <= 1.0, "{shown:?}");
                last = shown;
            }
        }
    }
}

#[test]
fn no_step_or_duration_spoils_a_pose() {
    let wild = [f32::NAN, f32::INFINITY, f32::MAX, -1.0, 0.0, 1e-44, 1e-40, 1e-8, DT, 0.5, 1e20];
    for mut stream in streams() {
        let mut rng = Rng::with_seed(3);
        for _ in 0..5000 {
            let [dt, duration] = [(); 2].map(|()| wild[rng.usize(..wild.len())]);
            let what = if rng.bool() { Inertia::Jump(duration) } else { Inertia::Follow };
            let shown = stream.show(at(rng.f64()), dt, what);
            assert!(shown.gap(at(0.0)) < 100.0, "{dt}, {what:?}: {shown:?}");
            assert!((-1e-6..1.000_001).contains(&shown.curve), "{dt}, {what:?}: {shown:?}");
            assert!((shown.joint.rotation.length() - 1.0).abs() < 1e-6);
        }
    }
}
