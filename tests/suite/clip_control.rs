//! A clip's rate and direction, a held pose, and warping by a bone.

use glam::Vec3;
use posec::{Engine, Transform};
use posec_tests::{Play, stage};

const STEP: f32 = 1.0 / 60.0;
const BODY: &str = "fps 30\nasset dummy = \"std:mannequin/stunts\"\nskeleton body from dummy\n";

fn play(script: &str) -> Play {
    Play::new(&format!("{BODY}{script}"))
}

fn hand(play: &Play) -> Vec3 {
    play.joint("hand_r").w_axis.truncate()
}

fn hand_after(clip: &str, updates: u32) -> Vec3 {
    let mut play = play(&format!("clip blow = {clip}\ngraph g() on body {{ blow }}"));
    (0..updates).for_each(|_| _ = play.step(STEP));
    hand(&play)
}

#[test]
fn a_clip_plays_at_its_rate_and_in_reverse() {
    // The clip lasts 40 updates.
    let plain = hand_after("\"Cross\"", 14);
    assert!(plain.distance(hand_after("\"Cross\"", 7)) > 0.05);
    assert!(plain.distance(hand_after("\"Cross\" { rate 2 }", 7)) < 0.003);
    assert!(plain.distance(hand_after("\"Cross\" { reverse }", 26)) < 0.003);
}

#[test]
fn a_held_pose_stays_until_it_is_let_go() {
    let [mut held, mut free] = ["\"Cross\" |> hold(frozen)", "\"Cross\""]
        .map(|pose| play(&format!("graph g(frozen = false) on body {{ {pose} }}")));
    let mut run = |frozen, updates| {
        for _ in 0..updates {
            held.set("frozen", frozen).step(STEP);
            free.step(STEP);
        }
        (hand(&held), hand(&free))
    };
    run(false, 5);
    let (first, then) = run(true, 1);
    let (last, now) = run(true, 8);
    assert!(first.distance(then) < 0.001 && last == first && now.distance(then) > 0.05);
    assert!(run(false, 1).0.distance(last) < 0.02);
    let (let_go, now) = run(false, 20);
    assert!(let_go.distance(now) < 0.001);
}

#[test]
fn warping_by_a_bone_brings_that_bone_to_the_target() {
    let mut play = play(
        r#"window Reach
        clip blow = "Finisher" { root_motion, during 2f..20f: Reach by "hand_r" }
        graph g(target: transform) on body { blow |> warp_motion(Reach, target) }"#,
    );
    let target = Transform { position: [0.6, 1.2, 2.0], ..Transform::IDENTITY };
    (0..40).for_each(|_| _ = play.set("target", target).step(STEP));
    let root = play.root();
    let reached = Vec3::from(root.position) + glam::Quat::from_array(root.rotation) * hand(&play);
    assert!(reached.distance(target.position.into()) < 0.005, "{reached}");
}

#[test]
fn the_socket_that_a_window_is_by_lies_in_metres_whatever_the_armature_s_scale() {
    for scale in [0.01, 1.0, 100.0] {
        let mut asset: serde_json::Value = serde_json::from_str(&stage::asset(
            &stage::column(&["root", "arm", "hand"]),
            &["Blow"],
            1.0,
        ))
        .unwrap();
        asset["nodes"][1]["scale"] = [scale; 3].into();
        let script = r#"asset rig = "rig.gltf"
            skeleton body from rig { socket fist = "hand" + transform(vec3(10cm, 0, 0)) }
            window Fist
            window Hand
            clip blow = "Blow" { during 0s..0.5s: Fist by fist, during 0s..0.5s: Hand by "hand" }
            graph g() on body {
                let pose = play(blow)
                output apart = length(pose.reach(Fist) - pose.reach(Hand))
                pose
            }"#;
        let mut play = Play::with(Engine::new(), script, &[("rig.gltf", &asset.to_string())]);
        let apart: f32 = play.step(STEP).get("apart");
        assert!((apart - 0.1).abs() < 1e-3, "{apart} at a scale of {scale}");
    }
}
