//! The shooter with a first person, on a server, and under rollback.

use glam::{Mat4, Vec3};
use posec::rhai::{Character, Scenario};
use posec::{Engine, Instance, Matrix, Program, Trace, internal};

use super::*;

fn shooter(engine: Engine) -> Program {
    engine.load(example("shooter/shooter.pose")).unwrap_or_else(|error| panic!("{error}"))
}

fn spawn(program: &Program, graph: &str) -> Character {
    Character::new(program.graph(graph).unwrap().spawn())
}

fn flow(then: &str, characters: &[(&str, &Character)]) -> Scenario {
    let source = before("shooter/shooter.rhai", "// The scenario.") + then;
    Scenario::new("shooter.rhai", &source, characters).unwrap()
}

fn flag(hero: &Character, name: &str) -> bool {
    let mut engine = rhai::Engine::new();
    posec::rhai::register(&mut engine);
    engine
        .eval_with_scope(rhai::Scope::new().push("hero", hero.clone()), &format!("hero.{name}"))
        .unwrap()
}

#[test]
fn the_left_hand_stays_on_the_weapon_in_both_views() {
    let program = shooter(Engine::new());
    let at = |matrix: &Matrix| Mat4::from_cols_array_2d(matrix).transform_point3(Vec3::ZERO);
    for (name, holder) in [("third_person", "soldier"), ("first_person", "arms")] {
        let mut whole = program.assembly(name).unwrap();
        let graph = whole.base().graph();
        let piece = |name| whole.pieces().find(|piece| piece.1 == name).unwrap().0;
        let [holder_piece, pistol, rifle] = [holder, "pistol", "rifle"].map(piece);
        let hand = program.graph(holder).unwrap().joint("hand_l").unwrap();
        let hold = graph.output::<f32>("hold").unwrap();

        let hero = Character::new(graph.spawn());
        let mut scenario =
            Scenario::new("a.rhai", &text("shooter/shooter.rhai"), &[("hero", &hero)]).unwrap();
        let mut worst = 0.0f32;
        for frame in 0..720 {
            let update = |base: &mut Instance| {
                std::mem::swap(base, whole.base());
                whole.update(STEP);
                whole.evaluate();
                std::mem::swap(base, whole.base());
            };
            scenario.update_by(STEP, update).unwrap();
            // While each is fired, and for the rifle swayed and sighted too.
            let weapon = match frame {
                90..170 => pistol,
                440..720 => rifle,
                _ => continue,
            };
            assert_eq!(hero.with(|it| it.get(hold)), Some(1.0), "frame {frame}");
            let socket = whole.socket(weapon, "support").unwrap();
            worst = worst
                .max(at(&socket).distance(at(&whole.pose(holder_piece).unwrap().matrices()[hand])));
        }
        println!("{name}: the hand is at most {:.3} mm from its socket", worst * 1e3);
        assert!(worst < 1e-3, "{name}: {worst}");
    }
}

#[test]
fn a_local_equip_waits_for_both_montages() {
    let program = shooter(Engine::new());
    let frames = |is_local: bool, then: &str| {
        let (hero, arms) = (spawn(&program, "soldier"), spawn(&program, "arms"));
        let characters = [("hero", &hero), ("arms", &arms)];
        let then = format!("equip(views, \"Rifle\"); {then}");
        let mut scenario = flow(&then, &characters[..1 + usize::from(is_local)]);
        let frames = (1..200).find(|_| {
            scenario.update(STEP).unwrap();
            !flag(&hero, "equipping.busy")
        });
        (0..30).for_each(|_| scenario.update(STEP).unwrap());
        let view_draw = program.graph("arms").unwrap().montage("view_draw").unwrap();
        assert!(flag(&hero, "ik") && !arms.with(|it| it.playing(view_draw)));
        frames.unwrap()
    };
    // The clip is 52 updates long, and the first person plays it at 80%.
    assert!((52..=53).contains(&frames(false, "")));
    assert!((65..=66).contains(&frames(true, "")));
    assert!(frames(true, r#"after(0.2, || hero.start("stagger"));"#) < 20);
    assert!(frames(true, r#"after(0.6, || arms.stop("view_draw"));"#) < 52);
}

#[test]
fn a_server_runs_the_same_flow_without_poses() {
    let [client, server] = [false, true].map(|is_server| {
        let (hero, mut trace) =
            (spawn(&shooter(Engine::new().server(is_server)), "soldier"), Trace::new());
        let mut scenario =
            Scenario::new("a.rhai", &text("shooter/shooter.rhai"), &[("hero", &hero)]).unwrap();
        let mut pose = hero.with(|it| it.graph().model_pose());
        for _ in 0..720 {
            scenario.update(STEP).unwrap();
            hero.with(|it| trace.record(it));
            if !is_server {
                hero.with(|it| it.evaluate(&mut pose));
            }
        }
        trace.to_string()
    });
    assert!(client.contains("Attach"));
    assert_eq!(client, server);
}

#[test]
fn a_client_that_predicted_an_equip_is_corrected_by_rollback() {
    const HIT: usize = 10;
    const NOW: usize = 30;
    let [client, server] =
        [false, true].map(|is_server| spawn(&shooter(Engine::new().server(is_server)), "soldier"));
    let mut flows =
        [&client, &server].map(|hero| flow(r#"equip(views, "Rifle");"#, &[("hero", hero)]));
    let mut run =
        |side: usize, frames: usize| (0..frames).for_each(|_| flows[side].update(STEP).unwrap());
    let stagger =
        |hero: &Character| hero.with(|it| it.start(it.graph().montage("stagger").unwrap()));
    let logic = |hero: &Character| hero.with(|it| internal::logic(it).to_vec());

    run(1, HIT);
    stagger(&server);
    run(1, NOW - HIT);

    // The client has not heard of the hit, and draws the rifle.
    run(0, HIT);
    let confirmed = client.with(|it| it.snapshot());
    run(0, NOW - HIT);
    assert!(flag(&client, "equipping.busy") && !flag(&server, "equipping.busy"));

    client.with(|it| it.restore(&confirmed)).unwrap();
    stagger(&client);
    run(0, NOW - HIT);
    assert_eq!(logic(&client), logic(&server));
}
