//! `std:traversal`: hurdles, vaults and mantles.

mod course;
mod games;
mod obstacles;

use std::sync::LazyLock;

use fastrand::Rng;
use posec::{Graph, Program};
use posec_tests::{CHAINS, load_with, with_data};

use self::course::{Attempt, HERO, Joints, MANNEQUIN, engine};

/// A script with a `body` on one of the mannequins.
fn script(asset: &str, graphs: &str) -> String {
    let retarget = if asset.ends_with("stunts") { "" } else { "retarget stand_in -> body" };
    format!(
        "use \"std:traversal\"\nskeleton body: Biped from \"{asset}\" {CHAINS}\n{retarget}\n{graphs}\n"
    )
}

fn load(asset: &str, graphs: &str) -> Program {
    load_with(engine(), &script(asset, graphs), &[]).unwrap_or_else(|error| panic!("{error}"))
}

const STUNTS: &str = "std:mannequin/stunts";

static MANNEQUIN_HERO: LazyLock<Graph> =
    LazyLock::new(|| load(STUNTS, HERO).graph("hero").unwrap());

/// From a stand, a walk or a run, at any slant and phase, and asked in good time.
fn any_approach(rng: &mut Rng, size: f32) -> Attempt {
    let mut between = |low: f32, high: f32| low + (high - low) * rng.f32();
    let speed = [0.0, between(0.8, 2.0), between(2.0, 5.0)][between(0.0, 3.0) as usize];
    Attempt {
        slant: between(-45.0, 45.0),
        speed,
        distance: between(0.55 * size + 0.35 * speed, 1.2 * size + 0.9 * speed),
        run_up: between(1.2, 2.2),
        ..Attempt::WALK
    }
}

/// The worst of some crossings, in metres.
#[derive(Debug, Default)]
struct Worst {
    hand: f32,
    deepest: f32,
    joins: [f32; 2],
}

/// Ledges from 0.5 m to `highest`, and thin walls up to the hips. Jolts are measured at 60 updates a second.
fn cross_many(graph: &Graph, joints: &Joints, size: f32, highest: f32, count: usize) -> Worst {
    let (mut rng, mut worst) = (Rng::with_seed(20), Worst::default());
    for index in 0..count {
        let share = index as f32 / (count - 1) as f32;
        let goes_over = index % 3 == 1;
        let attempt = Attempt {
            height: if goes_over {
                (0.35 + 0.85 * share) * size
            } else {
                0.5 + (highest - 0.5) * share
            },
            depth: if goes_over { (0.15 + 0.4 * rng.f32()) * size } else { 3.0 },
            rate: [60.0, 30.0, 60.0, 144.0, 60.0][index % 5],
            ..any_approach(&mut rng, size)
        };
        let outcome = attempt.play(graph);
        let end = outcome.frames[outcome.span().end.max(1) - 1].root;
        let (floor, past) = if goes_over { (0.0, attempt.depth) } else { (attempt.height, 0.1) };
        assert!((end.y - floor).abs() < 0.002 && end.z > past, "{attempt:?} ends at {end}");
        let hand = outcome.hand_miss(joints);
        assert_eq!(hand.is_none(), outcome.way() == "Hurdle", "{attempt:?}");
        worst.hand = worst.hand.max(hand.unwrap_or(0.0));
        worst.deepest = worst.deepest.max(outcome.deepest(joints));
        if attempt.rate == 60.0 {
            let jolts = outcome.join_jolts(joints, attempt.plain_jolts(graph, joints));
            worst.joins = [0, 1].map(|join| worst.joins[join].max(jolts[join]));
        }
    }
    println!("{worst:.4?}");
    worst
}

#[test]
fn hands_land_on_the_edge_and_the_joins_do_not_jolt() {
    let worst = cross_many(&MANNEQUIN_HERO, &MANNEQUIN, 1.0, 2.0, 60);
    assert!(worst.hand < 0.01 && worst.deepest < 0.06, "{worst:?}");
    assert!(worst.joins.iter().all(|&jolt| jolt < 0.025), "{worst:?}");
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn real_characters_land_their_hands_too() {
    let quaternius = Joints(
        ["DEF-hand.L", "DEF-hand.R"],
        [
            "DEF-hips",
            "DEF-shin.L",
            "DEF-shin.R",
            "DEF-foot.L",
            "DEF-foot.R",
            "DEF-toe.L",
            "DEF-toe.R",
        ],
    );
    let knight = Joints(
        ["wrist.l", "wrist.r"],
        ["hips", "lowerleg.l", "lowerleg.r", "foot.l", "foot.r", "toes.l", "toes.r"],
    );
    // Each has its own idle, walk and run.
    let own_gaits = |example: &str, name: &str| {
        let lines = example.lines().filter(|line| {
            !["use ", "graph ", "retarget mocap"].iter().any(|start| line.starts_with(start))
                && !["_back =", "captured_way"].iter().any(|word| line.contains(word))
        });
        let text = lines.collect::<Vec<_>>().join("\n").replace("\"data/", "\"DATA/");
        let hero = HERO.replace("on body", &format!("on {}", name.to_lowercase()));
        let hero = hero.replace("cross)", &format!("cross, gaits: {name})"));
        format!("use \"std:traversal\"\n{}\n{hero}", text.replace(" extends Unarmed", ": Gaits"))
    };
    let cases = [
        (
            script("DATA/characters/mesh2motion_human_addon.glb", HERO),
            MANNEQUIN,
            [1.0, 2.0],
            [0.08, 0.025],
        ),
        (
            own_gaits(
                include_str!("../../../examples/locomotion/others/quaternius.pose"),
                "Quaternius",
            ),
            quaternius,
            [1.0, 2.0],
            [0.08, 0.03],
        ),
        // His shoulders are 1.1 m high, and his arms are longer than his legs.
        (
            own_gaits(include_str!("../../../examples/locomotion/others/knight.pose"), "Knight"),
            knight,
            [0.77, 1.7],
            [0.2, 0.05],
        ),
    ];
    for (script, joints, [size, highest], [deepest, jolt]) in cases {
        let graph = with_data(engine(), &script).graph("hero").unwrap();
        let worst = cross_many(&graph, &joints, size, highest, 90);
        assert!(worst.hand < 0.01 && worst.deepest < deepest, "{worst:?}");
        assert!(worst.joins.iter().all(|&found| found < jolt), "{worst:?}");
    }
}

#[test]
fn the_way_is_picked_by_height_and_depth_for_the_body_s_size() {
    let small = load("std:mannequin/small", HERO).graph("hero").unwrap();
    for (height, depth, adult, child) in [
        (0.15, 0.3, "NoTraversal", "NoTraversal"),
        (0.25, 0.2, "NoTraversal", "Hurdle"),
        (0.6, 0.25, "Hurdle", "Vault"),
        (1.1, 0.25, "Vault", "NoTraversal"),
        (1.1, 0.5, "Vault", "ChestMantle"),
        (0.7, 2.0, "LowMantle", "WaistMantle"),
        (1.2, 2.0, "WaistMantle", "HighMantle"),
        (1.65, 2.0, "ChestMantle", "NoTraversal"),
        (2.2, 2.0, "HighMantle", "NoTraversal"),
        (2.4, 2.0, "NoTraversal", "NoTraversal"),
        (9.0, 2.0, "NoTraversal", "NoTraversal"),
    ] {
        let attempt = Attempt { height, depth, speed: 0.0, distance: 0.7, ..Attempt::WALK };
        let outcomes = [&*MANNEQUIN_HERO, &small].map(|graph| attempt.play(graph));
        assert_eq!(outcomes.each_ref().map(|outcome| outcome.way()), [adult, child], "{attempt:?}");
        assert!(outcomes[1].hand_miss(&MANNEQUIN).is_none_or(|miss| miss < 0.01), "{attempt:?}");
    }
}

#[test]
fn a_long_update_does_not_leave_it_in_the_air() {
    for (height, depth, floor) in [(2.0, 3.0, 2.0), (1.0, 0.3, 0.0)] {
        let attempt =
            Attempt { height, depth, speed: 0.0, distance: 0.8, rate: 0.9, ..Attempt::WALK };
        let outcome = attempt.play(&MANNEQUIN_HERO);
        let end = outcome.frames.last().unwrap().root;
        assert!((end.y - floor).abs() < 0.002 && end.z > 0.2, "{attempt:?} ends at {end}");
    }
}

#[test]
fn a_runner_keeps_running_after_a_hurdle_or_a_vault() {
    for (height, speed) in [(0.5, 3.0), (0.5, 4.2), (1.0, 3.5), (1.1, 4.2)] {
        let attempt = Attempt { height, depth: 0.3, speed, distance: 4.0, ..Attempt::WALK };
        let outcome = attempt.play(&MANNEQUIN_HERO);
        assert!(!outcome.span().is_empty(), "{attempt:?}");
        assert!(outcome.speeds_after().all(|after| after > 0.9 * speed), "{attempt:?}");
    }
}
