//! Starts, stops and pivots.

use glam::Vec3;

use super::joins::{ROUTES, assert_no_slide, assert_reaches, poses, same};
use super::{Body, Figure, Gait, Posed, WALK, clip, frames, mannequin};
use crate::mannequin::ease::{ease_in, linear};
use crate::mannequin::figure::LEFT;
use crate::mannequin::route::{Route, Step};
use crate::mannequin::routes::RUN_STOP;
use crate::prepare::{Edit, Root, Travel, prepare};
use crate::{Asset, Clip};

fn travel(asset: &Asset, clip: &Clip) -> Travel {
    let edit = Edit { root: Root::Remove, ..Edit::default() };
    prepare(asset, clip, &edit).unwrap().travel.unwrap()
}

#[test]
fn planted_feet_do_not_slide() {
    let asset = mannequin();
    ROUTES.iter().for_each(|route| assert_no_slide(&asset, clip(&asset, route.0)));
}

#[test]
fn knees_do_not_snap() {
    let asset = mannequin();
    for &(name, ..) in ROUTES {
        // The most that a knee's speed may change from one frame to the next, in degrees a frame.
        let jolt = if name.starts_with("Walk") { 8.0 } else { 18.0 };
        for side in ['l', 'r'] {
            let knees: Vec<_> =
                poses(&asset, clip(&asset, name)).iter().map(|pose| pose.knee(side)).collect();
            assert!(
                knees.windows(3).all(|k| (k[0] - 2.0 * k[1] + k[2]).abs() < jolt),
                "{name}: {knees:?}"
            );
        }
    }
}

/// In the frame next to a seam, each joint moves as it does in the clip on the other side.
#[test]
fn joints_keep_their_speed_across_each_seam() {
    let asset = mannequin();
    let velocity = |name: &str| match name {
        "Walk" => 1.4,
        "Run" => 3.5,
        "WalkBack" => -1.0,
        "RunBack" => -2.5,
        _ => 0.0,
    };
    for &(name, length, before, after) in ROUTES {
        let route = poses(&asset, clip(&asset, name));
        for (cycle, seam, inside, way) in [(before, 0, 1, 1.0), (after, length, length - 1, -1.0)] {
            let own = poses(&asset, clip(&asset, cycle));
            let next = if way > 0.0 { 1 } else { own.len() - 2 };
            let carried = Vec3::Z * velocity(cycle) * way / 30.0;
            for joint in &asset.skeleton.joints {
                let joint = joint.name.as_str();
                let expected = own[next].at(joint) - own[0].at(joint) + carried;
                let error = (route[inside].at(joint) - route[seam].at(joint)).distance(expected);
                let limit = if joint == "root" { 0.001 } else { 0.02 };
                assert!(error < limit, "{name} by {cycle}: {joint} is out by {error}");
            }
        }
    }
}

#[test]
fn distance_gives_the_frame_until_the_root_rests() {
    let asset = mannequin();
    // The last frame that moves, and the areas under the speed curves, in closed form.
    let cases = [
        ("WalkStart", 34, 1.027),
        ("WalkStop", 33, 0.959),
        ("WalkPivot", 66, 1.973),
        ("RunStart", 32, 2.333),
        ("RunStop", 38, 2.627),
        ("RunPivot", 45, 2.923),
    ];
    for (name, last, distance) in cases {
        let travel = travel(&asset, clip(&asset, name));
        assert!((travel.distance() - distance).abs() < 1e-3, "{name}: {}", travel.distance());
        for frame in 0..=frames(clip(&asset, name)) {
            let found = travel.time_at_distance(travel.distance_at(frame as f64 / 30.0)) * 30.0;
            assert!((found - frame.min(last) as f64).abs() < 1e-3, "{name}: {found} for {frame}");
        }
    }
}

#[test]
fn a_pivot_turns_back_once_on_a_planted_foot() {
    let asset = mannequin();
    for (name, turn, distance) in [("WalkPivot", 22, 0.684), ("RunPivot", 24, 1.673)] {
        let poses = poses(&asset, clip(&asset, name));
        for (frame, pair) in poses.windows(2).enumerate() {
            let step = pair[1].at("root") - pair[0].at("root");
            assert_eq!((step.z > 0.0, step.z < 0.0), (frame < turn, frame >= turn), "{name}");
            assert_eq!(pair[1].joint("root").z_axis.z, 1.0);
        }
        let found = travel(&asset, clip(&asset, name)).distance_at(turn as f64 / 30.0);
        assert!((found - distance).abs() < 1e-3, "{name}: {found}");
        let braced =
            |foot| poses[turn].at(foot).z > distance as f32 && poses[turn].at(foot).y < 0.081;
        assert!(braced("foot_l") || braced("foot_r"), "{name}");
    }
}

#[test]
fn another_leading_foot_or_direction_is_only_data() {
    const SIDESTEP: Gait =
        Gait { speed: 0.5, direction: 90.0, ahead: 0.5, width: 0.36, pitch: [12.0, 20.0], ..WALK };
    const SIDE_STOP: Route = Route {
        from: Some(SIDESTEP),
        frames: 40,
        direction: 90.0,
        speed: &[(8.0, 0.4, ease_in), (24.0, 0.0, linear)],
        change: [4.0, 36.0],
        lean: &[],
        dip: &[],
        steps: &[
            Step { frames: [4.0, 16.0], pitch: [20.0, 10.0], ahead: None, tuck: (50.0, 0.4) },
            Step { frames: [20.0, 32.0], pitch: [10.0, 5.0], ahead: None, tuck: (45.0, 0.4) },
        ],
        ..RUN_STOP
    };
    let (asset, figure) = (mannequin(), Figure::new(Body::STANDARD));
    let idle = Posed::new(&asset, Some(clip(&asset, "Idle")), 0.0);
    for (route, start, way) in
        [(Route { first: LEFT, ..RUN_STOP }, 11.0, Vec3::Z), (SIDE_STOP, 0.0, Vec3::X)]
    {
        let (stop, cycle) = (route.clip(&figure, "stop"), route.from.unwrap().clip(&figure, ""));
        assert_no_slide(&asset, &stop);
        assert_reaches(&asset, &stop);
        let poses = poses(&asset, &stop);
        let end = &poses[poses.len() - 1];
        assert!(same(&poses[0], &Posed::new(&asset, Some(&cycle), start)) && same(end, &idle));
        assert!(end.at("root").normalize().abs_diff_eq(way, 1e-6));
    }
}
