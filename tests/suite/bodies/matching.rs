//! Motion matching.

use posec::internal::{self, SearchReport};
use posec_kernels::Kernels;
use posec_kernels::search::Filter;
use posec_tests::Eight;

use super::*;

const GAITS: &str = r#"
    window Sneaking
    event Step
    clip back = dummy."WalkBack" { during 0s..: Sneaking }
    clip walk = dummy."Walk" { at 0.5s: Step }
    database walking from "Idle", walk, back, "WalkSt*" { mirror }
    database running from "Idle", "Run" {
        bones "foot_l", "foot_r", "hand_l"
        history 0
        trajectory 1s
        cost stance: 1.25, velocity: 1.15, acceleration: 1, facing: 1
    }
    chooser gait(runs: bool) -> Database {
        true => running
        false => walking
    }
    graph hero(stick: vec3, runs = false, sneaks = false, bias = 0.1) on medium {
        match_motion(gait(runs), predict_trajectory(stick, facing: vec3(0, 0, 1)), [Sneaking: sneaks], bias: bias, bend: no_bending)
    }
"#;

fn gaits() -> String {
    [SIZES, GAITS].concat()
}

/// The mean speed along Z in the second of two seconds.
fn speed(play: &mut Play, stick: f32) -> f32 {
    play.set("stick", [0.0, 0.0, stick]);
    let [before, after] = [(); 2].map(|()| {
        (0..60).for_each(|_| _ = play.update(STEP));
        play.evaluate().root().position[2]
    });
    after - before
}

fn reasons(hero: &Instance) -> SearchReport {
    internal::why(hero, 0.0).1.remove(0)
}

#[test]
fn it_plays_what_the_stick_the_tags_and_the_chooser_ask_for() {
    let mut play = Play::new(&gaits());
    let check = |play: &mut Play, stick, wanted: f32| {
        let found = speed(play, stick);
        assert!((found - wanted).abs() < 0.15, "{stick}: {found}");
    };
    check(&mut play, 0.0, 0.0);
    check(&mut play, 1.4, 1.4);
    check(&mut play, -1.0, 0.0);
    check(play.set("sneaks", true), 1.4, -1.0);
    check(play.set("sneaks", false).set("runs", true), 3.5, 3.5);
    assert_eq!(play.faults(), [""; 0]);
    check(play.set("sneaks", true), 0.0, 3.5);
    assert!(play.faults()[0].contains("no frame of the database has the tags"));
}

#[test]
fn a_steady_walk_carries_on_and_sends_each_event_once_and_a_jump_is_hidden() {
    let mut play = Play::new(&gaits());
    speed(&mut play, 1.4);
    let steps: usize = (0..640).map(|_| play.update(STEP).events().len()).sum();
    assert_eq!(steps, 10);
    let mut last = play.step(STEP).step(STEP).joint("foot_l").w_axis;
    for frame in 0..120 {
        let now = play.set("sneaks", frame % 40 < 20).step(STEP).joint("foot_l").w_axis;
        assert!(std::mem::replace(&mut last, now).distance(now) < 0.09, "{frame}");
    }
}

#[test]
fn a_bias_keeps_it_playing_and_the_reasons_add_up() {
    let program = load_with(internal::observed(Engine::new()), &gaits(), &[]).unwrap();
    for (bias, jumps) in [(0.1f32, true), (1e3, false)] {
        let mut hero = Actor::new(&program, "hero");
        hero.instance.set(hero.graph.input("bias").unwrap(), bias);
        hero.step(STEP).step(STEP);
        hero.instance.set(hero.graph.input("stick").unwrap(), [0.0, 0.0, 1.4]);
        let reasons = reasons(&hero.step(STEP).instance);
        let [best, playing] =
            [reasons.best, reasons.playing].map(|frame| frame.unwrap().2.iter().sum::<f32>());
        assert!(reasons.jumps == jumps && (best + bias < playing) == jumps && best < playing);
    }
}

#[test]
fn each_skeleton_has_its_own_features_and_a_baked_file_or_a_server_makes_the_same_choices() {
    let script = format!("{}retarget medium -> large\ngraph big = hero on large", gaits());
    let [source, baked] = with_baked(&script, &[]);
    let server = load_with(Engine::new().server(true), &script, &[]).unwrap();
    let run = |program: &Program, graph: &str| {
        let graph = program.graph(graph).unwrap();
        let (mut hero, stick) = (graph.spawn(), graph.input("stick").unwrap());
        let allocations = allocation_counter::measure(|| {
            for frame in 0..400 {
                hero.set(stick, [0.0, 0.0, if frame % 130 < 40 { 0.0 } else { 1.7 }]);
                hero.update(STEP);
            }
        });
        assert_eq!(allocations.count_total, 0);
        (hero.checksum(), hero.root().position[2])
    };
    assert_eq!([run(&baked, "big"), run(&server, "big")], [run(&source, "big"); 2]);
    assert!(run(&source, "big").1 > 1.08 * run(&source, "hero").1);
}

#[test]
fn a_host_gives_a_database_by_name() {
    let script = format!(
        "{}graph given(set = walking) on medium {{ match_motion(set, predict_trajectory(vec3(0, 0, 3.5))) }}",
        gaits()
    );
    let mut hero = Actor::new(&loaded(&script), "given");
    hero.instance.set(hero.graph.input("set").unwrap(), hero.graph.database("running").unwrap());
    (0..60).for_each(|_| _ = hero.step(STEP));
    assert!(hero.instance.root().position[2] > 3.0);
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn on_real_captures_it_follows_a_figure_of_eight_and_finds_what_brute_force_does() {
    let program = with_data(
        internal::observed(Engine::new()),
        include_str!("../../characters/wanderer.pose"),
    );
    let graph = program.graph("wanderer").unwrap();
    let (mut hero, index) = (graph.spawn(), &internal::databases(&graph).next().unwrap().index);
    let (mut eight, mut miss, mut creep, mut jumps) = (Eight::new(&hero), 0f32, 0f32, 0);
    for frame in 1.. {
        eight.update(&mut hero, STEP);
        miss = miss.max(eight.miss);
        if eight.resting().is_some_and(|time| time > 1.8) {
            creep = creep.max(Vec3::from(hero.root_motion().position).length() / STEP);
        }
        if frame % 6 == 0 {
            let SearchReport { query, jumps: jumped, .. } = reasons(&hero);
            let query = index.query(&query);
            let wanted = Kernels::best().scan(index, &query, Filter::default(), f32::MAX);
            assert!(Kernels::available().iter().all(|it| it.nearest(
                index,
                &query,
                Filter::default(),
                f32::MAX
            ) == wanted));
            jumps += usize::from(jumped);
        }
        if eight.along > 2.0 * Eight::LAP || eight.time > 120.0 {
            break;
        }
    }
    println!(
        "{} s, with {jumps} jumps: within {miss} m, and under {creep} m/s at rest",
        eight.time
    );
    assert!(miss < 0.3 && creep < 0.3 && eight.time < 100.0);
}
