//! Tunes: values that a host changes while a program runs.

use posec::{Engine, Instance, Recording, Value};
use posec_tests::{Editor, load};

use crate::stick::{assert_at, play};

const SCRIPT: &str = "tune speed = 2.0 in 0..10
    tune steps: int = 3
    tune lean = 90deg
    tune on = true
    asset dummy = \"std:mannequin\"
    graph g on dummy {
        keep gone = 0.0
        if on { gone += speed * dt }
        output distance = gone
        output doubled = steps * 2
        output upright = sin(lean)
        rest_pose()
    }";

fn tune(hero: &Instance, name: &str, value: impl Into<Value>) {
    hero.graph().tune(name).unwrap().set(value).unwrap();
}

fn spawn() -> Instance {
    load(SCRIPT).unwrap().graphs()[0].spawn()
}

#[track_caller]
fn assert_output(hero: &Instance, name: &str, expected: f32) {
    let found: f32 = hero.get(hero.graph().output(name).unwrap()).unwrap();
    assert!((found - expected).abs() < 1e-5, "`{name}` is {found}, not {expected}");
}

#[test]
fn a_change_reaches_every_character_of_its_program_and_no_other() {
    for interpret in [false, true] {
        let program = posec_tests::load_with(Engine::new().interpret(interpret), SCRIPT, &[]);
        let graph = program.unwrap().graph("g").unwrap();
        let mut heroes = [graph.spawn(), graph.spawn(), spawn()];
        let mut assert_distances = |expected: [f32; 3]| {
            for (hero, expected) in heroes.iter_mut().zip(expected) {
                hero.update(0.5);
                assert_output(hero, "distance", expected);
            }
        };
        assert_distances([1.0; 3]);
        graph.tune("speed").unwrap().set(6.0).unwrap();
        assert_distances([4.0, 4.0, 2.0]);
        graph.tune("on").unwrap().set(false).unwrap();
        assert_distances([4.0, 4.0, 3.0]);

        let mut late = graph.spawn();
        tune(&late, "steps", -4);
        tune(&late, "lean", 30f32.to_radians());
        late.update(0.5);
        assert_eq!(late.get(graph.output("doubled").unwrap()), Some(-8));
        assert_output(&late, "upright", 0.5);
        assert_output(&late, "distance", 0.0);
    }
}

#[test]
fn a_value_out_of_range_or_of_another_type_is_refused() {
    let program = load(SCRIPT).unwrap();
    let names: Vec<_> = program.tunes().map(|it| it.name().to_owned()).collect();
    assert_eq!(names, ["speed", "steps", "lean", "on"]);
    assert!(program.tune("sped").is_err());

    let speed = program.tune("speed").unwrap();
    assert_eq!(speed.range(), Some([0.0.into(), 10.0.into()]));
    speed.set(0).unwrap();
    speed.set(10.0).unwrap();
    for bad in [Value::Float(10.001), Value::Float(-0.001), Value::Float(f32::NAN), true.into()] {
        assert!(speed.set(bad).unwrap_err().to_string().contains("`speed`"));
    }
    assert_eq!([speed.value(), speed.default()], [10.0.into(), 2.0.into()]);
    for (name, bad) in [("steps", 1.5), ("on", 1.0), ("lean", f32::INFINITY)] {
        assert!(program.tune(name).unwrap().set(bad).is_err(), "{name} took {bad}");
    }
    let error = load("tune speed = 11.0 in 0..10").map(drop).unwrap_err();
    assert!(error.to_string().contains("outside the tune's range"));
}

#[test]
fn a_reload_keeps_a_value_unless_the_edit_overrules_it() {
    for (edit, expected) in [
        (("steps * 2", "steps * 3"), 6.0),
        (("tune speed", "tune first = 1.0\ntune speed"), 6.0),
        (("0..10", "0..7"), 6.0),
        (("0..10", "0..5"), 2.0),
        (("= 2.0", "= 4.0"), 4.0),
    ] {
        let mut editor = Editor::new(SCRIPT);
        tune(&editor.hero, "speed", 6.0);
        editor.hero.update(1.0);
        editor.edit(&[edit]).unwrap();
        assert_eq!(editor.hero.graph().tune("speed").unwrap().value(), Value::Float(expected));
        editor.hero.update(1.0);
        assert_output(&editor.hero, "distance", 6.0 + expected);
    }
}

#[test]
fn a_recording_replays_its_changes_on_a_program_that_is_tuned_otherwise() {
    let (mut hero, mut recording) = (spawn(), Recording::new());
    let sums = [5.0, 5.0, 1.0, 2.0, 2.0].map(|speed| {
        tune(&hero, "speed", speed);
        recording.update(&mut hero, 0.5);
        hero.checksum()
    });
    let (recording, mut double) = (Recording::from_bytes(&recording.to_bytes()).unwrap(), spawn());
    tune(&double, "speed", 9.0);
    tune(&double, "on", false);
    for (frame, sum) in sums.into_iter().enumerate() {
        let dt = recording.cue(frame, &mut double).unwrap();
        double.update(dt);
        assert_eq!(double.checksum(), sum, "in frame {frame}");
    }
    assert_output(&double, "distance", 7.5);
}

#[test]
fn a_tune_is_in_the_checksum_even_while_it_has_no_effect() {
    let sum = |speed: f32| {
        let mut hero = spawn();
        tune(&hero, "on", false);
        tune(&hero, "speed", speed);
        hero.update(0.5);
        hero.checksum()
    };
    assert_eq!(sum(3.0), sum(3.0));
    assert_ne!(sum(3.0), sum(4.0));
}

#[test]
fn a_montage_starts_with_its_tuned_rate_and_fade() {
    for by_graph in [false, true] {
        let mut play = play(
            "tune pace = 1.0\ntune ease = 0.2s\nslot A
            montage m in A { rate pace\nfade in ease, out 0s\nsection all = \"X\" }
            graph g(go: trigger) on stick { if go { m.start() }\nrest_pose() |> slot(A) }",
        );
        play.update(0.1).each(|_, it| {
            tune(it, "pace", 2.0);
            tune(it, "ease", 0.8);
        });
        if by_graph {
            play.fire("go", ());
        } else {
            play.each(|graph, it| it.start(graph.montage("m").unwrap()));
        }
        // At 0.4s, with a quarter of the weight.
        assert_at(play.step(0.2), "base", [0.1, 0.0, 0.0]);
    }
}

#[test]
fn a_tuned_rate_reaches_a_montage_that_is_playing() {
    let script = "asset dummy = \"std:mannequin\"
        tune pace = 1.0
        slot Body
        montage wave in Body { rate pace, section all = \"Idle\" }
        graph g() on dummy { \"Walk\" |> slot(Body) }";
    let graph = posec_tests::load(script).unwrap().graph("g").unwrap();
    let (mut hero, wave) = (graph.spawn(), graph.montage("wave").unwrap());
    hero.start_at_rate(wave, 0.5);
    hero.update(0.5);
    graph.tune("pace").unwrap().set(3.0).unwrap();
    hero.update(0.5);
    assert_eq!(hero.montage_time(wave), Some(0.25 + 0.75));
}
