//! Recipes: mixes, layers, additives, masks and curves.

use glam::Vec3;

use crate::stick::{assert_at, assert_near, play, position, yaw};

const ENDS: &str = "fn x() -> Pose { sample(\"X\", 1s) }\nfn y() -> Pose { sample(\"Y\", 2s) }\n";

#[test]
fn weights_are_shares_of_their_sum() {
    let mut play =
        play(&format!("{ENDS}graph g(a: float, b: float) on stick {{ mix([a: x(), b: y()]) }}"));
    for (a, b, share) in [
        (1.0, 3.0, 0.25),
        (0.001, 0.001, 0.5),
        (-1.0, 2.0, 0.0),
        (0.0, 0.0, 1.0),
        (-1.0, -1.0, 1.0),
        (3e38, 3e38, 0.5),
        (0.0, 1e-20f32, 0.0),
    ] {
        assert_at(play.set("a", a).set("b", b).step(0.0), "base", [share, 1.0 - share, 0.0]);
        assert!((play.joint("base").determinant() - 1.0).abs() < 1e-5);
    }
}

#[test]
fn a_blend_goes_the_short_way_round() {
    let mut play = play("graph g(t: float) on stick { blend(\"Left\", \"Right\", t) }");
    let mut last = 170.0;
    for step in 0..=50 {
        let hand = position(play.set("t", step as f32 / 50.0).step(0.0), "hand");
        let heading = hand.x.atan2(hand.z).to_degrees().rem_euclid(360.0);
        assert!((-0.01..2.1).contains(&(heading - last)), "from {last}° to {heading}°");
        last = heading;
    }
    assert!((last - 260.0).abs() < 0.01);
}

#[test]
fn nested_and_shared_mixes_weigh_as_written() {
    let mut play = play(&format!(
        "{ENDS}graph g on stick {{
            let half = blend(x(), y(), 0.5)
            mix([1: half, 2: blend(half, rest_pose(), 0.5), 1: mix([1: x() for i in 0..20])])
        }}"
    ));
    for _ in 0..2 {
        assert_at(play.step(0.0), "base", [0.5, 0.25, 0.0]);
    }
}

#[test]
fn a_pose_doubled_forty_times_is_cooked_forty_times() {
    let script = "graph g on stick { var p = x()\n for i in 0..40 { p = blend(p, p, 0.5) }\n p }";
    assert_at(play(&format!("{ENDS}{script}")).step(0.0), "base", [1.0, 0.0, 0.0]);
}

#[test]
fn a_long_pipeline_needs_no_stack() {
    let script = "rig nudge() { local[\"base\"].position.y += 1 }
        graph g on stick { var p = rest_pose()\n for i in 0..50000 { p = p |> nudge() }\n p }";
    assert_at(play(script).step(0.0), "base", [0.0, 50000.0, 0.0]);
}

#[test]
fn a_layer_moves_each_joint_by_its_mask_times_the_weight() {
    let mut play = play(
        "skeleton body from stick { mask most = [\"base\"..: 50%, \"upper\"..: 100%, \"base\": 0%] }
        graph g(w = 1.0) on body { sample(\"X\", 1s) |> layer(sample(\"Wag\", 1s), mask: most, weight: w) }",
    );
    assert_at(play.step(0.0), "tail", [1.5, 0.0, -1.0]);
    assert_at(&play, "hand", Vec3::new(1.0, 0.0, 1.0) + yaw(40.0) * Vec3::Z);
    assert_at(play.set("w", 0.5f32).step(0.0), "tail", [1.25, 0.0, -1.0]);
    assert_at(&play, "hand", Vec3::new(1.0, 0.0, 1.0) + yaw(20.0) * Vec3::Z);
    assert_at(play.set("w", -3.0f32).step(0.0), "hand", [1.0, 0.0, 2.0]);
}

#[test]
fn a_mask_can_be_written_in_place_or_chosen_as_the_graph_runs() {
    let mut play = play(
        "graph g(arm = true) on stick {
            let mask: Mask = if arm { \"upper\"..\"lower\" } else { \"tail\".. }
            rest_pose() |> layer(blend(sample(\"Wag\", 1s), sample(\"Wag\", 1s), 0.5), mask)
        }",
    );
    assert_at(play.step(0.0), "tail", [0.0, 0.0, -1.0]);
    assert_at(&play, "hand", Vec3::Z + yaw(40.0) * Vec3::Z);
    assert_at(play.set("arm", false).step(0.0), "tail", [1.0, 0.0, -1.0]);
    assert_at(&play, "hand", [0.0, 0.0, 2.0]);
}

#[test]
fn an_additive_clip_adds_its_difference_from_a_reference() {
    for (option, time, degrees, slide) in [
        ("from 0s", 1.0, 40.0, 1.0),
        ("from 0.5s", 1.0, 20.0, 0.5),
        ("from \"Wag\" at 1s", 0.5, -20.0, -0.5),
        ("from \"Bent\"", 1.0, -50.0, 1.0),
    ] {
        let mut play = play(&format!(
            "clip wag = \"Wag\" {{ additive {option} }}
            graph g(w = 1.0) on stick {{ add(\"Bent\", sample(wag, {time}), weight: w) }}"
        ));
        assert_at(play.step(0.0), "hand", Vec3::Z + yaw(90.0 + degrees) * Vec3::Z);
        assert_at(&play, "tail", [slide, 0.0, -1.0]);
        assert_at(
            play.set("w", 0.5f32).step(0.0),
            "hand",
            Vec3::Z + yaw(90.0 + degrees / 2.0) * Vec3::Z,
        );
    }
}

#[test]
fn a_full_clip_chosen_where_an_additive_one_belongs_is_a_fault() {
    let mut play = play(
        "clip wag = \"Wag\" { additive }
        graph g(wrong = false) on stick { add(rest_pose(), sample(if wrong { \"Wag\" } else { wag }, 1s)) }",
    );
    assert_at(play.step(0.0), "tail", [1.0, 0.0, -1.0]);
    assert_at(play.set("wrong", true).step(0.0), "tail", [0.0, 0.0, -1.0]);
    assert!(
        matches!(&play.faults()[..], [fault] if fault.starts_with("test.pose:2:43: `add` needs an additive pose"))
    );
}

#[test]
fn animated_scale_shears_what_hangs_below() {
    let mut play =
        play("graph g on stick { sample(\"Grow\", 0.5s) |> layer(\"Bent\", \"lower\"..) }");
    assert_at(play.step(0.0), "hand", [1.5, 0.0, 1.0]);
    assert_near(play.joint("hand").x_axis.truncate(), [0.0, 0.0, -1.0], 1e-3);
}

#[test]
fn curves_blend_as_their_poses_do() {
    let mut play = play(
        "curve Grip = 1
        curve Blink
        clip x = \"X\" { curve Grip = [0s: 0, 0.5s: 0, 1s: 0.5] }
        clip wag = \"Wag\" { additive\n curve Blink = 0.5 }
        graph g(t: float, top: float) on stick {
            blend(sample(x, 0.75s), \"Y\", t) |> layer(rest_pose(), weight: top) |> add(wag, weight: 0.5)
        }",
    );
    for (t, top, grip) in
        [(0.0f32, 0.0f32, 0.25), (1.0, 0.0, 1.0), (0.5, 0.0, 0.625), (0.0, 0.5, 0.625)]
    {
        play.set("t", t).set("top", top).step(0.0);
        assert_eq!((play.curve("Grip"), play.curve("Blink")), (grip, 0.25));
    }
}

#[test]
fn the_order_of_a_blends_samples_changes_nothing_however_far_apart_they_turn() {
    let turns = [0.0f32, 130.0, -110.0].map(|degrees| {
        [(0.0, crate::stick::turned(posec::Transform::IDENTITY, crate::stick::yaw(degrees)))]
    });
    let tracks = turns.each_ref().map(|keys| [(0, &keys[..])]);
    let clips: Vec<_> = ["A", "B", "C"]
        .into_iter()
        .zip(&tracks)
        .map(|(name, tracks)| (name, &tracks[..]))
        .collect();
    let file = posec_tests::gltf(&[("root", None, posec::Transform::IDENTITY)], &clips);
    for (call, mut entries) in [
        ("mix(", ["0.3: \"A\"", "0.36: \"B\"", "0.34: \"C\""]),
        (
            "blend2d(vec2(0.36, 0.34), ",
            ["vec2(0): \"A\"", "vec2(1, 0): \"B\"", "vec2(0, 1): \"C\""],
        ),
    ] {
        let poses = (0..6).map(|order| {
            entries.swap(1, 2 * (order % 2));
            let script =
                format!("asset a = \"a.gltf\"\ngraph g on a {{ {call}[{}]) }}", entries.join(", "));
            posec_tests::Play::with(posec::Engine::new(), &script, &[("a.gltf", &file)])
                .step(0.1)
                .joint("root")
        });
        let poses: Vec<_> = poses.collect();
        assert!(poses.iter().all(|pose| *pose == poses[0]), "{call} {poses:?}");
    }
}
