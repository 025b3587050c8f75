//! Clips on another hierarchy.

use posec_assets::mannequin::mannequin;
use posec_tests::{Node, gltf};

use super::*;

/// A biped with names and lengths of its own and two bones in its spine, whose arms hang down. Each bone is rolled at random.
fn stranger(seed: u64, scale: f32) -> String {
    let mut joints = vec![
        ("Armature".to_owned(), None, Vec3::ZERO),
        ("Hips".into(), Some(0), Vec3::new(0.0, 0.7, 0.0)),
    ];
    let mut chain = |mut parent: usize, links: &[(&str, [f32; 3])], side: &str| {
        for (name, [x, y, z]) in links {
            joints.push((
                format!("{side}{name}"),
                Some(parent),
                Vec3::new(if side == "Right" { -x } else { *x }, *y, *z),
            ));
            parent = joints.len() - 1;
        }
    };
    chain(
        1,
        &[("Belly", [0.0, 0.8, 0.0]), ("Chest", [0.0, 1.1, 0.0]), ("Head", [0.0, 1.4, 0.0])],
        "",
    );
    for side in ["Left", "Right"] {
        chain(
            3,
            &[("Arm", [0.2, 1.3, 0.0]), ("ForeArm", [0.2, 1.1, 0.0]), ("Hand", [0.2, 0.8, 0.0])],
            side,
        );
        let leg = [
            ("UpLeg", [0.1, 0.68, 0.0]),
            ("Leg", [0.1, 0.33, 0.01]),
            ("Foot", [0.1, 0.06, 0.0]),
            ("Toe", [0.1, 0.02, 0.16]),
        ];
        chain(1, &leg, side);
    }
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut roll = || Quat::from_scaled_axis(Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 4.0);
    let models: Vec<_> = joints
        .iter()
        .map(|it| Mat4::from_scale_rotation_translation(Vec3::splat(scale), roll(), it.2))
        .collect();
    let node =
        |((name, parent, _), model): (&(String, Option<usize>, _), &Mat4)| -> (String, _, _) {
            let local = parent.map_or(*model, |parent: usize| models[parent].inverse() * *model);
            let (scale, rotation, position) = local.to_scale_rotation_translation();
            (
                name.clone(),
                *parent,
                Transform {
                    position: position.into(),
                    rotation: rotation.into(),
                    scale: scale.into(),
                },
            )
        };
    let nodes: Vec<_> = joints.iter().zip(&models).map(node).collect();
    gltf(
        &nodes
            .iter()
            .map(|(name, parent, rest)| -> Node { (name, *parent, *rest) })
            .collect::<Vec<_>>(),
        &[],
    )
}

fn script(options: &str, clip: &str) -> String {
    format!(
        r#"asset dummy = "std:mannequin"
        asset stranger = "stranger.gltf"
        retarget dummy -> stranger {{ {options} }}
        clip c = {clip}
        clip flinch = dummy."Flinch" {{ additive from 0s }}
        graph source on dummy {{ c }}
        graph target = source on stranger
        graph hurt on stranger {{ c |> add(flinch) }}"#
    )
}

fn pair(options: &str, clip: &str, stranger: &str) -> [Actor; 2] {
    let program = load_with(Engine::new(), &script(options, clip), &[("stranger.gltf", stranger)]);
    let program = program.unwrap_or_else(|error| panic!("{error}"));
    ["source", "target"].map(|graph| Actor::new(&program, graph))
}

#[test]
fn a_t_pose_on_a_target_that_rests_with_its_arms_down_is_a_t_pose() {
    let skeleton = mannequin().skeleton;
    let nodes: Vec<Node> = skeleton
        .joints
        .iter()
        .map(|it| (&*it.name, it.parent.map(|it| it.index()), it.rest))
        .collect();
    let source = gltf(&nodes, &[("T", &[(0, &[(0.0, Transform::IDENTITY)][..])])]);
    let script = r#"asset a = "a.gltf"
        asset b = "b.gltf"
        retarget a -> b
        graph g on b { "T" }"#;
    let mut play =
        Play::with(Engine::new(), script, &[("a.gltf", &source), ("b.gltf", &stranger(1, 1.0))]);
    play.step(0.1);
    for (name, wanted) in
        [("LeftHand", [0.7, 1.3, 0.0]), ("RightHand", [-0.7, 1.3, 0.0]), ("Head", [0.0, 1.4, 0.0])]
    {
        assert!(
            play.joint(name).w_axis.truncate().distance(wanted.into()) < 0.01,
            "{name} {}",
            play.joint(name).w_axis
        );
    }
}

#[test]
fn retargeting_to_the_same_skeleton_changes_nothing() {
    // Giving a packing option makes it a second asset.
    for options in ["", "no_ik", r#"rest twin."Idle" at 0s, rest dummy."Idle" at 0s"#] {
        let program = loaded(&format!(
            r#"asset dummy = "std:mannequin"
            asset twin = "std:mannequin" {{ compress fast }}
            retarget dummy -> twin {{ {options} }}
            clip c = dummy."RunPivot" {{ root_motion }}
            graph source on dummy {{ c }}
            graph target = source on twin"#
        ));
        let [mut source, mut target] =
            ["source", "target"].map(|graph| Actor::new(&program, graph));
        for _ in 0..40 {
            let gap = source.step(1.0 / 30.0).gap(target.step(1.0 / 30.0));
            assert!(
                gap < 1e-3 && source.in_world("root").distance(target.in_world("root")) < 1e-5,
                "{options}: {gap}"
            );
        }
    }
}

#[test]
fn limbs_point_as_the_sources_do_however_bones_are_rolled_and_scaled() {
    let limbs = [
        (["upperarm_l", "lowerarm_l", "hand_l"], ["LeftArm", "LeftForeArm", "LeftHand"]),
        (["thigh_r", "calf_r", "foot_r"], ["RightUpLeg", "RightLeg", "RightFoot"]),
    ];
    let [_, mut first] = pair("no_ik", r#""Run""#, &stranger(0, 1.0));
    let [mut source, mut target] = pair("no_ik", r#""Run""#, &stranger(7, 0.01));
    for _ in 0..22 {
        let _ = [&mut source, &mut target, &mut first].map(|actor| actor.step(1.0 / 30.0));
        assert!(first.gap(&target) < 1e-3);
        for (theirs, own) in
            limbs.iter().flat_map(|(theirs, own)| theirs.windows(2).zip(own.windows(2)))
        {
            let [wanted, found] = [
                source.at(theirs[1]) - source.at(theirs[0]),
                target.at(own[1]) - target.at(own[0]),
            ];
            assert!(wanted.angle_between(found) < 0.003, "{own:?}");
        }
    }
}

#[test]
fn travel_is_scaled_by_the_legs_and_a_planted_foot_stays_put() {
    let slide = |options: &str| {
        let [_, mut target] = pair(options, r#"dummy."Walk" { root_motion }"#, &stranger(2, 1.0));
        // The ball of the left foot is down from frame 4 to 18.
        let planted = target.step(4.0 / 30.0).in_world("LeftToe");
        let slide = (0..14)
            .map(|_| target.step(1.0 / 30.0).in_world("LeftToe").distance(planted))
            .fold(0.0, f32::max);
        assert!((target.instance.root().position[2] / 0.6 - 1.4 * 0.62 / 0.86).abs() < 0.01);
        (slide, planted.y)
    };
    let ((with, height), (without, _)) = (slide(""), slide("no_ik"));
    assert!(
        with < 0.003 && without > 0.015 && (height - 0.02).abs() < 0.002,
        "{with} {without} {height}"
    );
}

#[test]
fn at_run_time_is_as_at_load_and_allocates_nothing_and_both_can_be_baked() {
    let stranger = stranger(3, 1.0);
    let options = |when| format!(r#"rest "Idle" at 1s, at {when}"#);
    let programs = ["load", "run_time"].map(|when| {
        with_baked(&script(&options(when), r#""Run""#), &[("stranger.gltf", &stranger)])
    });
    let mut actors =
        programs.each_ref().map(|both| both.each_ref().map(|program| Actor::new(program, "hurt")));
    for _ in 0..20 {
        let [early, late] = actors.each_mut().map(|[source, baked]| {
            assert_eq!(
                source.step(1.0 / 30.0).pose.matrices(),
                baked.step(1.0 / 30.0).pose.matrices()
            );
            source
        });
        assert!(early.gap(late) < 2e-3);
    }
    let late = programs[1][0].clone();
    let first_frame = move || {
        let mut actor = Actor::new(&late, "target");
        allocation_counter::measure(|| _ = actor.step(STEP)).count_total
    };
    assert_eq!(std::thread::spawn(first_frame).join().unwrap(), 0);
}

#[test]
fn declared_chains_carry_what_is_not_recognised() {
    let worm = |names: &[&str], link: f32, bend: f32| {
        let rest = Transform { position: [0.0, link, 0.0], ..Transform::IDENTITY };
        let nodes: Vec<Node> =
            names.iter().enumerate().map(|(at, name)| (*name, at.checked_sub(1), rest)).collect();
        let keys = [(0.0, Transform { rotation: Quat::from_rotation_z(bend).into(), ..rest })];
        let clips = [("Bend", &[(2, &keys[..])][..])];
        gltf(&nodes, &clips[..usize::from(bend != 0.0)])
    };
    let script = r#"skeleton short from "a.gltf" { chain Root = "a0", chain Body = "a1".."a2" }
        skeleton long from "b.gltf" { chain Root = "b0", chain Body = "b1".."b5" }
        retarget short -> long
        graph g on long { "Bend" }"#;
    let (short, long) = (
        worm(&["a0", "a1", "a2"], 1.0, 0.8),
        worm(&["b0", "b1", "b2", "b3", "b4", "b5"], 0.3, 0.0),
    );
    let mut play = Play::with(Engine::new(), script, &[("a.gltf", &short), ("b.gltf", &long)]);
    for (name, bend) in [("b1", 0.0), ("b2", 0.2), ("b3", 0.4), ("b5", 0.8)] {
        let rotation = play.step(0.1).joint(name).to_scale_rotation_translation().1;
        assert!(rotation.angle_between(Quat::from_rotation_z(bend)) < 0.01, "{name}");
    }
}
