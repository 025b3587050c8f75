//! What `posec inspect` finds, against the mannequin's known gaits and flaws made on purpose.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Quat;
use posec_assets::mannequin::mannequin;
use posec_assets::{Asset, Clip, Fault, Flaw, Stride, Survey, Surveyor};

use crate::rig::{ahead, arc, carried, find, rolled};

fn survey(asset: &Asset, clip: &Clip) -> Survey {
    Surveyor::new(asset).survey(clip)
}

/// Changes each of a joint's rotations, given its key's number.
fn turn(asset: &Asset, clip: &mut Clip, joint: &str, change: impl Fn(usize, Quat) -> Quat) {
    let track = clip.tracks.iter_mut().find(|track| track.joint == find(asset, joint)).unwrap();
    for (key, value) in track.rotation.as_mut().unwrap().values.iter_mut().enumerate() {
        *value = change(key, Quat::from_array(*value)).into();
    }
}

/// The flaws of the walk, once one of a joint's rotations is changed.
fn flaws(joint: &str, change: impl Fn(usize, Quat) -> Quat) -> Vec<(i32, Fault)> {
    let asset = mannequin();
    let mut clip = asset.clip("Walk").unwrap().clone();
    turn(&asset, &mut clip, joint, change);
    let flaws = survey(&asset, &clip).flaws;
    assert!(flaws.iter().all(|flaw| flaw.joint == find(&asset, joint)), "{flaws:?}");
    flaws.iter().map(|flaw| ((flaw.time * 30.0).round() as i32, flaw.fault)).collect()
}

#[test]
fn gaits_in_place_have_their_speeds_and_contacts_at_any_scale() {
    for (asset, size) in [(mannequin(), 1.0), (rolled(3, 100.0), 100.0)] {
        // A run's toes gather speed from rest, so they are still slow for a frame after they lift.
        for (name, speed, direction, down) in
            [("Walk", 1.4, 0.0, 20.0), ("Run", 3.5, 0.0, 8.0), ("RunBack", 2.5, PI, 9.0)]
        {
            let clip = asset.clip(name).unwrap();
            let found = survey(&asset, clip);
            let gait = found.gait.unwrap();
            assert!(found.loop_error < 1e-4 * size && found.hips.distance < 1e-4 * size);
            assert!(gait.in_place && (gait.speed / size - speed).abs() < 0.01, "{gait:?}");
            assert!((gait.direction.unwrap().abs() - direction).abs() < 0.01, "{gait:?}");
            let (foot, spans) = &gait.contacts[0];
            assert_eq!((*foot, gait.contacts.len()), (find(&asset, "foot_l"), 2));
            let frames = spans[0].map(|time| time * 30.0);
            assert!(frames[0] < 1.5 && (frames[1] - down).abs() < 0.5, "{name}: {frames:?}");
        }
        let idle = survey(&asset, asset.clip("Idle").unwrap()).gait.unwrap();
        assert_eq!((idle.speed, idle.direction, idle.in_place), (0.0, None, false));
        assert!(idle.contacts.iter().all(|(_, spans)| *spans == [[0.0, 4.0]]));
    }
}

#[test]
fn a_loop_closes_wherever_it_has_gone_and_half_of_one_does_not() {
    let asset = mannequin();
    for joint in ["root", "pelvis"] {
        let mut clip = carried(&asset, "Walk", 3, joint, |time| arc(1.4, 0.5, time));
        let found = survey(&asset, &clip);
        let gait = found.gait.unwrap();
        assert!(found.loop_error < 1e-4, "{}", found.loop_error);
        assert!(!gait.in_place && (gait.speed - 1.4).abs() < 0.03, "{gait:?}");
        assert!((gait.turn - 1.6).abs() < 0.02 && gait.direction.unwrap().abs() < 0.03);
        clip.duration -= 16.0 / 30.0;
        assert!(survey(&asset, &clip).loop_error > 0.4);
    }
}

#[test]
fn feet_in_the_air_are_not_down() {
    let asset = mannequin();
    let clip =
        carried(&asset, "Idle", 1, "root", |_| Stride { position: [0.0, 1.0, 0.0], yaw: 0.0 });
    let contacts = survey(&asset, &clip).gait.unwrap().contacts;
    assert_eq!(contacts.iter().map(|(_, spans)| spans.len()).collect::<Vec<_>>(), [0, 0]);
}

#[test]
fn the_mannequin_has_no_flaws() {
    let asset = rolled(4, 0.01);
    for clip in &asset.clips {
        assert_eq!(survey(&asset, clip).flaws, [], "{}", clip.name);
    }
}

#[test]
fn a_leap_at_the_start_is_flagged_and_left_out_of_the_speed() {
    let asset = mannequin();
    let path = |time: f64| ahead(if time == 0.0 { -3.0 } else { 1.4 * time });
    let found = survey(&asset, &carried(&asset, "Walk", 3, "root", path));
    let [Flaw { joint, time, fault: Fault::Leap(metres) }] = found.flaws[..] else {
        panic!("{:?}", found.flaws)
    };
    assert_eq!((joint, time), (find(&asset, "root"), 1.0 / 30.0));
    assert!((metres - 3.047).abs() < 1e-3 && (found.gait.unwrap().speed - 1.4).abs() < 1e-3);
}

#[test]
fn a_stray_key_is_two_jumps_and_a_negated_one_is_none() {
    let stray = Quat::from_rotation_y(FRAC_PI_2);
    let found = flaws("head", |key, was| if key == 10 { was * stray } else { was });
    let is_quarter = |angle: f32| (angle - FRAC_PI_2).abs() < 0.05;
    assert!(
        matches!(found[..], [(10, Fault::Snap(out)), (11, Fault::Snap(back))] if is_quarter(out) && is_quarter(back)),
        "{found:?}"
    );
    assert_eq!(flaws("head", |key, was| if key == 10 { -was } else { was }), []);
    // A spin is quick, but steady.
    assert_eq!(flaws("head", |key, _| Quat::from_rotation_y(key as f32)), []);
}

#[test]
fn a_rotation_of_the_wrong_length_is_flagged() {
    for length in [0.0, 0.5, 2.0] {
        let found = flaws("calf_l", |key, was| if key == 7 { was * length } else { was });
        assert!(
            matches!(found[..], [(7, Fault::Length(it))] if (it - length).abs() < 1e-6),
            "{found:?}"
        );
    }
}

#[test]
fn a_knee_may_not_fold_flat_or_bend_both_ways() {
    let swing = |least: f32, most: f32| {
        flaws("calf_r", |key, _| {
            let share = (key as f32 / 32.0 * PI).sin();
            Quat::from_rotation_x((least + (most - least) * share).to_radians())
        })
    };
    assert_eq!(swing(-10.0, 150.0), []);
    assert!(matches!(swing(0.0, 174.0)[..], [(16, Fault::Fold(angle))] if angle > 3.05));
    assert!(matches!(swing(-60.0, 100.0)[..], [(0 | 32, Fault::Backwards(_))]));
}

#[test]
fn a_capture_on_a_tilted_floor_has_all_its_steps() {
    let asset = mannequin();
    let uphill = |time: f64| Stride { position: [0.0, 0.05 * time, 1.4 * time], yaw: 0.0 };
    let gait = survey(&asset, &carried(&asset, "Walk", 4, "pelvis", uphill)).gait.unwrap();
    let landings: Vec<f32> =
        gait.contacts[0].1.iter().map(|span| (span[0] * 30.0).round()).collect();
    assert_eq!(landings.len(), 4);
    let mut lateness = landings.iter().zip([0.0, 32.0, 64.0, 96.0]).map(|(found, due)| found - due);
    assert!(lateness.all(|frames| (0.0..=2.0).contains(&frames)), "{landings:?}");
}
