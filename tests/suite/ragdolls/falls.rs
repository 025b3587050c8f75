//! Going limp, and getting up.

use glam::Vec3;

use super::{Actor, WATCHED, graph};

const FALLER: &str = r#"
    graph faller(knocked = false, gait = 1, hit: trigger<Impulse>) on body {
        let fall = track_fall(doll, knocked || hit, wake_up(doll.face_up))
        output rising = fall.rising
        output up = !fall.down
        output face_up = doll.face_up
        let pose = match gait { 0 => dummy."Idle", 1 => walk, _ => run }
        pose |> play_fall(doll, fall, hit)
    }
"#;

#[test]
fn at_full_strength_it_follows_its_clip_and_with_none_it_lies_still() {
    let graph = graph(
        "graph g(strength = 1.0, weight = 1.0) on body {
            output at_rest = doll.at_rest
            run |> physical(doll, strength, weight: weight)
        }",
    );
    let (mut powered, mut plain) = (Actor::new(&graph), Actor::new(&graph));
    plain.set("weight", 0.0).run(90);
    let gap = powered.run(90).furthest_from(&plain, &WATCHED, 0..90);
    assert!(gap > 0.0 && gap < 0.03, "{gap}");

    powered.set("strength", 0.0).until("at_rest", 240);
    assert!(WATCHED.iter().all(|joint| (0.0..0.45).contains(&powered.now(joint).y)));
    // Its clip runs on, and moves no joint of it, not even one that has no body.
    let lying = powered.run(30).paths.last().unwrap().clone();
    assert_eq!(powered.character.root_motion().position, [0.0; 3]);
    let later = powered.run(30).paths.last().unwrap();
    assert!(lying.iter().zip(later).all(|(a, b)| a.distance(*b) < 0.02));
}

#[test]
fn going_limp_keeps_the_velocities_and_adds_no_jolt() {
    let graph = graph(FALLER);
    for gait in 0..3 {
        let mut plain = Actor::new(&graph);
        plain.set("gait", gait).run(90);
        for start in (30..70).step_by(5) {
            let mut actor = Actor::new(&graph);
            actor.set("gait", gait).run(start).set("knocked", true).run(14);
            let jolt = actor.worst_jolt(start..start + 14, Some(&plain));
            assert!(jolt < 0.025, "{jolt} m, from frame {start} of gait {gait}");
        }
    }
}

#[test]
fn a_body_keeps_its_speed_though_its_root_stops_as_it_goes_limp() {
    let mut actor = Actor::new(&graph(
        "graph g(dead = false) on body {
            let pose = play(run)
            if dead { pose |> physical(doll, strength: 0) } else { pose }
        }",
    ));
    actor.run(40).set("dead", true).run(6);
    for frame in 38..46 {
        let speed = (actor.at(frame, "spine_03") - actor.at(frame - 1, "spine_03")).z * 60.0;
        assert!((2.8..4.2).contains(&speed), "{speed} m/s in frame {frame}");
    }
}

#[test]
fn it_gets_up_where_it_lies_by_the_clip_for_that_side_with_no_jolt() {
    let (graph, mut sides) = (graph(FALLER), Vec::new());
    for (gait, push) in
        [(0, [0.0, 0.0, -150.0]), (0, [0.0, 0.0, 150.0]), (1, [120.0, 0.0, 0.0]), (2, [0.0; 3])]
    {
        let mut actor = Actor::new(&graph);
        actor.character.place([3.0, 0.0, -2.0], 1.0 * gait as f32);
        let start = actor.set("gait", gait).run(30).hit("spine_03", push).until("rising", 300);
        sides.push(actor.get::<bool>("face_up"));
        let lying = actor.now("pelvis");
        actor.set("gait", 0).run(2);
        let root = Vec3::from(actor.character.root().position);
        assert!(
            (root - lying).with_y(0.0).length() < 0.05,
            "the root is at {root}, and the hips at {lying}"
        );

        // The clip starts as the body lies, so the trunk hardly has to move.
        let end = actor.until("up", 300);
        let head = (actor.at(start + 20, "head") - actor.at(start, "head")).with_y(0.0).length();
        assert!(head < 0.45, "the head swept {head} m");
        let jolts = [start - 2..start + 34, end - 18..end + 3]
            .map(|frames| actor.run(3).worst_jolt(frames, None));

        assert!(jolts.iter().all(|&jolt| jolt < 0.025), "{jolts:?} after {push:?}");
        assert!(
            actor.now("head").y > 1.5 && (actor.now("pelvis") - lying).with_y(0.0).length() < 0.3
        );
    }
    assert_eq!(sides[..2], [true, false]);
}

#[test]
fn one_that_is_hit_as_it_rises_falls_from_there_and_one_that_is_held_down_stays_down() {
    let graph = graph(FALLER);
    for wait in [10, 70] {
        let mut actor = Actor::new(&graph);
        actor.set("gait", 0).run(10).hit("spine_03", [0.0, 0.0, -150.0]).until("rising", 300);
        let start = actor.run(wait).paths.len();
        actor.set("knocked", true).run(300);
        assert!(actor.worst_jolt(start..start + 3, None) < 0.025, "after {wait} frames");
        assert!(!actor.get::<bool>("rising") && actor.now("head").y < 0.5);
        actor.set("knocked", false).until("up", 200);
    }
}

#[test]
fn with_no_physics_it_gets_up_where_it_fell_once_its_patience_runs_out() {
    let script = super::script(FALLER);
    let program = posec_tests::load_with(posec::Engine::new().server(true), &script, &[]).unwrap();
    let graph = program.graph("faller").unwrap();
    let mut server = graph.spawn();
    server.place([5.0, 0.0, 5.0], 0.0);
    server.set(graph.input("gait").unwrap(), 0);
    server.fire(graph.trigger("hit").unwrap(), ("head", [0.0f32; 3]));
    let is_up = |_: &i32| {
        server.update(0.1);
        server.get(graph.output("up").unwrap()).unwrap()
    };
    assert!(matches!((0..100).find(is_up), Some(79..=83)));
    assert_eq!(server.root().position, [5.0, 0.0, 5.0]);
}

#[test]
fn a_powered_body_is_teleported_with_its_root() {
    let mut actor =
        Actor::new(&graph(r#"graph g on body { "Idle" |> physical(doll, strength: 80%) }"#));
    actor.run(20).character.place([50.0, 0.0, 0.0], 2.0);
    for _ in 0..20 {
        assert!(actor.run(1).now("head").distance(Vec3::new(50.0, 1.6, 0.0)) < 0.2);
    }
}

#[test]
fn a_graph_on_another_body_gets_a_ragdoll_of_its_size() {
    let program = posec_tests::load(&super::script(
        r#"skeleton small from "std:mannequin/small" like body
        graph g on body { rest_pose() |> physical(doll) }
        graph little = g on small"#,
    ));
    let mass = |name| {
        let graph = program.as_ref().unwrap().graph(name).unwrap();
        graph.ragdoll().unwrap().bodies.iter().map(|body| body.mass).sum::<f32>()
    };
    assert!(mass("little") < 0.7 * mass("g"));
}
