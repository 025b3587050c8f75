//! Ragdolls of part of a body, and hits.

use super::{Actor, WATCHED, graph};

const LEGS: [&str; 7] = ["pelvis", "calf_l", "foot_l", "ball_l", "calf_r", "foot_r", "ball_r"];

#[test]
fn a_walker_reels_from_a_hit_on_the_shoulder_and_recovers_while_its_legs_walk_on() {
    let graph = graph(
        r#"graph g(hit: trigger<Impulse>) on body {
            output off = !doll.on
            walk |> place_feet("pelvis", [LeftLeg, RightLeg]) |> react(doll, hit, upper)
        }"#,
    );
    let mut plain = Actor::new(&graph);
    plain.run(170);
    for (start, push) in [(30, [0.0, 0.0, -40.0]), (41, [-40.0, 0.0, 0.0]), (52, [0.0, 0.0, 25.0])]
    {
        let mut actor = Actor::new(&graph);
        actor.run(start).hit("upperarm_l", push).run(5);
        let end = actor.until("off", 90);
        actor.run(5);
        let reel = actor.furthest_from(&plain, &["upperarm_l"], start..end);
        let jolt = actor.worst_jolt(start + 20..end + 5, Some(&plain));
        println!("{push:?}: the shoulder goes {reel} m, and comes back with a jolt of {jolt} m");
        assert!((0.08..0.5).contains(&reel) && jolt < 0.025, "{reel} m, {jolt} m");
        assert!(actor.furthest_from(&plain, &LEGS, 0..end + 5) < 1e-5);
        assert_eq!(actor.furthest_from(&plain, &WATCHED, end..end + 5), 0.0);
    }
}

#[test]
fn an_arm_hangs_limp_and_comes_back_with_no_pop() {
    let graph = graph(
        r#"graph g(strength = 0.0, mask: Mask = left_arm, weight = 1.0) on body {
            "Aim" |> physical(doll, strength, mask, weight)
        }"#,
    );
    let mut plain = Actor::new(&graph);
    plain.set("weight", 0.0).run(240);
    let mut limp = Actor::new(&graph);
    limp.run(150);
    assert!(limp.now("hand_l").y < limp.now("upperarm_l").y - 0.4);
    assert!(limp.furthest_from(&plain, &["head", "hand_r", "upperarm_l"], 0..150) < 1e-4);

    for (input, value) in [("strength", 1.0), ("weight", 0.0)] {
        let mut actor = limp.clone();
        let jolt = actor.set(input, value).run(90).worst_jolt(150..240, None);
        assert!(jolt < 0.025, "{jolt} m, by its {input}");
        assert!(actor.furthest_from(&plain, &WATCHED, 230..240) < 0.03);
    }
}

#[test]
fn a_node_that_takes_over_limp_bodies_brings_their_strength_back_gently() {
    let mut actor = Actor::new(&graph(
        r#"graph g(lifted = false) on body {
            let limp = "Aim" |> physical(doll, strength: 0, mask: left_arm)
            if lifted { limp |> physical(doll, mask: left_arm) } else { limp }
        }"#,
    ));
    actor.run(120).set("lifted", true).run(60);
    assert!(actor.worst_jolt(120..180, None) < 0.025 && actor.now("hand_l").y > 1.3);
}

#[test]
fn one_state_hands_the_bodies_to_the_next() {
    let mut actor = Actor::new(&graph(
        r#"graph g(hit: trigger<Impulse>, dead = false) on body {
            let base = play(walk)
            if dead over 0.2s { base |> physical(doll, strength: 0) } else { base |> react(doll, hit, upper) }
        }"#,
    ));
    actor.run(30).hit("head", [30.0, 0.0, 0.0]).run(15).set("dead", true).run(120);
    assert!(actor.worst_jolt(45..49, None) < 0.035);
    assert!(actor.now("head").y < 0.5);
}
