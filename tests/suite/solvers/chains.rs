//! IK on limbs and on longer chains.

use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use posec::Transform;

use super::*;
use crate::stick::{assert_near, at, turned};

/// Bones of 5 to 50 cm. One chain in four is dead straight, which stalls the textbook methods.
fn random_joints(rng: &mut Rng, count: usize) -> Vec<Transform> {
    let straight = rng.u8(..4) == 0;
    let joint = |_| {
        let way = if straight { Vec3::Y } else { direction(rng) };
        let turn = Quat::from_scaled_axis(direction(rng) * rng.f32() * f32::from(!straight));
        let [x, y, z] = (way * (0.05 + 0.45 * rng.f32())).into();
        turned(at(x, y, z), turn)
    };
    (0..count).map(joint).collect()
}

fn reaches_any_target(solver: &str, joints: std::ops::RangeInclusive<usize>, tolerance: f32) {
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let count = rng.usize(joints.clone());
        let script = format!(
            "graph g(to: vec3, pole: vec3) on rope {{ rest_pose() |> {} }}",
            solver.replace("CHAIN", &format!("\"j0\"..\"j{}\"", count - 1))
        );
        let joints = random_joints(&mut rng, count);
        let [mut play, mut scaled] = [1.0, 0.01].map(|scale| rope(&joints, scale, &script));
        let rest = points(play.evaluate(), count);
        let bones = lengths(&rest);
        let far: f32 = bones.iter().sum();
        let near = (2.0 * bones.iter().copied().fold(0.0, f32::max) - far).max(0.0);
        for trial in 0..60 {
            // Some lie on the chain's own line, some at the very limits, and some out of reach.
            let way = if trial % 10 == 1 {
                (rest[count - 1] - rest[0]).normalize()
            } else {
                direction(&mut rng)
            };
            let reach = match trial % 6 {
                0 => [near, far, 0.0][trial / 6 % 3],
                _ => rng.f32() * 1.2 * far,
            };
            let (target, pole) = (rest[0] + way * reach, direction(&mut rng));
            let step = |play: &mut Play| {
                points(
                    play.set("to", target.to_array()).set("pole", pole.to_array()).step(0.0),
                    count,
                )
            };
            let [found, other] = [&mut play, &mut scaled].map(step);
            assert_lengths(&found, &bones);
            assert_eq!(found[0], rest[0]);
            let miss = found[count - 1].distance(target) - (reach - reach.clamp(near, far)).abs();
            assert!(miss < tolerance, "seed {seed}, trial {trial}: it misses by {miss}");
            if trial % 6 > 3 && trial % 10 != 1 && reach > near + 0.05 && seed % 2 == 0 {
                found
                    .iter()
                    .zip(other)
                    .for_each(|(&plain, scaled)| assert_near(scaled, plain, 3e-3));
            }
        }
        assert_eq!(play.faults(), [""; 0]);
    }
}

#[test]
fn two_bones_meet_any_target_in_reach() {
    reaches_any_target("two_bone_ik(CHAIN, to)", 3..=3, 1e-4);
    reaches_any_target("two_bone_ik(CHAIN, to, pole)", 3..=3, 1e-4);
}

#[test]
fn three_bones_meet_any_target_in_reach() {
    reaches_any_target("three_bone_ik(CHAIN, to)", 4..=4, 1e-3);
    reaches_any_target("three_bone_ik(CHAIN, to, pole)", 4..=4, 1e-3);
}

#[test]
fn fabrik_meets_any_target_in_reach() {
    reaches_any_target("fabrik(CHAIN, to)", 2..=10, 1e-3);
}

#[test]
fn ccd_meets_any_target_in_reach() {
    reaches_any_target("ccd(CHAIN, to)", 2..=10, 1e-3);
}

#[test]
fn a_spline_meets_any_target_in_reach() {
    reaches_any_target("spline_ik(CHAIN, to)", 2..=8, 1e-3);
}

#[test]
fn bones_of_no_length_do_no_harm() {
    let joints = [at(0.0, 0.0, 0.0), at(0.0, 0.3, 0.0), at(0.0, 0.0, 0.0), at(0.0, 0.3, 0.1)];
    for solver in ["fabrik", "ccd", "spline_ik"] {
        let script = format!(
            "graph g on rope {{ rest_pose() |> {solver}(\"j0\"..\"j3\", vec3(0.2, 0.3, 0)) }}"
        );
        let mut play = rope(&joints, 1.0, &script);
        assert_near(position(play.step(0.0), "j3"), [0.2, 0.3, 0.0], 1e-3);
        assert_eq!(play.faults(), [""; 0]);
    }
}

#[test]
fn soft_reach_and_stretch_follow_their_formulas() {
    let script = r#"graph g(far: float, soft: float, stretch: float) on rope {
        rest_pose() |> two_bone_ik("j0".."j2", transform(vec3(far, 0, 0), euler(roll: 30deg)), soft: soft, stretch: stretch)
    }"#;
    let mut play = rope(&straight(3, 1.0), 1.0, script);
    let eased = 2.0 - 0.2 * (-1f32).exp();
    for (far, soft, stretch, reach, bone) in [
        (1.7, 0.2, 0.5, 1.7, 1.0),
        (2.0, 0.2, 0.0, eased, 1.0),
        (2.0, 0.2, 0.5, 2.0, 2.0 / eased),
        (2.5, 0.0, 0.5, 2.5, 1.25),
        (4.0, 0.0, 0.5, 3.0, 1.5f32),
    ] {
        play.set::<f32>("far", far)
            .set::<f32>("soft", soft)
            .set::<f32>("stretch", stretch)
            .step(0.0);
        assert_near(position(&play, "j2"), [reach, 0.0, 0.0], 1e-4);
        assert_lengths(&points(&play, 3), &[bone; 2]);
        assert!(
            turn_between(rotation(play.joint("j2")), Quat::from_rotation_z(30f32.to_radians()))
                < 0.01
        );
    }
}

#[test]
fn a_dog_leg_keeps_its_zigzag_and_points_its_knee() {
    let joints = [at(0.0, 1.0, 0.0), at(0.0, -0.3, 0.2), at(0.0, -0.3, -0.35), at(0.0, -0.35, 0.1)];
    let script = r#"graph g(to: vec3, pole: vec3) on rope { rest_pose() |> three_bone_ik("j0".."j3", to, pole) }"#;
    let mut play = rope(&joints, 1.0, script);
    for (height, side) in [(-0.05, Vec3::Z), (0.2, Vec3::Z), (0.6, Vec3::X)] {
        play.set("to", [0.0f32, height, 0.0]).set("pole", (side * 5.0).to_array()).step(0.0);
        let [_, knee, hock, _] = points(&play, 4)[..] else { unreachable!() };
        assert!(knee.dot(side) > 0.03 && hock.dot(side) < -0.03, "{knee} {hock}");
        assert!(knee.dot(side.cross(Vec3::Y)).abs() < 1e-4);
    }
}

#[test]
fn a_listed_chain_skips_its_twist_bone() {
    let script =
        r#"graph g on rope { rest_pose() |> two_bone_ik(["j0", "j2", "j3"], vec3(0.5, 0.4, 0)) }"#;
    let found = points(rope(&straight(4, 0.3), 1.0, script).step(0.0), 4);
    assert_near(found[3], [0.5, 0.4, 0.0], 1e-4);
    assert_near(found[1], found[2] / 2.0, 1e-5);
}

#[test]
fn ccd_keeps_to_its_limit() {
    let script =
        r#"graph g on rope { rest_pose() |> ccd("j0".."j4", vec3(0.3, -0.5, 0), limit: 20deg) }"#;
    let mut play = rope(&straight(5, 0.25), 1.0, script);
    play.step(0.0);
    for (index, name) in (1u8..).zip(&NAMES[..4]) {
        let expected = Quat::from_rotation_z((-20.0 * f32::from(index)).to_radians());
        assert!(turn_between(rotation(play.joint(name)), expected) < 0.05, "{name}");
    }
}

#[test]
fn a_spline_lays_a_chain_along_its_points_and_rolls_it() {
    // These three points make the parabola y = x (2 - x).
    let script = r#"graph g on rope { rest_pose() |> spline_ik("j0".."j9", [vec3(1, 1, 0), vec3(2, 0, 0)]) }"#;
    let found = points(rope(&straight(10, 0.3), 1.0, script).step(0.0), 10);
    assert_lengths(&found, &[0.3; 9]);
    assert!(found.iter().all(|it| (it.y - it.x * (2.0 - it.x)).abs() < 1e-3), "{found:?}");
    assert!(found[9].x > 1.8);

    let script = r#"graph g on rope { rest_pose() |> spline_ik("j0".."j3", [vec3(0, 0, 0.4)], twist: 90deg) }"#;
    let mut play = rope(&straight(4, 0.3), 1.0, script);
    assert_near(position(play.step(0.0), "j3"), [0.0, 0.0, 0.9], 1e-4);
    for (name, roll) in [("j0", 0f32), ("j1", 30.0), ("j2", 60.0), ("j3", 90.0)] {
        let (sin, cos) = roll.to_radians().sin_cos();
        assert_near(play.joint(name).x_axis.truncate(), [cos, sin, 0.0], 1e-4);
    }
}

#[test]
fn look_at_shares_its_turn_and_stops_at_its_limit() {
    let script =
        r#"graph g(to: vec3) on rope { rest_pose() |> look_at("j0".."j2", to, limit: 90deg) }"#;
    let mut play = rope(&straight(3, 0.2), 1.0, script);
    for (yaw, whole) in [(60f32, 60f32), (150.0, 90.0)] {
        let (sin, cos) = yaw.to_radians().sin_cos();
        play.set("to", [3.0 * sin, 0.4, 3.0 * cos]).step(0.0);
        for (share, name) in [1.0, 2.0, 3.0].into_iter().zip(NAMES) {
            assert!(
                turn_between(rotation(play.joint(name)), crate::stick::yaw(whole * share / 3.0))
                    < 0.02
            );
        }
    }
    let target = vec3(0.5, 1.2, 1.0);
    let way = (target - position(play.set("to", target.to_array()).step(0.0), "j2")).normalize();
    assert_near(play.joint("j2").z_axis.truncate(), way, 1e-4);
}

#[test]
fn an_arch_and_a_look_move_steadily() {
    type Path = fn(f32) -> Vec3;
    let orbit: Path = |t| vec3((6.3 * t).sin(), 0.6, (6.3 * t).cos()) * 0.5;
    let paths: [(&str, Path); 3] = [
        ("spline_ik", |t| vec3(0.0, 0.98 - 0.9 * t, 0.0)),
        ("spline_ik", orbit),
        ("look_at", |t| vec3((6.3 * t).sin(), 1.0, (6.3 * t).cos())),
    ];
    for (rig, path) in paths {
        let script =
            format!("graph g(to: vec3) on rope {{ rest_pose() |> {rig}(\"j0\"..\"j5\", to) }}");
        let mut play = rope(&straight(6, 0.2), 1.0, &script);
        let mut turns = |step: u16| {
            play.set("to", path(f32::from(step) / 400.0).to_array()).step(0.0);
            NAMES[..6].iter().map(|name| rotation(play.joint(name))).collect::<Vec<_>>()
        };
        let turns: Vec<_> = (0..=400).map(&mut turns).collect();
        for pair in turns.windows(2) {
            assert!(pair[0].iter().zip(&pair[1]).all(|(a, b)| turn_between(*a, *b) < 6.0), "{rig}");
        }
    }
}
