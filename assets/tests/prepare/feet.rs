//! Travel that only the feet show, and when they land.

use posec_assets::mannequin::mannequin;
use posec_assets::{Asset, Clip, Edit, Root, Stride, prepare};

use crate::rig::{ahead, arc, assert_near, carried, edit, find, rolled};

/// The frames at which the left foot and the right come down.
fn footfalls(asset: &Asset, clip: &Clip, edit: Edit) -> Vec<Vec<i32>> {
    let feet = ["foot_l", "foot_r"].map(|name| find(asset, name));
    let plants = prepare(asset, clip, &Edit { feet: &feet, ..edit }).unwrap().plants;
    plants.iter().map(|times| times.iter().map(|t| (t * 30.0).round() as i32).collect()).collect()
}

#[test]
fn a_gait_in_place_has_its_speed_at_any_scale_and_without_names() {
    let mut nameless = rolled(1, 100.0);
    for (index, joint) in nameless.skeleton.joints.iter_mut().enumerate() {
        joint.name = format!("node_{index}");
    }
    for (asset, size) in [(mannequin(), 1.0), (rolled(2, 0.01), 0.01), (nameless, 100.0)] {
        let travel = |name, loops| {
            prepare(&asset, asset.clip(name).unwrap(), &edit(Root::Measure, loops)).unwrap().travel
        };
        for loops in [true, false] {
            for (name, speed) in [("Walk", 1.4), ("Run", 3.5)] {
                let found = travel(name, loops).unwrap().between(0.1, 0.6, loops);
                assert_near(found, ahead(speed * size / 2.0), 2e-3 * size);
            }
            for name in ["Idle", "Aim", "Flinch"] {
                assert_eq!(travel(name, loops), None, "{name}");
            }
        }
    }
}

#[test]
fn a_gait_in_place_may_go_any_way() {
    let asset = mannequin();
    for yaw in [0.6, 1.57, 3.1, -2.0] {
        let facing = Stride { yaw, ..Stride::default() };
        let clip = carried(&asset, "Walk", 1, "pelvis", |_| facing);
        for (mirror, side) in [(false, 1.0), (true, -1.0)] {
            let edit = Edit { mirror, ..edit(Root::Measure, true) };
            let travel = prepare(&asset, &clip, &edit).unwrap().travel.unwrap();
            let position = [side * 1.4 * yaw.sin(), 0.0, 1.4 * yaw.cos()];
            assert_near(travel.between(0.0, 1.0, true), Stride { position, yaw: 0.0 }, 2e-3);
        }
    }
}

#[test]
fn a_stop_in_place_is_followed() {
    let asset = mannequin();
    let mut clip = asset.clip("Walk").unwrap().clone();
    let walking = f64::from(clip.duration);
    clip.duration = 3.0;
    let travel = prepare(&asset, &clip, &edit(Root::Measure, false)).unwrap().travel.unwrap();
    assert!((travel.distance() / walking - 1.4).abs() < 0.05, "{}", travel.distance());
    assert!((travel.time_at_distance(travel.distance()) - walking).abs() < 1e-6);
}

#[test]
fn feet_land_on_the_frames_that_the_gait_was_made_with() {
    for (asset, size) in [(mannequin(), 1.0), (rolled(1, 100.0), 100.0), (rolled(2, 0.01), 0.01)] {
        let looping = edit(Root::Keep, true);
        for (name, speed, half) in [("Walk", 1.4 * size, 16), ("Run", 3.5 * size, 11)] {
            let clip = asset.clip(name).unwrap();
            assert_eq!(footfalls(&asset, clip, looping), [[0], [half]]);
            assert_eq!(footfalls(&asset, clip, Edit { mirror: true, ..looping }), [[half], [0]]);
            assert_eq!(footfalls(&asset, clip, Edit::default()), [vec![], vec![half]]);

            for joint in ["root", "pelvis"] {
                let clip = carried(&asset, name, 3, joint, |time| arc(speed, 0.2, time));
                let cut = Some((0.1, (3 + 4 * half) as f32 / 30.0));
                let expected = [[2 * half - 3, 4 * half - 3], [half - 3, 3 * half - 3]];
                assert_eq!(footfalls(&asset, &clip, Edit { cut, ..looping }), expected);
            }
        }
        assert_eq!(footfalls(&asset, asset.clip("Idle").unwrap(), looping), [[0; 0]; 2]);
    }
}

#[test]
fn feet_land_on_stairs() {
    let asset = mannequin();
    // It rises a step while both feet are in the air.
    let clip = carried(&asset, "Run", 2, "root", |time| {
        let frame = time * 30.0;
        let steps = (frame / 11.0).floor() + ((frame % 11.0 - 7.0) / 4.0).max(0.0);
        Stride { position: [0.0, 0.15 * steps, 3.5 * time], yaw: 0.0 }
    });
    // Height tells nothing on stairs, and a foot has slowed a frame before it touches.
    assert_eq!(footfalls(&asset, &clip, edit(Root::Keep, true)), [[21, 43], [10, 32]]);
}
