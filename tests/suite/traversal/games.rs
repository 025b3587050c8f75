//! Traversal in a game that has its own controller, its own traces, or a server.

use std::sync::LazyLock;

use glam::{Quat, Vec3};
use posec::{Graph, Instance, Transform};
use posec_tests::load_with;

use super::course::{Attempt, BOXES, HERO, MANNEQUIN, engine};
use super::{MANNEQUIN_HERO, STUNTS, load, script};

const STEP: f32 = 1.0 / 60.0;

/// The fields of an `Obstacle`.
type Obstacle = ([f32; 3], [f32; 3], f32, f32, f32);

static DRIVEN: LazyLock<Graph> = LazyLock::new(|| {
    let graph = "graph driven(control = at_rest, cross: trigger<Obstacle>) on body {
        output size = body_size() * root.scale.y
        traverse(control, cross, if cross { cross.value } else { no_obstacle })
    }";
    load(STUNTS, graph).graph("driven").unwrap()
});

fn is_crossing(hero: &Instance) -> bool {
    let graph = hero.graph();
    hero.get(graph.output("traversal").unwrap()) != graph.variant("Traversal", "NoTraversal").ok()
}

/// A controller that keeps a steady speed, and gives the obstacle itself.
fn drive(attempt: Attempt, scale: f32, obstacle: Obstacle) -> super::course::Outcome {
    let mut hero = attempt.spawn(&DRIVEN);
    hero.set_root(Transform { scale: [scale; 3], ..hero.root() });
    let velocity = Vec3::Z * attempt.speed;
    hero.set(DRIVEN.input("control.velocity").unwrap(), velocity.to_array());
    hero.set(DRIVEN.input("control.acceleration").unwrap(), [0.0, 0.0, 4.5]);
    let moved = |hero: &mut Instance, by: Vec3, turn: Quat| {
        let root = hero.root();
        let position = (Vec3::from(root.position) + by).into();
        hero.set_root(Transform {
            position,
            rotation: (Quat::from_array(root.rotation) * turn).into(),
            ..root
        });
    };
    attempt.watch(&DRIVEN, hero, |hero, asks| {
        if asks {
            hero.fire(DRIVEN.trigger("cross").unwrap(), obstacle);
        }
        if !is_crossing(hero) {
            moved(hero, velocity * STEP, Quat::IDENTITY);
        }
        hero.update(STEP);
        let motion = hero.root_motion();
        let by = Quat::from_array(hero.root().rotation) * Vec3::from(motion.position) * scale;
        moved(hero, by, Quat::from_array(motion.rotation));
    })
}

#[test]
fn a_game_s_own_controller_hands_over_and_takes_back_the_root() {
    for (height, depth, speed, scale) in
        [(1.0, 0.3, 3.5, 1.0), (0.5, 0.3, 1.4, 1.0), (2.6, 3.0, 1.4, 1.3)]
    {
        let attempt = Attempt { height, depth, speed, distance: 3.5, ..Attempt::WALK };
        let outcome =
            drive(attempt, scale, ([0.0, height, 0.0], [0.0, 0.0, -1.0], height, depth, 0.0));
        assert!(!outcome.span().is_empty(), "{attempt:?}");
        assert!(outcome.hand_miss(&MANNEQUIN).is_none_or(|miss| miss < 0.01), "{attempt:?}");
        assert!(outcome.deepest(&MANNEQUIN) < 0.06, "{attempt:?}");
        let jolts =
            outcome.join_jolts(&MANNEQUIN, attempt.plain_jolts(&MANNEQUIN_HERO, &MANNEQUIN));
        // After a mantle, this controller is at full speed at once.
        assert!(jolts[0] < 0.025 && (depth > 1.0 || jolts[1] < 0.025), "{attempt:?}: {jolts:?}");
    }
}

#[test]
fn an_obstacle_that_makes_no_sense_is_refused() {
    let (edge, normal) = ([0.0, 1.0, 0.0], [0.0, 0.0, -1.0]);
    for obstacle in [
        (edge, [0.0; 3], 1.0, 3.0, 0.0),
        (edge, [0.0, 0.0, 1.0], 1.0, 3.0, 0.0),
        (edge, normal, -1.0, 3.0, 0.0),
        (edge, normal, 1.0, 0.3, -5.0),
        ([0.0, 1.0, -9.0], normal, 1.0, 3.0, 0.0),
        ([0.0, 40.0, 0.0], normal, 1.0, 3.0, 0.0),
    ] {
        assert!(drive(Attempt::WALK, 1.0, obstacle).span().is_empty(), "{obstacle:?}");
    }
}

/// It is asked to cross as it comes near.
fn run_at(
    attempt: Attempt,
    heroes: &mut [Instance],
    frames: usize,
    mut each: impl FnMut(&mut [Instance]),
) {
    for _ in 0..frames {
        for hero in heroes.iter_mut() {
            hero.set(hero.graph().input("stick").unwrap(), [0.0, 0.0, attempt.speed]);
            if (-attempt.distance..-1.5).contains(&hero.root().position[2]) {
                hero.fire(hero.graph().trigger("cross").unwrap(), ());
            }
            hero.update(STEP);
        }
        each(heroes);
    }
}

#[test]
fn a_server_crosses_as_a_client_does() {
    let server = load_with(engine().server(true), &script(STUNTS, HERO), &[]).unwrap();
    let graphs = [server.graph("hero").unwrap(), MANNEQUIN_HERO.clone()];
    for (height, depth) in [(1.0, 0.4), (1.8, 9.0)] {
        let attempt =
            Attempt { height, depth, slant: 25.0, speed: 3.5, distance: 4.0, ..Attempt::WALK };
        let mut heroes = graphs.each_ref().map(|graph| attempt.spawn(graph));
        let (mut pose, mut crossed) = (graphs[1].model_pose(), 0);
        run_at(attempt, &mut heroes, 420, |heroes| {
            heroes[1].evaluate(&mut pose);
            assert_eq!(heroes[0].checksum(), heroes[1].checksum());
            crossed += usize::from(is_crossing(&heroes[0]));
        });
        assert!(crossed > 60 && heroes[0].root().position[2] > 0.2);
    }
}

#[test]
fn a_character_that_the_game_moves_away_lets_go() {
    let attempt = Attempt { height: 2.0, ..Attempt::WALK };
    let mut heroes = [attempt.spawn(&MANNEQUIN_HERO)];
    run_at(attempt, &mut heroes, 230, |_| ());
    assert!(is_crossing(&heroes[0]));
    BOXES.take();
    heroes[0].place([50.0, 0.0, 50.0], 0.0);
    run_at(attempt, &mut heroes, 2, |_| ());
    assert!(!is_crossing(&heroes[0]) && heroes[0].root().position[0] > 49.0);
}
