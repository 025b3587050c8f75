//! Spring bones.

use glam::{DQuat, DVec3, vec3};
use posec::Transform;
use serde_json::{Value, json};

use super::*;

const SWING: &str = "graph g on hero { rest_pose() |> spring_bones() }";

/// Where the ponytail's tails are, in model space. It lies along -Z at rest.
fn tails(play: &Play, file: &File) -> [Vec3; 3] {
    let tail = |label, length| {
        position(play, file, label) + rotation(play, file, label) * Vec3::NEG_Z * length
    };
    [tail("hair0", 0.1), tail("hair1", 0.1), tail("hair2", 0.07)]
}

/// It sets off after a moment, bobs, swerves and turns.
fn path(time: f32) -> Transform {
    let t = (time - 0.1).max(0.0);
    let position =
        [0.3 * (1.0 - (3.0 * t).cos()), 0.03 * (1.0 - (12.0 * t).cos()), t - 0.5 * (2.0 * t).sin()];
    let rotation = euler(40.0 * (1.0 - (2.5 * t).cos()), 0.0).into();
    Transform { position, rotation, ..Transform::IDENTITY }
}

fn step(play: &mut Play, root: Transform, dt: f32) -> &Play {
    play.each(|_, instance| instance.set_root(root)).step(dt)
}

fn settled(file: &File, script: &str) -> [Vec3; 3] {
    let mut play = play(file, script);
    (0..40).for_each(|_| _ = play.step(0.1));
    assert_eq!(play.faults(), [""; 0]);
    tails(&play, file)
}

/// An avatar whose one collider, on its head, has been edited.
fn with_collider(edit: impl Fn(&mut Value)) -> File {
    let mut file = avatar();
    edit(&mut file.extension("VRMC_springBone")["colliders"][0]);
    file
}

/// The specification's algorithm for the test files' ponytail, in the world and at 60 Hz. Gives its tails in model space.
fn reference(frames: u16) -> Vec<[Vec3; 3]> {
    let (lengths, top) = ([0.1, 0.1, 0.07], DVec3::new(0.0, 1.65, -0.1));
    let mut now = [0.1, 0.2, 0.27].map(|length| top - DVec3::Z * length);
    let mut before = now;
    let frame = |frame: u16| {
        let root = path(f32::from(frame) / 60.0);
        let (place, facing) =
            (Vec3::from(root.position).as_dvec3(), Quat::from_array(root.rotation).as_dquat());
        let ball = place + facing * DVec3::new(0.02, 1.52, -0.15);
        let (mut head, mut turn) = (place + facing * top, facing);
        for (index, length) in lengths.into_iter().enumerate() {
            let axis = turn * DVec3::NEG_Z;
            let pull = axis * 0.5 + DVec3::new(0.36, -0.8, 0.48) * 0.75;
            let free = now[index] + (now[index] - before[index]) * 0.7 + pull / 60.0;
            let mut next = head + (free - head).normalize() * length;
            if next.distance(ball) < 0.1 {
                next = head + (ball + (next - ball).normalize() * 0.1 - head).normalize() * length;
            }
            (before[index], now[index]) = (now[index], next);
            turn = DQuat::from_rotation_arc(axis, (next - head) / length) * turn;
            head = next;
        }
        now.map(|tail| (facing.inverse() * (tail - place)).as_vec3())
    };
    (1..=frames).map(frame).collect()
}

#[test]
fn both_versions_swing_as_the_specification_says_at_any_scale() {
    // In centimetres, under an armature that makes them metres. The head's scale applies to its collider's radius too.
    let mut scaled =
        with_collider(|it| it["shape"]["sphere"] = json!({ "offset": [2, -3, -15], "radius": 8 }));
    for node in scaled.json["nodes"].as_array_mut().unwrap() {
        node["translation"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|x| *x = json!(x.as_f64().unwrap() * 100.0));
    }
    scaled.add("armature", "", [0.0; 3]);
    scaled.node_mut("armature")["children"] = json!([0]);
    scaled.node_mut("armature")["scale"] = json!([0.01, 0.01, 0.01]);

    let wanted = reference(120);
    let touches =
        |tails: &[Vec3; 3]| tails.iter().any(|it| it.distance(vec3(0.02, 1.52, -0.15)) < 0.1001);
    assert!(wanted.iter().any(touches));
    for file in [avatar(), old_avatar(), scaled] {
        let mut play = play(&file, SWING);
        for (frame, wanted) in (1u16..).zip(&wanted) {
            let found = tails(step(&mut play, path(f32::from(frame) / 60.0), 1.0 / 60.0), &file);
            assert!(found[2].distance(wanted[2]) < 5e-4, "frame {frame}: {found:?} {wanted:?}");
        }
    }
}

#[test]
fn a_unit_scales_all_of_it() {
    let (file, wanted) = (old_avatar(), reference(5));
    let mut play = play_with(&file, "{ unit 2m }", SWING);
    (0..5).for_each(|_| _ = play.step(1.0 / 60.0));
    assert!(position(&play, &file, "hair2").distance(2.0 * wanted[4][1]) < 1e-4);
}

#[test]
fn it_is_the_same_at_any_frame_rate_and_moves_smoothly_between_its_steps() {
    let file = avatar();
    let tips = |rate: u16| {
        let (mut play, dt) = (play(&file, SWING), 1.0 / f32::from(rate));
        let tip = |frame| tails(step(&mut play, path(f32::from(frame) * dt), dt), &file)[2];
        (1..=2 * rate).map(tip).collect::<Vec<_>>()
    };
    let wanted = reference(120);
    for rate in [30, 45, 144, 165] {
        let mut worst = 0f32;
        for (frame, tip) in (1u16..).zip(tips(rate)).skip(3) {
            let steps = f32::from(frame) * 60.0 / f32::from(rate) - 1.0;
            let [a, b] = [steps.floor(), steps.ceil()].map(|step| wanted[step as usize][2]);
            worst = worst.max(tip.distance(a.lerp(b, steps.fract())));
        }
        println!("spring_bones at {rate} Hz: tips within {:.1} mm", worst * 1e3);
        assert!(worst < 0.01, "{rate} Hz: {worst}");
    }
}

#[test]
fn a_teleport_or_a_long_step_adds_no_speed() {
    let mut file = avatar();
    let joints = file.extension("VRMC_springBone")["springs"][0]["joints"].as_array_mut().unwrap();
    joints.iter_mut().for_each(|joint| joint["gravityDir"] = json!([0, -1, 0]));
    let far = Transform {
        position: [5000.0, 0.0, 0.0],
        rotation: euler(120.0, 0.0).into(),
        ..Transform::IDENTITY
    };
    for (root, dt) in [(far, 1.0 / 60.0), (Transform::IDENTITY, 10.0), (far, 10.0), (far, 0.0)] {
        let mut play = play(&file, SWING);
        (0..60).for_each(|_| _ = play.step(0.1));
        let rest = tails(&play, &file)[2];
        for dt in [dt].into_iter().chain([1.0 / 60.0; 10]) {
            assert!(tails(step(&mut play, root, dt), &file)[2].distance(rest) < 2e-4);
        }
        assert_eq!(play.faults(), [""; 0]);
    }
}

#[test]
fn speed_is_not_taken_for_a_teleport_at_a_low_frame_rate() {
    let file = avatar();
    let [slow, usual] = [10u8, 60].map(|rate| {
        let mut play = play(&file, SWING);
        for frame in 0..=rate {
            let position = [15.0 * f32::from(frame) / f32::from(rate), 0.0, 0.0];
            step(&mut play, Transform { position, ..Transform::IDENTITY }, 1.0 / f32::from(rate));
        }
        tails(&play, &file)[2]
    });
    let still = tails(play(&file, SWING).step(0.1), &file)[2];
    assert!(slow.distance(usual) < 2e-3 && slow.distance(still) > 0.05, "{slow} {usual} {still}");
}

#[test]
fn the_motion_of_a_centre_does_not_swing_it() {
    let mut file = avatar();
    let hips = file.node("hips");
    file.extension("VRMC_springBone")["springs"][0]["center"] = json!(hips);
    let [mut still, mut moving] = [(); 2].map(|()| play(&file, SWING));
    for frame in 1..60u8 {
        let root = Transform { rotation: [0.0, 0.0, 0.0, 1.0], ..path(f32::from(frame) / 30.0) };
        let [a, b] = [still.step(1.0 / 30.0), step(&mut moving, root, 1.0 / 30.0)];
        assert!(tails(a, &file)[2].distance(tails(b, &file)[2]) < 1e-5);
    }
}

#[test]
fn it_hangs_where_its_forces_balance_and_meets_only_its_own_groups() {
    let mut file = avatar();
    file.extension("VRMC_springBone")["springs"][0]["colliderGroups"] = json!([]);
    let windy = "graph g on hero { rest_pose() |> spring_bones(wind: vec3(-2, 0, 0)) }";
    for (script, wind) in [(SWING, 0.0), (windy, -2.0)] {
        let force = vec3(0.36, -0.8, 0.48) * 0.75 + Vec3::X * wind * 0.3;
        let (mut point, mut way) = (vec3(0.0, 1.65, -0.1), Vec3::NEG_Z);
        for (tail, length) in settled(&file, script).into_iter().zip([0.1, 0.1, 0.07]) {
            way = (way * 0.5 + force).normalize();
            point += way * length;
            assert!(tail.distance(point) < 1e-3, "{tail} {point}");
        }
    }
}

#[test]
fn it_rests_on_a_capsule_on_a_plane_and_inside_a_sphere() {
    let nearest = |shape: Value, gap: fn(Vec3) -> f32| {
        let file = with_collider(|it| match shape.get("capsule") {
            Some(_) => it["shape"] = shape.clone(),
            None => it["extensions"]["VRMC_springBone_extended_collider"]["shape"] = shape.clone(),
        });
        let gaps = settled(&file, SWING).map(|tail| gap(tail - Vec3::Y * 1.55));
        let least = gaps.into_iter().fold(f32::MAX, f32::min);
        // A tail is put back at its length after it is pushed out, which leaves it a little way in.
        assert!((0.012..0.0205).contains(&least), "{shape}: {gaps:?}");
    };
    let rod =
        json!({ "capsule": { "offset": [-1, 0, -0.12], "tail": [1, 0, -0.12], "radius": 0.05 } });
    nearest(rod, |it| (it - vec3(it.x, 0.0, -0.12)).length() - 0.05);
    nearest(json!({ "plane": { "offset": [0, 0.03, 0], "normal": [0, 1, 0] } }), |it| it.y - 0.03);
    let cage = json!({ "sphere": { "offset": [0, 0.3, -0.2], "radius": 0.3, "inside": true } });
    nearest(cage, |it| 0.3 - it.distance(vec3(0.0, 0.3, -0.2)));
}

#[test]
fn a_chain_can_skip_a_node_and_a_vrm_0_s_branches_swing() {
    let mut file = avatar();
    let spring = &mut file.extension("VRMC_springBone")["springs"][0];
    spring["colliderGroups"] = json!([]);
    spring["joints"].as_array_mut().unwrap().remove(1);
    let [first, second, third] = settled(&file, SWING);
    let top = vec3(0.0, 1.65, -0.1);
    let force = vec3(0.36, -0.8, 0.48) * 0.75;
    let way = (Vec3::NEG_Z * 0.5 + force).normalize();
    assert!(first.distance(top + way * 0.1) < 1e-3 && second.distance(top + way * 0.2) < 1e-3);
    assert!(third.distance(second + (way * 0.5 + force).normalize() * 0.07) < 1e-3);

    let mut file = old_avatar();
    file.add("branch", "hair0", [0.1, 0.0, 0.0]);
    let mut play = play(&file, SWING);
    (0..40).for_each(|_| _ = play.step(0.1));
    let [carried, own] = ["hair0", "branch"].map(|label| rotation(&play, &file, label) * Vec3::X);
    assert!(own.distance((carried * 0.5 + force).normalize()) < 1e-2);
}

#[test]
fn a_batch_of_avatars_matches_each_alone() {
    let script = "graph g on hero { rest_pose() |> with_curve(happy, 0.5) |> gaze(vec3(1)) |> spring_bones() }";
    let mut all = vec![play(&avatar(), script).graph().spawn(); 9];
    for frame in 0..10u8 {
        (0u8..).zip(&mut all).for_each(|(at, it)| it.set_root(path(f32::from(frame * at) / 50.0)));
        posec_tests::assert_batch_matches(&mut all, 0.02);
    }
}
