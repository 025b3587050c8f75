//! Virtual bones, and switching among their spaces.

use super::*;
use crate::stick::{assert_at, assert_near, play};

const BODY: &str = r#"
    curve InHand
    curve InBase
    skeleton body from stick {
        bone wrist = "hand"
        virtual in_hand = "tail" in wrist
        virtual in_model = "tail" in origin
    }
    clip held = "Wag" { curve InHand = [0s: 1, 1s: 0], curve InBase = 25% }
    clip wag = "Wag" { additive from 0s }
    rig lift() { local["upper"].position.y += 1 }
"#;

fn on_body(pose: &str) -> Play {
    let mut play = play(&format!("{BODY}\ngraph g on body {{ {pose} }}"));
    play.step(0.0);
    play
}

#[test]
fn it_lies_on_its_bone_in_every_clip_and_follows_its_space() {
    for pose in [
        "rest_pose()",
        "\"Bent\"",
        "sample(\"Wag\", 1s, false)",
        "rest_pose() |> add(sample(wag, 1s, false))",
    ] {
        let play = on_body(pose);
        for name in ["in_hand", "in_model"] {
            assert!(play.joint(name).abs_diff_eq(play.joint("tail"), 2e-3), "{name} in {pose}");
        }
    }
    let play = on_body("\"Bent\" |> lift()");
    assert_at(&play, "in_hand", [0.0, 1.0, -1.0]);
    assert_at(&play, "in_model", [0.0, 0.0, -1.0]);
    assert_eq!(
        play.graph().joints().map(|joint| joint.0).skip(4).collect::<Vec<_>>(),
        ["tail", "in_hand", "in_model"]
    );
}

#[test]
fn it_blends_in_its_own_space_and_is_masked_with_its_parent() {
    // From the hand, the tail is at (0, 0, -3) at rest and at (2, 0, -1) when bent.
    let play = on_body("blend(rest_pose(), \"Bent\", 50%)");
    let seen = play.joint("hand").inverse() * play.joint("in_hand");
    assert_near(seen.w_axis.truncate(), [1.0, 0.0, -2.0], 1e-3);
    assert_at(
        &on_body("rest_pose() |> layer(\"Bent\", mask: \"upper\"..)"),
        "in_hand",
        [0.0, 0.0, -1.0],
    );
}

#[test]
fn a_rig_sees_it_move_and_curves_switch_its_space() {
    let pose = |time| {
        format!(
            "sample(held, {time}s, false) |> lift() |> switch_space(\"tail\", [InHand: in_hand, InBase: in_model])"
        )
    };
    assert_at(&on_body(&pose(0)), "tail", [0.0, 0.8, -1.0]);
    assert_at(&on_body(&pose(1)), "tail", [1.0, 0.0, -1.0]);

    let mut play = play(&format!(
        r#"{BODY}
        rig twice() {{
            let before = model[in_hand].position
            lift()
            local["base"].position = model[in_hand].position - before
        }}
        graph g on body {{ "Bent" |> twice() }}"#
    ));
    assert_at(play.step(0.0), "base", [0.0, 1.0, 0.0]);
}

#[test]
fn a_hand_keeps_its_grip_when_the_other_arm_moves() {
    let mut play = mannequin(
        r#"skeleton armed from dummy { virtual grip = "hand_l" in "hand_r" }
        rig recoil(kick: angle) { model["lowerarm_r"].rotation = euler(pitch: -kick) * model["lowerarm_r"].rotation }
        graph g(kick: angle) on armed {
            sample("Aim", 0s) |> recoil(kick) |> two_bone_ik("upperarm_l".."hand_l", transform(), relative_to: grip)
        }"#,
    );
    let grip = |play: &Play| play.joint("hand_r").inverse() * play.joint("hand_l");
    let (before, hand) = (grip(play.step(0.0)), position(&play, "hand_l"));
    assert!(grip(play.set("kick", 0.5f32).step(0.0)).abs_diff_eq(before, 3e-4));
    assert!(position(&play, "hand_l").distance(hand) > 0.1);
}
