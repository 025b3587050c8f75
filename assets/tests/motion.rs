//! Sampling, packing and measuring, against closed forms.

use glam::{Quat, Vec3};
use posec_assets::Interpolation::{self, Cubic, Linear, Step};
use posec_assets::{Clip, Joint, Keys, Options, PackError, Skeleton, Track, needs_scale, pack};
use posec_kernels::{JointId, Kernels, PackedClip, Source, Transform};

const ROOT: JointId = JointId(0);
const TIP: JointId = JointId(1);

/// One bone, a metre long, whose tip is mirrored.
fn arm() -> Skeleton {
    let tip =
        Transform { position: [1.0, 0.0, 0.0], scale: [-1.43, 1.0, 1.0], ..Transform::IDENTITY };
    let joint = |name: &str, parent, rest| Joint { name: name.to_owned(), parent, rest };
    Skeleton {
        joints: vec![joint("root", None, Transform::IDENTITY), joint("tip", Some(ROOT), tip)],
    }
}

fn keys<const N: usize>(
    mode: Interpolation,
    times: &[f32],
    values: &[[f32; N]],
) -> Option<Keys<N>> {
    Some(Keys { interpolation: mode, times: times.to_vec(), values: values.to_vec() })
}

fn clip(duration: f32, track: Track) -> Clip {
    Clip { name: "test".to_owned(), duration, tracks: vec![track], curves: Vec::new() }
}

/// The root moving along X through `xs`.
fn slide(mode: Interpolation, times: &[f32], xs: &[f32]) -> Clip {
    let values: Vec<_> = xs.iter().map(|&x| [x, 0.0, 0.0]).collect();
    clip(times[times.len() - 1], Track { position: keys(mode, times, &values), ..Track::new(ROOT) })
}

fn turn(degrees: f32) -> [f32; 4] {
    Quat::from_rotation_z(degrees.to_radians()).to_array()
}

/// About the angle between two rotations, in radians.
fn apart(a: [f32; 4], b: [f32; 4]) -> f32 {
    2.0 * (Quat::from_array(a).inverse() * Quat::from_array(b)).xyz().length()
}

fn packed(clip: &Clip, options: Options) -> Result<PackedClip, PackError> {
    pack(&arm(), &arm().layout(true).unwrap(), clip, &options)
}

fn play(clip: &PackedClip, time: f32, joint: JointId) -> Transform {
    let layout = arm().layout(true).unwrap();
    let mut pose = layout.rest().to_vec();
    Kernels::best().blend(&layout, &[Source::clip(clip, time, 1.0)], &mut pose);
    layout.get(&pose, joint)
}

/// Checks the root through a clip of 2 s: exactly when raw, and to 0.2% when packed.
#[track_caller]
fn assert_follows(track: Track, error: impl Fn(f32, Transform) -> f32) {
    let clip = clip(2.0, track);
    let packed = packed(&clip, Options::default()).unwrap();
    for time in (0..=202).map(|step| step as f32 / 101.0) {
        let raw = error(time, clip.sample(&arm(), time)[0]);
        let played = error(time, play(&packed, time, ROOT));
        assert!(raw < 3e-6 && played < 2e-3, "at {time} s: {raw} raw, {played} packed");
    }
}

#[test]
fn a_linear_rotation_turns_evenly_and_the_short_way() {
    for (from, to, sign, swept) in [
        (0.0, 170.0, 1.0, 170.0),
        (170.0, -100.0, 1.0, 90.0),
        (10.0, 31.0, -1.0, 21.0),
        (40.0, 40.0, -1.0, 0.0),
    ] {
        let rotation = keys(Linear, &[0.0, 2.0], &[turn(from), turn(to).map(|x| x * sign)]);
        assert_follows(Track { rotation, ..Track::new(ROOT) }, |time, root| {
            apart(root.rotation, turn(from + swept * time / 2.0))
        });
    }
}

#[test]
fn a_cubic_rotation_is_normalised() {
    // z = t², w = 1 - t³ / 8
    let values =
        [[0.0; 4], turn(0.0), [0.0; 4], [0.0, 0.0, 4.0, -1.5], [0.0, 0.0, 4.0, 0.0], [0.0; 4]];
    let rotation = keys(Cubic, &[0.0, 2.0], &values);
    assert_follows(Track { rotation, ..Track::new(ROOT) }, |t, root| {
        let angle = 2.0 * (t * t).atan2(1.0 - t * t * t / 8.0);
        let length = Quat::from_array(root.rotation).length();
        apart(root.rotation, turn(angle.to_degrees())) + (length - 1.0).abs()
    });
}

#[test]
fn scale_follows_each_interpolation() {
    let follows = |scale, expected: fn(f32) -> [f32; 3]| {
        assert_follows(Track { scale, ..Track::new(ROOT) }, |time, root| {
            Vec3::from(root.scale).distance(expected(time).into()) / 2.0
        });
    };
    let ends = [[1.0; 3], [2.0, 1.0, -1.0]];
    follows(keys(Linear, &[0.0, 2.0], &ends), |t| [1.0 + t / 2.0, 1.0, 1.0 - t]);
    follows(keys(Step, &[0.0, 0.7], &ends), |t| if t < 0.7 { [1.0; 3] } else { [2.0, 1.0, -1.0] });
    let cubic = [[9.0; 3], ends[0], [0.0, 1.0, -1.0], [1.5, -1.0, -1.0], ends[1], [9.0; 3]];
    follows(keys(Cubic, &[0.0, 2.0], &cubic), |t| {
        [1.0 + t * t * t / 8.0, 1.0 + t - t * t / 2.0, 1.0 - t]
    });
}

#[test]
fn a_jump_is_exact_to_the_instant() {
    let steps = slide(Step, &[0.1, 0.3, 0.77], &[1.0, 2.0, 3.0]);
    let doubled = slide(Linear, &[0.0, 0.3, 0.3, 0.77, 0.77], &[1.0, 1.0, 2.0, 2.0, 3.0]);
    for clip in [steps, doubled] {
        let packed = packed(&clip, Options::default()).unwrap();
        for (time, x) in
            [(0.0, 1.0), (0.3_f32.next_down(), 1.0), (0.3, 2.0), (0.769, 2.0), (0.77, 3.0)]
        {
            assert!((play(&packed, time, ROOT).position[0] - x).abs() < 1e-4, "at {time} s");
        }
    }
}

#[test]
fn frames_follow_the_authored_grid() {
    let frames = |times: &[f32]| {
        let xs: Vec<f32> = (0..times.len()).map(|key| (key % 2) as f32).collect();
        let mut clip = slide(Linear, times, &xs);
        let end = [times[0], clip.duration];
        clip.tracks[0].rotation = keys(Step, &end, &[turn(30.0), turn(30.0001).map(|x| -x)]);
        packed(&clip, Options::default()).unwrap().frames()
    };
    assert_eq!(frames(&Vec::from_iter((1..=5000).map(|frame| frame as f32 / 24.0))), 5000);
    assert_eq!(frames(&[0, 2, 5, 9].map(|frame| frame as f32 / 30.0)), 10);
    // Filling this grid would cost more than a search does.
    assert_eq!(frames(&[0, 2, 5, 30].map(|frame| frame as f32 / 30.0)), 4);
    assert_eq!(frames(&[0.0, 0.123, 0.6917, 1.0]), 4);
    assert_eq!(frames(&[0.0, 1.0 / 30.0, 3000.0]), 3);
    assert_eq!(frames(&[0.5]), 1);
}

#[test]
fn random_clips_and_cuts_follow_their_keys() {
    fn random<const N: usize>(
        rng: &mut fastrand::Rng,
        value: fn(f32) -> [f32; N],
    ) -> Option<Keys<N>> {
        let rate = [24.0, 30.0, 977.0][rng.usize(..3)];
        let mut times =
            Vec::from_iter((0..rng.usize(1..6)).map(|_| (rng.f32() * rate).round() / rate));
        times.sort_by(f32::total_cmp);
        let mode = [Step, Linear, Linear, Cubic][rng.usize(..4)];
        let count = times.len() * if mode == Cubic { 3 } else { 1 };
        keys(mode, &times, &Vec::from_iter((0..count).map(|_| value(rng.f32()))))
    }
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..300 {
        let position = random(&mut rng, |x| [x, -x, 0.0]);
        let rotation = random(&mut rng, |x| turn(x * 170.0));
        let clip = clip(1.0, Track { position, rotation, ..Track::new(ROOT) });
        let (from, to) =
            if rng.bool() { (0.0, 1.0) } else { (rng.f32() / 2.0, 0.5 + rng.f32() / 2.0) };
        let packed =
            packed(&clip, Options { cut: Some((from, to)), ..Options::default() }).unwrap();
        for time in (0..40).map(|_| rng.f32() * 1.2 - 0.1) {
            let raw = clip.sample(&arm(), (from + time).clamp(from, to))[0];
            let root = play(&packed, time, ROOT);
            let error = apart(raw.rotation, root.rotation)
                + Vec3::from(raw.position).distance(root.position.into());
            assert!(error < 2e-3, "round {round} at {time} s: {error}");
        }
    }
}

#[test]
fn an_additive_clip_added_to_its_reference_gives_the_clip() {
    let tilt = Quat::from_rotation_x(1.0).to_array();
    let mut source = slide(Linear, &[0.0, 1.0], &[1.0, 3.0]);
    source.tracks[0].rotation = keys(Linear, &[0.0, 1.0], &[tilt, turn(50.0)]);
    source.tracks[0].scale = keys(Linear, &[0.0, 1.0], &[[2.0; 3], [1.0, 4.0, 2.0]]);
    let mut reference = source.clone();
    reference.tracks.push(Track { rotation: Some(Keys::constant(tilt)), ..Track::new(TIP) });
    let delta =
        packed(&source, Options { additive: Some((&reference, 0.0)), ..Options::default() })
            .unwrap();
    assert_eq!(play(&delta, 0.5, TIP), Transform::IDENTITY);
    assert_eq!(play(&packed(&source, Options::default()).unwrap(), 0.5, TIP), arm().joints[1].rest);

    let layout = arm().layout(true).unwrap();
    let mut pose = layout.rest().to_vec();
    layout.set(&mut pose, ROOT, source.sample(&arm(), 0.0)[0]);
    Kernels::best().add(&layout, &mut pose, &Source::clip(&delta, 1.0, 1.0), None, 1.0);
    let root = layout.get(&pose, ROOT);
    assert!(apart(root.rotation, turn(50.0)) < 2e-4);
    assert!(Vec3::from(root.position).abs_diff_eq(Vec3::X * 3.0, 1e-4));
    assert!(Vec3::from(root.scale).abs_diff_eq(Vec3::new(1.0, 4.0, 2.0), 1e-3));
}

#[test]
fn an_additive_in_model_space_turns_the_reference_into_the_clip() {
    let turning = |joint, from: Quat, to: Quat| Track {
        rotation: keys(Linear, &[0.0, 1.0], &[from.to_array(), to.to_array()]),
        ..Track::new(joint)
    };
    let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| Quat::from_axis_angle(axis, 0.7));
    let mut source = slide(Linear, &[0.0, 1.0], &[1.0, 3.0]);
    source.tracks[0].rotation = turning(ROOT, x, y).rotation;
    source.tracks.push(turning(TIP, z, x));
    let options = Options { additive: Some((&source, 0.0)), in_model: true, ..Options::default() };
    let delta = packed(&source, options).unwrap();
    let (root, tip) = (play(&delta, 1.0, ROOT), play(&delta, 1.0, TIP));
    assert!(apart(root.rotation, (y * x.inverse()).to_array()) < 2e-4);
    assert!(apart(tip.rotation, (y * x * (x * z).inverse()).to_array()) < 2e-4);
    assert!(Vec3::from(root.position).abs_diff_eq(Vec3::X * 2.0, 1e-4));
    assert!(apart(play(&delta, 0.0, TIP).rotation, turn(0.0)) < 2e-4);
}

#[test]
fn noise_is_not_scale() {
    let mut skeleton = arm();
    assert!(needs_scale(&skeleton, []));
    skeleton.joints[1].rest.scale = [1.000002; 3];
    let scaling = |mode, values: &[[f32; 3]]| {
        let clip = clip(1.0, Track { scale: keys(mode, &[0.0, 1.0], values), ..Track::new(TIP) });
        let packed = pack(&skeleton, &skeleton.layout(true).unwrap(), &clip, &Options::default());
        [needs_scale(&skeleton, [&clip]), packed.unwrap().scaled()]
    };
    assert_eq!(scaling(Linear, &[[1.0; 3], [0.99999; 3]]), [false; 2]);
    assert_eq!(scaling(Linear, &[[1.0; 3], [1.0, 1.001, 1.0]]), [true; 2]);
    assert_eq!(scaling(Cubic, &[[1.0; 3]; 6]), [true; 2]);
}

#[test]
fn a_bad_cut_or_an_endless_clip_is_refused() {
    let short = slide(Linear, &[0.0, 1.0], &[0.0, 1.0]);
    let cut = |from, to| packed(&short, Options { cut: Some((from, to)), ..Options::default() });
    assert_eq!(cut(0.5, 0.5).unwrap().frames(), 1);
    assert!(cut(0.0, 1.000001).is_ok());

    let mut crowd = arm();
    crowd.joints.resize(8192, crowd.joints[1].clone());
    let times = Vec::from_iter((0..5000).map(|key| key as f32));
    let busy = slide(Linear, &times, &times);
    insta::assert_snapshot!([
        cut(0.5, 2.0),
        cut(0.75, 0.25),
        cut(f32::NAN, 1.0),
        packed(&slide(Linear, &[0.0, 1e9], &[0.0, 1.0]), Options::default()),
        pack(&crowd, &crowd.layout(true).unwrap(), &busy, &Options::default()),
    ].map(|result| result.unwrap_err().to_string()).join("\n"), @r#"
    the cut from 0.5 s to 2 s is not within clip "test", which lasts 1 s
    the cut from 0.75 s to 0.25 s is not within clip "test", which lasts 1 s
    the cut from NaN s to 1 s is not within clip "test", which lasts 1 s
    clip "test" lasts 1000000000 s, past the limit of 86400 s
    clip "test" needs more than 4096 frames, the limit for 8192 joints: cut it
    "#);
}

#[test]
fn measures_are_in_model_space() {
    let mut skeleton = arm();
    skeleton.joints[0].rest.scale = [2.0; 3];
    let position =
        keys(Linear, &[0.0, 1.0, 4.0], &[[0.0, 0.0, 0.0], [9.0, 1.0, 0.0], [3.0, 1.0, 4.0]]);
    let measures = clip(4.0, Track { position, ..Track::new(TIP) }).measure(&skeleton, TIP);
    assert!((measures.distance - 10.0).abs() < 1e-5 && (measures.hip_height - 1.75).abs() < 1e-5);
}
