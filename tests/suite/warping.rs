//! Motion warping.

use glam::{Quat, Vec3, vec3};
use posec::{Engine, Transform};
use posec_tests::{Play, data};

use crate::stick::{assert_near, at, play, turned, yaw};

/// `X` goes a metre along X in a second.
fn lunge(window: &str, options: &str) -> Play {
    play(&format!(
        r#"window Warp
        clip lunge = "X" {{ once, root_motion, during {window}: Warp }}
        graph g(target: transform) on stick {{ lunge |> warp_motion(Warp, target, {options}) }}"#
    ))
}

fn run(play: &mut Play, seconds: f32, rate: f32) -> Transform {
    (0..(seconds * rate).ceil() as u32).for_each(|_| _ = play.update(1.0 / rate));
    assert_eq!(play.faults(), [""; 0]);
    play.root()
}

/// In metres and degrees.
fn miss(root: Transform, position: Vec3, degrees: f32) -> (f32, f32) {
    let turn = Quat::from_array(root.rotation).inverse() * yaw(degrees);
    (position.distance(root.position.into()), (2.0 * turn.xyz().length().asin()).to_degrees())
}

#[track_caller]
fn assert_on(root: Transform, position: Vec3, degrees: f32) {
    let (far, turned) = miss(root, position, degrees);
    assert!(far < 1e-3 && turned < 0.1, "{root:?} misses by {far} m and {turned}°");
}

#[test]
fn a_target_takes_both_offsets_and_may_leave_rotation_alone() {
    let target = turned(at(100.0, 0.0, 0.0), yaw(90.0));
    let offsets = "offset: vec3(10, 0, 0), turn: euler(yaw: 90deg)";
    assert_on(
        run(lunge("0s..1s", offsets).set("target", target), 1.2, 60.0),
        vec3(110.0, 0.0, 0.0),
        180.0,
    );
    assert_on(
        run(lunge("0s..1s", "rotate: false").set("target", target), 1.2, 60.0),
        vec3(100.0, 0.0, 0.0),
        0.0,
    );
    assert_on(
        run(lunge("0s..1s", "rotate: false, limit: 2m").set("target", target), 1.2, 60.0),
        vec3(3.0, 0.0, 0.0),
        0.0,
    );
}

#[test]
fn the_clip_goes_on_from_the_target_at_any_rate() {
    for rate in [7.0, 30.0, 60.0, 144.0, 1000.0] {
        let mut play = lunge("0.21s..0.7s", "");
        play.set("target", turned(at(2.0, 0.5, 3.0), yaw(-90.0)));
        assert_on(run(&mut play, 1.1, rate), vec3(2.0, 0.5, 3.3), -90.0);
    }
}

#[test]
fn it_follows_a_moving_target_smoothly() {
    let mut play = lunge("0s..1s", "");
    let mut last = Vec3::ZERO;
    for frame in 1..=60u8 {
        let root = play
            .set("target", at(1.0, 0.0, f32::from(frame.min(45)) / 45.0))
            .update(1.0 / 60.0)
            .root();
        assert!(std::mem::replace(&mut last, root.position.into()).distance(last) < 0.05);
    }
    assert_near(last, [1.0, 0.0, 1.0], 1e-3);
}

#[test]
fn a_clip_that_goes_nowhere_is_spread_over_time_and_an_interruption_does_not_snap() {
    let mut play = play(
        r#"window Warp
        clip still = "Wag" { once, during 0s..1s: Warp }
        graph g(on = true) on stick {
            (if on { play(still) } else { rest_pose() }) |> warp_motion(Warp, transform(vec3(0, 0, 4)))
        }"#,
    );
    assert_on(run(&mut play, 0.5, 64.0), vec3(0.0, 0.0, 2.0), 0.0);
    assert_on(run(play.set("on", false), 0.5, 64.0), vec3(0.0, 0.0, 2.0), 0.0);
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_real_sword_attack_ends_on_its_target() {
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        r#"asset hero = "{}"
        window Warp
        slot Action
        montage attack in Action {{ section swing = "Sword_Attack_RM" {{ root_motion, during 0.1s..: Warp }} }}
        clip swing = "Sword_Attack_RM" {{ once, root_motion, during 0.1s..: Warp }}
        graph g(in_slot: bool) on hero {{
            if entered {{ attack.start() }}
            let pose = if in_slot {{ "Sword_Idle" |> slot(Action) }} else {{ swing }}
            pose |> warp_motion(Warp, transform(vec3(1.5, 0, 2.5), euler(yaw: 70deg)))
        }}"#,
        data("characters/quaternius_ual/AnimationLibrary_Godot_Standard.gltf").display()
    );
    let path = folder.path().join("attack.pose");
    std::fs::write(&path, script).unwrap();
    for (rate, in_slot) in
        [30.0, 60.0, 144.0].into_iter().flat_map(|rate| [(rate, false), (rate, true)])
    {
        let mut play =
            Play::of(|interpret| Engine::new().interpret(interpret).load(&path).unwrap());
        let root = run(play.set("in_slot", in_slot), 2.0, rate);
        println!("At {rate} Hz it misses by {:?}", miss(root, vec3(1.5, 0.0, 2.5), 70.0));
        assert_on(root, vec3(1.5, 0.0, 2.5), 70.0);
    }
}
