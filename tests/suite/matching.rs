//! Distance matching and motion tracking.

use glam::Vec3;
use posec::Variant;
use posec_tests::Play;

use crate::short::Short;
use crate::stick::{assert_near, at, turned, yaw};

const STEP: f32 = 1.0 / 60.0;

/// The output `time` is that of the clip, and `left` the distance from there to its end.
fn matched(clip: &str, inputs: &str, pose: &str) -> Play {
    Play::new(&format!(
        r#"asset dummy = "std:mannequin"
        curve Time
        clip take = "{clip}" {{ once, in_place, curve Time = [0s: 0, 1s: 1] }}
        graph g({inputs}) on dummy {{
            let pose = {pose}
            output time = pose.curve(Time)
            output left = take.distance - take.distance_at(time)
            pose
        }}"#
    ))
}

#[test]
fn a_stop_shows_the_frame_that_is_as_far_from_its_end() {
    let mut play = matched("RunStop", "distance = 1.5", "match_distance(take, distance)");
    let time: f32 = play.step(STEP).get("time");
    // The clip's own keys say where its root is then.
    let asset = posec_assets::mannequin::mannequin();
    let root = |time| asset.clip("RunStop").unwrap().sample(&asset.skeleton, time)[0].position[2];
    assert!((root(99.0) - root(time) - 1.5).abs() < 1e-4, "{time}");

    assert_eq!(play.set("distance", 2f32).step(STEP).get::<f32>("time"), time, "it ran backwards");
    let later: f32 = play.set("distance", 0f32).step(0.25).get("time");
    assert!((later - time - 0.25).abs() < 1e-5, "with nothing to predict, it goes by time");
}

#[test]
fn a_start_goes_as_far_as_the_character() {
    let mut play = matched(
        "RunStart",
        "moved = 0.05, fastest = 100.0",
        "advance_by_distance(take, moved, fastest: fastest)",
    );
    let left: f32 = (0..10).fold(&mut play, |play, _| play.step(STEP)).get("left");
    assert!((2.3333 - left - 0.5).abs() < 1e-3, "{left}");
    let time: f32 = play.get("time");
    assert!((play.set("moved", 0f32).step(0.1).get::<f32>("time") - time - 0.1).abs() < 1e-5);
    let hurried: f32 = play.set("moved", 0.9f32).set("fastest", 2f32).step(0.01).get("time");
    assert!((hurried - time - 0.12).abs() < 1e-5);
}

#[test]
fn a_pivot_turns_round_when_the_character_does() {
    let pose = "match_pivot(take, 0.8s, predict_pivot(vec3(0, 0, speed), vec3(0, 0, -5)), abs(speed) * dt)";
    let mut play = matched("RunPivot", "speed: float", pose);
    let times: Vec<f32> = (0..=45u8)
        .map(|frame| play.set("speed", 3.0 - 5.0 * f32::from(frame) * STEP).step(STEP).get("time"))
        .collect();
    assert!(times.is_sorted() && times[0] > 0.1 && times[45] > 0.9, "{times:?}");
    assert!((times[36] - 0.8).abs() < 0.04, "{}", times[36]);
}

#[test]
fn a_prediction_is_what_braking_in_tiny_steps_gives() {
    let mut play = Play::body("v: vec3, k: float, a: float", "output far = predict_stop(v, k, a)");
    for (friction, braking) in [(0.0, 4.0), (0.001, 4.0), (0.05, 4.0), (8.0, 20.0), (3.0, 0.0f32)] {
        let (mut speed, mut far) = (5f64, 0.0);
        while speed > 1e-6 {
            far += speed * 1e-5;
            speed -= (f64::from(braking) + f64::from(friction) * speed) * 1e-5;
        }
        play.set("v", [3f32, 9.0, 4.0]).set::<f32>("k", friction).set("a", braking).update(0.0);
        assert!((f64::from(play.get::<f32>("far")) - far).abs() < 2e-4, "{friction} {braking}");
    }
    assert_eq!(play.set("k", 0f32).update(0.0).get::<f32>("far"), 0.0);
}

fn tracked() -> Play {
    let inputs = "v: vec3, a: vec3, on_ground = true";
    Play::script(&format!(
        "enum Side {{ Left, Right }}
        graph g({inputs}) on dummy {{
            output m = track_motion(v, a, view: vec3(0, 1, 1), on_ground: on_ground)
            output leftwards = m.direction == Left
            rest_pose()
        }}"
    ))
}

#[test]
fn directions_are_the_characters_own_and_do_not_flicker() {
    let mut play = tracked();
    play.each(|_, instance| instance.set_root(turned(at(5.0, 0.0, 0.0), yaw(90.0))));
    let ways = [
        (0.0, "Forward"),
        (50.0, "Forward"),
        (60.0, "Left"),
        (40.0, "Left"),
        (30.0, "Forward"),
        (-100.0, "Right"),
        (179.0, "Backward"),
    ];
    for (angle, name) in ways {
        let velocity = yaw(90.0 + angle) * Vec3::Z * 2.0;
        play.set("v", velocity.to_array()).set("a", (-velocity).to_array()).update(0.5);
        assert_eq!(
            play.get::<Variant>("m.direction"),
            play.graph().variant("Direction", name).unwrap(),
            "{angle}"
        );
        assert_eq!(play.get::<bool>("leftwards"), name == "Left");
        let read =
            ["m.displacement", "m.travel_yaw", "m.view_yaw"].map(|part| play.get::<f32>(part));
        assert_near(read, [1.0, f32::to_radians(angle), -90f32.to_radians()], 1e-4);
    }
    play.set("v", [0f32; 3]).update(0.5);
    assert!(!play.get::<bool>("m.moving"));
    assert_eq!(
        play.get::<Variant>("m.direction"),
        play.graph().variant("Direction", "Backward").unwrap()
    );
}

#[test]
fn reversals_and_the_apex_are_found() {
    let mut play = tracked();
    play.set("v", [0f32, 0.0, 3.0]);
    for (push, expected) in [
        ([0f32, 0.0, 9.0], [false, false]),
        ([0.0, 0.0, -9.0], [true, false]),
        ([9.0, 0.0, -1.0], [true, true]),
    ] {
        play.set("a", push).update(STEP);
        assert_eq!(["m.reversing", "m.perpendicular"].map(|part| play.get::<bool>(part)), expected);
    }
    play.set("on_ground", false);
    for step in 1..=10u8 {
        let time = f32::from(step) * 0.1;
        play.set("v", [0.0, 9.81 * (0.45 - time), 0.0]).update(0.1);
        let (to, since) = (play.get::<f32>("m.time_to_apex"), play.get::<f32>("m.time_since_apex"));
        assert!((since - to - (time - 0.45)).abs() < 1e-5 && to * since == 0.0, "{to} {since}");
    }
}
