//! How clips move the character, and what is left in their joints.

use glam::Vec3;
use posec_tests::Play;

use crate::stick::{assert_at, assert_near, at, position};
use crate::walker::{assert_close, assert_moved, play};

const CLIPS: &str = r#"clip ahead = "Ahead" { root_motion }
clip long = "Long" { root_motion }
clip aside = "Aside" { root_motion }
clip turn = "Turn" { root_motion }
clip other_way = mirror(turn)
clip spot = "Ahead" { in_place }
clip far = "Ahead" { root_motion, distance 3m }
clip glide = "Stand" { root_motion, distance 2m }
clip extra = "Long" { root_motion, additive }
clips turns = walker."*Turn" { root_motion, once }
"#;

#[test]
fn root_motion_blends_as_the_pose_does() {
    let ahead = |metres: f32| ([0.0, 0.0, metres * 0.7], 0.0);
    let swing = 11.25f32.to_radians();
    for (pose, (way, degrees)) in [
        ("ahead", ahead(1.0)),
        ("\"Ahead\"", ahead(0.0)),
        ("spot", ahead(0.0)),
        ("far", ahead(3.0)),
        ("glide", ahead(2.0)),
        ("play(ahead, rate: -1)", ahead(-1.0)),
        ("blend(ahead, aside, 0.5)", ahead(1.0)),
        ("blend(ahead, long, 0.25)", ahead(1.25)),
        ("layer(ahead, long, mask: upper)", ahead(1.0)),
        ("layer(ahead, long, mask: half)", ahead(1.5)),
        ("layer(ahead, long, mask: half, weight: 0.5)", ahead(1.25)),
        ("layer(ahead, long)", ahead(2.0)),
        ("add(ahead, extra)", ahead(1.0)),
        ("inertialize(ahead)", ahead(1.0)),
        ("turn", ([1.0, 0.0, 1.0], 90.0)),
        ("other_way", ([-1.0, 0.0, 1.0], -90.0)),
        ("turns.\"Turn\"", ([1.0, 0.0, 1.0], 90.0)),
        ("play(turns[turns.len - 1], rate: 5)", ([1.0, 0.0, 1.0], 90.0)),
        // The turns cancel, so it goes straight, as far as each goes ahead of itself. Its path has four chords, and its
        // heading swings to each side of each.
        ("blend(turn, other_way, 0.5)", ([0.0, 0.0, 8.0 * swing.sin().powi(2) / swing], 0.0)),
        ("with_root_motion(ahead, play(turn).root_motion)", ([1.0, 0.0, 1.0], 90.0)),
        (
            "blend(ahead, with_root_motion(long, transform(position: vec3(2, 4, 0))), 0.5)",
            ([1.0, 2.0, 0.35], 0.0),
        ),
    ] {
        let mut play = play(&format!(
            "{CLIPS}graph g on body {{ let p: Pose = {pose}\noutput motion = p.root_motion\np }}"
        ));
        println!("{pose}");
        assert_moved(play.update(0.7).root_motion(), way, degrees);
        assert_moved(play.get("motion"), way, degrees);
    }
}

#[test]
fn a_graph_without_travelling_clips_can_give_its_own_motion() {
    let mut play = play(
        "graph g on body { with_root_motion(\"Stand\", transform(position: vec3(dt, 0, 0))) }",
    );
    assert_moved(play.update(0.5).update(0.25).root(), [0.75, 0.0, 0.0], 0.0);
}

#[test]
fn a_fade_between_clips_that_face_different_ways_goes_straight() {
    let mut play = play(&format!(
        "{CLIPS}graph g(b = false) on body {{ if b over 0.5s {{ aside }} else {{ ahead }} }}"
    ));
    for step in 1..=10 {
        play.set("b", step > 2).step(0.1);
        assert_moved(play.root(), [0.0, 0.0, step as f32 / 10.0], 0.0);
        assert_at(&play, "nose", [0.0, 1.5, 1.0]);
    }
}

#[test]
fn travel_is_taken_out_of_the_joints() {
    for (clip, z) in
        [("\"Ahead\"", 1.5), ("ahead", 1.0), ("spot", 1.0), ("turn", 1.0), ("other_way", 1.0)]
    {
        let mut play = play(&format!("{CLIPS}graph g on body {{ {clip} }}"));
        assert_at(play.step(0.5), "nose", [0.0, 1.5, z]);
    }
}

#[test]
fn an_additive_in_place_is_measured_from_a_clip_in_place() {
    let mut play = play(
        "clip c = \"Long\" { in_place, additive from \"Ahead\" at 0.5s }\ngraph g on body { add(\"Stand\", c) }",
    );
    assert_at(play.step(0.5), "hips", [0.0, 1.0, 0.0]);
}

#[test]
fn the_root_follows_until_the_host_sets_it() {
    let mut play = play(&format!("{CLIPS}graph g on body {{ output seen = root\nturn }}"));
    assert_moved(play.update(0.7).update(0.7).root(), [2.0, 0.0, 0.0], 180.0);
    assert_moved(play.get("seen"), [1.0, 0.0, 1.0], 90.0);
    play.each(|_, instance| instance.set_root(at(5.0, 0.0, 0.0))).update(0.7);
    assert_moved(play.root(), [5.0, 0.0, 0.0], 0.0);
    assert_moved(play.root_motion(), [1.0, 0.0, 1.0], 90.0);
}

#[test]
fn a_clip_tells_its_distances() {
    let mut play = play(&format!(
        "{CLIPS}fn ask(c: Clip) -> vec3 {{ vec3(c.distance, c.distance_at(0.5s), c.time_at_distance(1.5)) }}
        graph g on body {{ output told = [ask(\"Long\"), ask(far), ask(spot), ask(\"Stand\")]\nrest_pose() }}"
    ));
    let told: [[f32; 3]; 4] = play.update(0.0).get("told");
    let expected = [[4.0, 1.0, 0.75], [3.0, 1.5, 0.5], [1.0, 0.5, 1.0], [0.0; 3]];
    told.as_flattened().iter().zip(expected.as_flattened()).for_each(|(a, b)| assert_close(*a, *b));
}

/// With the spine rolled, the head is at (-0.5, 1, 0), and its own left is up.
#[test]
fn in_model_space_a_head_turns_about_the_vertical_however_the_body_leans() {
    for (edit, nose) in [
        ("add(local)", [-0.5, 2.0, 0.0]),
        ("add(upright)", [0.5, 1.0, 0.0]),
        ("add(upright, weight: 1 / 3)", [0.0, 1.0, 0.866]),
        ("layer(\"Look\", mask: neck)", [-0.5, 2.0, 0.0]),
        ("layer(\"Look\", mask: neck, in_model: true)", [0.5, 1.0, 0.0]),
    ] {
        let mut play = play(&format!(
            "clip local = \"Look\" {{ additive from \"Stand\" }}
            clip upright = \"Look\" {{ additive from \"Stand\" in model }}
            graph g on body {{ play(\"Lean\") |> {edit} }}"
        ));
        println!("{edit}");
        assert_near(position(play.step(0.1), "nose"), nose, 0.02);
    }
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn a_real_roll_goes_where_its_keys_take_it() {
    let [mut sent, mut kept]: [Play; 2] = ["root_motion", ""].map(|root| {
        let script = format!(
            "asset hero = \"AnimationLibrary_Godot_Standard.gltf\"
            clip roll = \"Roll_RM\" {{ {root}\nonce }}\ngraph g on hero {{ roll }}"
        );
        crate::characters::play(&script, "characters/quaternius_ual")
    });
    for _ in 0..120 {
        let root = sent.step(1.0 / 60.0).root();
        let hips = glam::Quat::from_array(root.rotation) * position(&sent, "DEF-hips");
        assert!(hips.with_y(0.0).length() < 1.0, "{hips}");
        assert_near(
            Vec3::from(root.position) + hips,
            position(kept.step(1.0 / 60.0), "DEF-hips"),
            5e-3,
        );
    }
    assert!(sent.root().position[2] > 2.0, "{:?}", sent.root());
}
