//! Travel that is in a root joint's keys or in the hips'.

use std::borrow::Cow;
use std::f64::consts::{PI, TAU};

use posec_assets::mannequin::mannequin;
use posec_assets::{Asset, Clip, Edit, Interpolation, Keys, Root, Stride, Track, Travel, prepare};
use posec_kernels::{JointId, Transform};

use crate::rig::{ahead, arc, assert_near, carried, edit, find, model, removed, rolled, under};

const ELSEWHERE: Stride = Stride { position: [3.0, 0.0, -2.0], yaw: 2.5 };

fn measured(asset: &Asset, clip: &Clip, loops: bool) -> Travel {
    prepare(asset, clip, &edit(Root::Measure, loops)).unwrap().travel.unwrap()
}

/// The root alone, moving along Z.
fn slide(interpolation: Interpolation, times: &[f32], zs: &[f32]) -> Clip {
    let values = zs.iter().map(|&z| [0.0, 0.0, z]).collect();
    let position = Some(Keys { interpolation, times: times.to_vec(), values });
    let tracks = vec![Track { position, ..Track::new(JointId(0)) }];
    Clip { name: "slide".into(), duration: times[times.len() - 1], tracks, curves: Vec::new() }
}

#[test]
fn only_a_change_of_keys_copies_a_clip() {
    let asset = mannequin();
    let travelling = carried(&asset, "Walk", 1, "root", ahead);
    for (clip, root, travels) in [
        (&travelling, Root::Keep, false),
        (&travelling, Root::Measure, true),
        (asset.clip("Walk").unwrap(), Root::Remove, true),
        (asset.clip("Idle").unwrap(), Root::Remove, false),
    ] {
        let prepared = prepare(&asset, clip, &edit(root, true)).unwrap();
        assert!(matches!(prepared.clip, Cow::Borrowed(_)));
        assert_eq!(prepared.travel.is_some(), travels);
    }
}

#[test]
fn a_root_joint_gives_its_path_under_any_armature() {
    let flipped = under(Transform { scale: [-1.0, 1.0, 1.0], ..Transform::IDENTITY });
    for (asset, size) in
        [(mannequin(), 1.0), (flipped, 1.0), (rolled(1, 100.0), 100.0), (rolled(2, 0.01), 0.01)]
    {
        let climb = |time: f64| {
            Stride { position: [0.0, 0.3 * size * time, 0.0], yaw: 0.0 }.then(arc(
                1.4 * size,
                2.0,
                time,
            ))
        };
        let start = Stride { position: ELSEWHERE.position.map(|x| x * size), ..ELSEWHERE };
        let clip = carried(&asset, "Walk", 3, "root", |time| start.then(climb(time)));
        let prepared = removed(&asset, &clip, Edit { cut: Some((0.5, 3.0)), ..Edit::default() });
        let travel = prepared.travel.unwrap();
        for time in [0.0, 0.1, 2.5, 7.6, -4.0] {
            assert_near(travel.between(0.0, time, true), climb(time), 1e-4 * size.max(0.1));
        }
        assert_near(travel.between(-1.0, 9.0, false), climb(2.5), 1e-4 * size.max(0.1));
        assert!((travel.distance() / size - 3.5).abs() < 1e-3);

        let foot = find(&asset, "foot_l").index();
        let [left, original] = [&prepared.clip, asset.clip("Walk").unwrap()]
            .map(|clip| model(&asset, clip, 0.71)[foot]);
        assert!(left.abs_diff_eq(original, 1e-4 * size));
    }
}

#[test]
fn moves_compose_over_any_laps() {
    let asset = mannequin();
    let mut rng = fastrand::Rng::with_seed(4);
    // The third turns once in a lap, where the closed form for many laps divides by nearly zero.
    for rate in [1e-7, 0.9, TAU / (32.0 / 30.0), -4.0] {
        let path = |time: f64| arc(1.4, rate, time).then(ahead(time * time));
        let travel = measured(&asset, &carried(&asset, "Walk", 1, "root", path), true);
        for round in 0..300 {
            let [a, b, c] = [(); 3].map(|()| (rng.f64() - 0.5) * [3.0, 500.0][round % 2]);
            let between = |from, to| travel.between(from, to, round % 3 > 0);
            assert_near(between(a, b).then(between(b, c)), between(a, c), 1e-9);
            assert_near(between(a, b).inverse(), between(b, a), 1e-9);
        }
        assert_eq!(travel.between(0.0, f64::NAN, true), Stride::default());
        assert_eq!(travel.between(f64::NEG_INFINITY, 1.0, true), Stride::default());
    }
    let short = measured(&asset, &slide(Interpolation::Linear, &[0.0, 0.125], &[0.0, 1.0]), true);
    assert_near(short.between(0.0, 1e9 + 0.0625, true), ahead(8e9 + 0.5), 1e-5);
}

#[test]
fn distance_is_inverted_to_its_earliest_time() {
    let asset = mannequin();
    let clip = slide(Interpolation::Linear, &[0.0, 1.0, 2.0, 3.0, 4.0], &[0.0, 2.0, 2.0, 1.0, 1.0]);
    let travel = measured(&asset, &clip, false);
    for (time, distance, earliest) in
        [(-1.0, 0.0, 0.0), (0.26, 0.52, 0.26), (1.5, 2.0, 1.0), (2.5, 2.5, 2.5), (9.0, 3.0, 3.0)]
    {
        assert!((travel.distance_at(time) - distance).abs() < 1e-6);
        assert!((travel.time_at_distance(travel.distance_at(time)) - earliest).abs() < 1e-6);
    }
    assert_eq!([-1.0, 99.0].map(|distance| travel.time_at_distance(distance)), [0.0, 3.0]);
}

#[test]
fn a_step_key_travels_at_its_instant() {
    let asset = mannequin();
    let travel =
        measured(&asset, &slide(Interpolation::Step, &[0.0, 0.5, 1.0], &[0.0, 2.0, 3.0]), false);
    assert_eq!(
        [0.4999, 0.5, 0.9999, 1.0].map(|time| travel.distance_at(time)),
        [0.0, 2.0, 2.0, 3.0]
    );
}

#[test]
fn a_stated_distance_scales_the_travel_and_not_the_pose() {
    let asset = mannequin();
    let curve = carried(&asset, "Idle", 1, "root", |time| arc(1.0, 0.1, time));
    let edit = Edit { distance: Some(8.0), ..edit(Root::Remove, false) };
    for (clip, expected) in [
        (&curve, arc(2.0, 0.1, 4.0)),
        (asset.clip("Idle").unwrap(), ahead(8.0)),
        (asset.clip("Walk").unwrap(), ahead(8.0)),
    ] {
        let prepared = prepare(&asset, clip, &edit).unwrap();
        assert_near(prepared.travel.unwrap().between(0.0, 4.0, false), expected, 1e-3);
        assert!(model(&asset, &prepared.clip, 4.0)[0].w_axis.truncate().length() < 1e-5);
    }
}

#[test]
fn a_captured_stride_loops_in_a_straight_line() {
    for asset in [mannequin(), rolled(3, 1.0)] {
        // It starts off-centre, its hips are askew, and its ends do not quite meet.
        let clip = carried(&asset, "Walk", 2, "pelvis", |time| {
            ELSEWHERE.then(Stride { yaw: 0.05 + 0.03 * time, ..ahead(1.4 * time) })
        });
        let edit = Edit { cut: Some((0.2, 38.0 / 30.0)), loops: true, ..Edit::default() };
        let prepared = removed(&asset, &clip, edit);
        let travel = prepared.travel.unwrap();
        for time in [0.1, 0.4, 0.8, 10.0] {
            assert_near(travel.between(0.0, time, true), ahead(1.4 * time), 2e-3 * time);
        }
    }
}

#[test]
fn a_heading_follows_a_curve_but_not_the_hips_twist() {
    let asset = mannequin();
    for (laps, loops, rate) in [(1, true, 1.0), (6, true, 0.5), (6, false, -0.5), (6, false, 1e-6)]
    {
        let clip =
            carried(&asset, "Walk", laps, "pelvis", |time| ELSEWHERE.then(arc(1.4, rate, time)));
        let travel = removed(&asset, &clip, edit(Root::Remove, loops)).travel.unwrap();
        for time in [0.1, 0.3, 0.55, 0.8, 3.0] {
            let found = travel.between(2.0, 2.0 + time, loops);
            assert_near(found, arc(1.4, rate, time), 0.03);
            assert!(found.position[1] == 0.0 && (found.yaw - rate * time).abs() < 0.005);
        }
    }
}

#[test]
fn a_sharp_turn_and_a_stop_are_kept() {
    let asset = mannequin();
    let turn = |time: f64| PI * (2.0 * time - 3.0).clamp(0.0, 1.0);
    let clip =
        carried(&asset, "Idle", 1, "pelvis", |time| Stride { yaw: turn(time), ..ahead(0.0) });
    let travel = removed(&asset, &clip, Edit::default()).travel.unwrap();
    for time in (0..=40).map(|tenth| f64::from(tenth) / 10.0) {
        assert!((travel.between(0.0, time, false).yaw - turn(time)).abs() < 0.4);
    }
    assert_near(travel.between(0.0, 4.0, false), Stride { yaw: PI, ..ahead(0.0) }, 0.05);

    let clip = carried(&asset, "Idle", 1, "pelvis", |time| ahead(2.0 * time.min(2.0)));
    let travel = removed(&asset, &clip, Edit::default()).travel.unwrap();
    assert!((travel.distance_at(2.0) - 4.0).abs() < 0.02 && travel.distance() < 4.15);
}

#[test]
fn feet_that_hang_beside_the_hips_lose_their_travel_too() {
    let mut asset = mannequin();
    let target = JointId(asset.skeleton.joints.len() as u16);
    let mut joint = asset.skeleton.joints[1].clone();
    joint.name = "ik_target".into();
    asset.skeleton.joints.push(joint);
    let path = |time| arc(1.4, 0.5, time);
    let mut clip = carried(&asset, "Walk", 2, "pelvis", path);
    clip.tracks[target.index()] =
        carried(&asset, "Walk", 2, "ik_target", path).tracks.remove(target.index());
    let prepared = removed(&asset, &clip, Edit::default());
    assert!(model(&asset, &prepared.clip, 2.0)[target.index()].w_axis.z.abs() < 0.1);
}
