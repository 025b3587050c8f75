//! `forecast_foot`, and the `planted` option. In `Walk`, of 32 frames at 1.4 m/s, the left foot is down from frame 0 to 20,
//! and the right from 16 to 4.

use posec_tests::load;

use super::*;
use crate::stick::position;

const PROBE: &str = r#"
    curve Planted
    curve LiftsIn
    curve LandsIn
    curve Speed
    curve Ahead
    curve Soon
    curve Span
    rig probe(leg: Chain) {
        let foot = forecast_foot(leg, within: 0.1s)
        curve(Planted) = foot.planted
        curve(LiftsIn) = foot.lifts_in
        curve(LandsIn) = foot.lands_in
        curve(Speed) = foot.velocity.z
        curve(Ahead) = foot.to_landing.z
        curve(Soon) = foot.soon.z
        curve(Span) = foot.span.z
    }"#;

fn probed(declarations: &str, pose: &str, leg: &str) -> Play {
    mannequin(&format!("{declarations}\ngraph g on body {{ {pose} |> probe({leg}) }}{PROBE}"))
}

fn walking(options: &str, pose: &str) -> Play {
    probed(&format!("clip walk = \"Walk\" {{ in_place, {options} }}"), pose, "LeftLeg")
}

fn after(mut play: Play, frames: f32) -> Play {
    (0..(2.0 * frames) as u32).for_each(|_| _ = play.step(STEP));
    play
}

/// A `#` for each frame in the middle of which the foot is planted.
fn contacts(mut play: Play, frames: usize) -> String {
    let frame = |_| {
        let planted = play.step(STEP).curve("Planted");
        play.step(STEP);
        if planted > 0.5 { '#' } else { '.' }
    };
    (0..frames).map(frame).collect()
}

#[test]
fn contacts_are_found_to_within_two_frames() {
    for (leg, down) in [("LeftLeg", 0..20), ("RightLeg", 16..36)] {
        for pose in ["walk", "play(\"Walk\")"] {
            let found = contacts(probed("clip walk = \"Walk\" { root_motion }", pose, leg), 32);
            let is_down =
                |frame: usize| down.contains(&(frame % 32)) || down.contains(&(frame % 32 + 32));
            for (frame, mark) in found.chars().enumerate() {
                let is_clear = is_down(frame + 30) == is_down(frame + 2);
                assert!(!is_clear || (mark == '#') == is_down(frame), "{leg} in {pose}: {found}");
            }
        }
    }
}

#[test]
fn a_still_pose_stands() {
    for pose in ["rest_pose()", "play(\"Idle\")"] {
        let play = after(probed("", pose, "LeftLeg"), 5.0);
        assert_eq!([play.curve("Planted"), play.curve("LiftsIn")], [1.0; 2], "{pose}");
        assert_close(play.curve("Speed"), 0.0, 0.02);
    }
}

#[test]
fn times_and_speeds_go_with_the_play_rate_and_round_the_loop() {
    let given = "planted \"foot_l\": 2f..20f";
    for rate in [1.0, 2.0] {
        let pose = format!("play(walk, rate: {rate})");
        let down = after(walking(given, &pose), 8.0 / rate);
        assert_close(down.curve("LiftsIn"), 12.0 / 30.0 / rate, 1e-3);
        assert_close(down.curve("Speed"), 1.4 * rate, 0.05 * rate);
        let up = after(walking(given, &pose), 26.0 / rate);
        assert_close(up.curve("LandsIn"), 8.0 / 30.0 / rate, 1e-3);
    }
    let backwards = after(walking(given, "play(walk, rate: -1)"), 4.0);
    assert_close(backwards.curve("LandsIn"), 8.0 / 30.0, 1e-3);
    assert_close(backwards.curve("Speed"), -1.4, 0.05);
}

#[test]
fn a_swinging_foot_goes_where_it_was_forecast_to() {
    let walk = "clip walk = \"Walk\" { root_motion, planted \"foot_l\": 0f..20f }";
    let ball = |play: &Play| play.root().position[2] + position(play, "ball_l").z;
    let play = after(probed(walk, "walk", "LeftLeg"), 24.0);
    let [soon, landing] = ["Soon", "Ahead"].map(|curve| ball(&play) + play.curve(curve));
    let span = play.curve("Span");

    let play = after(play, 3.0);
    assert_close(ball(&play), soon, 0.01);
    let play = after(play, 5.0);
    assert_close(position(&play, "foot_l").z - position(&play, "thigh_l").z, span, 0.01);
    assert_close(ball(&after(play, 6.0)), landing, 0.03);
}

#[test]
fn a_forecast_blends_as_the_legs_do() {
    let clips = "clip down = \"Walk\" { planted \"foot_l\": 0f.. }\nclip up = \"Walk\" { planted \"foot_l\": [] }
        clip nod = \"Walk\" { additive from 0s, planted \"foot_l\": [] }";
    for (pose, planted) in [
        ("blend(down, up, 0.25)", 0.75),
        ("down |> layer(up, mask: \"spine_02\"..)", 1.0),
        ("down |> layer(up, mask: \"pelvis\".., weight: 0.4)", 0.6),
        ("down |> add(nod)", 1.0),
    ] {
        assert_close(after(probed(clips, pose, "LeftLeg"), 3.0).curve("Planted"), planted, 1e-4);
    }
}

#[test]
fn planted_replaces_what_is_found_for_that_foot_alone() {
    for (option, wanted) in [
        ("planted \"foot_l\": [0f..4f, 16f..]", "####............################"),
        ("planted \"ball_l\": 3f..6f", "...###.........................."),
        ("planted \"foot_l\": [8f..12f, ..2f, 10f..14f]", "##......######.................."),
        ("planted \"foot_l\": []", "................................"),
    ] {
        assert_eq!(contacts(walking(option, "walk"), 32), wanted, "{option}");
    }
    let [plain, other] =
        ["once", "once, planted \"foot_r\": []"].map(|it| contacts(walking(it, "walk"), 32));
    assert_eq!(plain, other);
}

#[test]
fn planted_follows_a_mirror_a_cut_and_a_retarget() {
    let clips = "clip walk = dummy.\"Walk\" { in_place, planted \"foot_l\": [2f..6f, 10f..14f] }
        clip other = mirror(walk)
        clip again = mirror(other)
        clip part = walk[4f..12f] { once }
        clip stated = mirror(walk) { planted \"foot_r\": 0f..1f }";
    for (pose, leg, wanted) in [
        ("other", "RightLeg", "..####....####.."),
        ("again", "LeftLeg", "..####....####.."),
        ("part", "LeftLeg", "##....##"),
        ("stated", "RightLeg", "#..............."),
    ] {
        assert_eq!(contacts(probed(clips, pose, leg), wanted.len()), wanted, "{pose}");
    }
    let small = format!(
        "{clips}\nskeleton small from \"std:mannequin/small\" like body\nretarget body -> small
        graph g on small {{ walk |> probe(LeftLeg) }}{PROBE}"
    );
    assert_eq!(contacts(mannequin(&small), 16), "..####....####..");
}

#[test]
fn a_wrong_planted_is_refused() {
    for (option, wanted) in [
        ("planted \"foot_x\": 0f..4f", "foot_x"),
        ("planted \"foot_l\" 0f..4f", "planted \"foot_l\": [0f..20f]"),
        ("planted \"foot_l\": 4f", "a contact"),
        ("planted \"foot_l\": [9f..4f]", "a contact"),
        ("planted \"foot_l\": [0f..90f]", "90f"),
    ] {
        let script = on_mannequin(&format!("clip walk = \"Walk\" {{ {option} }}"));
        let error = load(&script).err().unwrap_or_else(|| panic!("{option} is accepted"));
        assert!(error.diagnostics().len() == 1 && error.to_string().contains(wanted), "{error}");
    }
}
