//! Constraints, limits and drivers, against answers worked out by hand.

use super::*;
use crate::stick::{assert_at, assert_near, at, play, yaw};

#[test]
fn a_constraint_takes_what_it_names_and_can_keep_its_offset() {
    // In `Bent` the hand is at (1, 0, 1), turned by 90°. The tail rests 3 m behind it.
    for (constraint, place, turn) in [
        ("parent_constraint(\"tail\", \"hand\")", [1.0, 0.0, 1.0], 90.0),
        ("parent_constraint(\"tail\", \"hand\", keep_offset: true)", [-2.0, 0.0, 1.0], 90.0),
        ("parent_constraint(\"tail\", \"hand\", weight: 50%)", [0.5, 0.0, 0.0], 45.0),
        ("point_constraint(\"tail\", \"hand\", axes: vec3(1, 0, 0))", [1.0, 0.0, -1.0], 0.0),
        ("point_constraint(\"tail\", \"hand\", keep_offset: true)", [1.0, 0.0, -2.0], 0.0),
        ("orient_constraint(\"tail\", \"hand\")", [0.0, 0.0, -1.0], 90.0),
    ] {
        let mut play = play(&format!("graph g on stick {{ \"Bent\" |> {constraint} }}"));
        assert_at(play.step(0.0), "tail", place);
        assert!(turn_between(rotation(play.joint("tail")), yaw(turn)) < 0.02, "{constraint}");
    }
}

const POSED: &str = "rig pose(bone: Bone, turn: quat) { local[bone].rotation = turn }\n";

fn arm(script: &str) -> Play {
    let along = at(0.0, 0.0, 0.1);
    rope(&[along; 4], 1.0, &format!("{POSED}{script}"))
}

#[test]
fn twist_is_shared_out_and_its_source_stays() {
    let mut play = arm(r#"graph g on rope {
            rest_pose() |> pose("j3", euler(pitch: 20deg, roll: 90deg)) |> distribute_twist("j3", ["j1": 1 / 3, "j2": 2 / 3])
        }"#);
    play.step(0.0);
    let roll = |degrees: f32| Quat::from_rotation_z(degrees.to_radians());
    let hand = Quat::from_rotation_x(20f32.to_radians()) * roll(90.0);
    for (name, turn) in NAMES.into_iter().zip([roll(0.0), roll(30.0), roll(60.0), hand]) {
        assert!(turn_between(rotation(play.joint(name)), turn) < 0.02, "{name}");
    }
    assert_near(position(&play, "j3"), [0.0, 0.0, 0.4], 1e-5);
}

#[test]
fn limits_clamp_only_what_is_past_them() {
    let turn = |pitch: f32, roll: f32| {
        Quat::from_rotation_x(pitch.to_radians()) * Quat::from_rotation_z(roll.to_radians())
    };
    let mut play = arm(r#"graph g(turn: quat) on rope {
            rest_pose() |> pose("j0", turn) |> limit_joint("j0", cone: 40deg, roll: 25deg)
                |> pose("j2", turn) |> limit_hinge("j2", vec3(1, 0, 0), 0deg, 150deg)
        }"#);
    for (given, ball, hinge) in [
        (turn(30.0, -20.0), turn(30.0, -20.0), 30.0),
        (turn(70.0, 60.0), turn(40.0, 25.0), 70.0),
        (turn(-20.0, 0.0), turn(-20.0, 0.0), 0.0),
        (turn(190.0, 0.0), turn(-40.0, 0.0), 150.0),
    ] {
        play.set("turn", given.to_array()).step(0.0);
        assert!(turn_between(rotation(play.joint("j0")), ball) < 0.02, "{given}");
        assert!(
            turn_between(rotation(play.joint("j2")), ball * turn(hinge, 0.0)) < 0.02,
            "{given}"
        );
    }
}

#[test]
fn a_driver_turns_an_angle_into_curves() {
    let mut play = arm(r#"curve Bulge
        curve Up
        curve Down
        graph g(pitch: angle) on rope {
            rest_pose() |> pose("j1", euler(pitch: pitch))
                |> pose_driver("j1", Bulge, vec3(1, 0, 0), from: 20deg, to: 100deg)
                |> pose_driver("j1", [Up: euler(pitch: -30deg), Down: euler(pitch: 10deg)])
        }"#);
    for (pitch, curves) in [
        (-30f32, [0.0, 1.0, 0.0]),
        (-10.0, [0.0, 0.5, 0.5]),
        (60.0, [0.5, 0.0, 0.0]),
        (185.0, [1.0, 0.0, 0.0]),
    ] {
        play.set("pitch", pitch.to_radians()).step(0.0);
        assert_near(["Bulge", "Up", "Down"].map(|curve| play.curve(curve)), curves, 1e-4);
    }
}

#[test]
fn sharing_out_twist_keeps_a_bend() {
    let mut play = arm(r#"graph g on rope {
            rest_pose() |> pose("j1", euler(yaw: 90deg)) |> pose("j3", euler(roll: 60deg)) |> distribute_twist("j3", ["j1": 50%])
        }"#);
    assert_near(position(play.step(0.0), "j3"), [0.2, 0.0, 0.2], 1e-5);
    let expected = yaw(90.0) * Quat::from_rotation_z(30f32.to_radians());
    assert!(turn_between(rotation(play.joint("j1")), expected) < 0.02);
}
