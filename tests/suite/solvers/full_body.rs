//! Full-body IK.

use glam::vec3;

use super::*;
use crate::stick::assert_near;

fn local(play: &Play, joint: &str, parent: &str) -> Mat4 {
    play.joint(parent).inverse() * play.joint(joint)
}

#[test]
fn a_raised_foot_moves_the_hips_and_the_spine_while_pins_hold() {
    let mut play = mannequin(
        r#"graph g(to: vec3, on = 0.0) on body {
            sample("Idle", 0s) |> full_body_ik(hips, [LeftLeg: transform(to)], pins: [RightLeg, "head"], weight: on)
        }"#,
    );
    let read = |play: &Play| {
        (
            ["pelvis", "foot_r", "head", "foot_l"].map(|it| play.joint(it)),
            local(play, "spine_02", "spine_01"),
        )
    };
    let ([hips, foot, head, raised], spine) = read(play.step(0.0));
    let target = raised.w_axis.truncate() + vec3(0.0, 0.4, 0.2);
    let (after, bent) = read(play.set("to", target.to_array()).set("on", 1f32).step(0.0));
    assert_near(after[3].w_axis.truncate(), target, 1e-3);
    assert!(after[1].abs_diff_eq(foot, 1e-3) && after[2].abs_diff_eq(head, 1e-3));
    assert!(turn_between(rotation(after[3]), Quat::IDENTITY) < 0.01);
    let [tipped, bent] =
        [(after[0], hips), (bent, spine)].map(|(a, b)| turn_between(rotation(a), rotation(b)));
    assert!((2.0..25.0).contains(&tipped) && (0.5..25.0).contains(&bent), "{tipped} {bent}");
}

/// Targets are taken from another pose of the same body, so all can be met at once.
#[test]
fn it_meets_any_targets_that_a_pose_can() {
    let ends = ["foot_l", "foot_r", "hand_l", "hand_r", "head"];
    let mut source = mannequin(
        r#"rig sway(turns: [vec3; 4]) {
            model[hips].position += turns[0] * 0.4
            let bones = ["spine_01", "spine_03", "thigh_l"]
            for i in 0..3 { local[bones[i]].rotation *= axis_angle(turns[i + 1], length(turns[i + 1])) }
        }
        graph g(time: float, turns: [vec3; 4]) on body { sample("Run", time) |> sway(turns) }"#,
    );
    let mut play = mannequin(
        r#"graph g(to: [vec3; 5]) on body {
            sample("Idle", 0s) |> full_body_ik(hips, [LeftLeg: to[0], RightLeg: to[1], LeftArm: to[2], RightArm: to[3], "head": to[4]])
        }"#,
    );
    let bones = |play: &Play| -> Vec<f32> {
        let at = |joint: usize| Vec3::from_slice(&play.pose().matrices()[joint][3]);
        let joints = play.graph().joints().enumerate().skip(2);
        joints.map(|(joint, (_, parent))| at(joint).distance(at(parent.unwrap()))).collect()
    };
    let (rest, mut rng) = (bones(play.evaluate()), Rng::with_seed(3));
    for _ in 0..40 {
        let turns = [(); 4].map(|()| (direction(&mut rng) * 0.5 * rng.f32()).to_array());
        source.set("time", rng.f32()).set("turns", turns).step(0.0);
        let targets = ends.map(|end| position(&source, end).to_array());
        play.set("to", targets).step(0.0);
        ends.iter()
            .zip(targets)
            .for_each(|(end, target)| assert_near(position(&play, end), target, 1e-3));
        assert!(bones(&play).iter().zip(&rest).all(|(a, b)| (a - b).abs() < 2e-5));
    }
    assert_eq!(play.faults(), [""; 0]);
}

#[test]
fn stiff_bones_hold_still_and_a_knee_bends_as_it_is_told() {
    let mut play = mannequin(
        r#"graph g(hand: vec3) on body {
            rest_pose() |> full_body_ik(
                hips,
                [LeftLeg: vec3(0.1, 0.5, 0), RightArm: hand],
                stiffness: [hips: 100%, "spine_02": 100%],
                bends: ["calf_l": vec3(1, 0, 0)],
            )
        }"#,
    );
    let (hips, spine) = (play.evaluate().joint("pelvis"), local(&play, "spine_02", "spine_01"));
    play.set("hand", [-0.3f32, 1.2, 0.75]).step(0.0);
    assert_near(position(&play, "hand_r"), [-0.3, 1.2, 0.75], 1e-3);
    assert!(play.joint("pelvis").abs_diff_eq(hips, 1e-6));
    assert!(local(&play, "spine_02", "spine_01").abs_diff_eq(spine, 1e-5));
    let knee = position(&play, "calf_l");
    assert!(knee.x > 0.4 && knee.z.abs() < 0.05, "{knee}");

    // Out of reach, it leans towards the target, and does not shake as that moves.
    let hands: Vec<_> = (0..50u8)
        .map(|step| {
            position(play.set("hand", [f32::from(step) * 0.002, 1.2, 3.0]).step(0.0), "hand_r")
        })
        .collect();
    assert!(position(&play, "upperarm_r").y > 1.1);
    assert!(hands[0].z > 0.9 && lengths(&hands).iter().all(|&step| step < 0.01), "{hands:?}");
    assert_eq!(play.faults(), [""; 0]);
}

#[test]
fn a_target_far_out_of_reach_does_not_topple_it() {
    let mut play = mannequin(
        r#"graph g on body { "Idle" |> full_body_ik(hips, [RightArm: vec3(0, 1, 100)], pins: [LeftLeg, RightLeg]) }"#,
    );
    let (hips, hand) = (position(play.step(0.0), "pelvis"), position(&play, "hand_r"));
    assert!(hips.y > 0.8 && hand.z > 1.0, "{hips} {hand}");
}
