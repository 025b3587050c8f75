//! Steering montages from a graph and from Rust, and the shapes of their fades. The stick figure's `X` clip makes the
//! position of its base the product of a time and a weight.

use posec::{Instance, Montage, Playback};
use posec_tests::Play;

use crate::stick::{assert_at, assert_near, play, position};

const FRAME: f32 = 1.0 / 60.0;

const HALVES: &str = r#"montage m in A {
    fade in 0.2s, out 0.2s
    section first = "X"[0s..0.5s] { at 0.1s: Mark }
    section second = "X"[0.5s..1s]
}"#;

/// A graph that plays the slots `A` and `B` over the rest pose, after some logic.
fn staged(declarations: &str, logic: &str) -> Play {
    let mut play = play(&format!(
        "skeleton body from stick {{ mask tip = \"tail\".. }}
        slot A\nslot B\nevent Mark\n{declarations}
        graph g(go: trigger<int>, join = 0s) on body {{
            {logic}
            output weight = m.weight
            output time = m.time
            rest_pose() |> slot(A, over: join) |> slot(B, over: join)
        }}"
    ));
    play.step(FRAME).step(FRAME);
    play
}

/// One command, as a graph writes it and as Rust gives it.
type Command = (&'static str, fn(&mut Instance, Montage));

const START: Command = ("m.start()", Instance::start);
const WAIT: Command = ("m.resume()", Instance::resume);

fn give(play: &mut Play, (_, act): Command) -> &mut Play {
    play.each(|graph, it| act(it, graph.montage("m").unwrap()))
}

/// A command, the step that follows it, and then the montage's time if it is playing, and its weight.
type Step = (Command, f32, Option<f32>, f32);

/// Goes through some steps with the graph giving the commands, and again with Rust giving them.
#[track_caller]
fn assert_steps(montage: &str, steps: &[Step]) {
    let line =
        |(index, step): (usize, &Step)| format!("if go && go.value == {index} {{ {} }}", step.0.0);
    let logic = steps.iter().enumerate().map(line).collect::<Vec<_>>().join("\n");
    for by_graph in [false, true] {
        let mut play = staged(montage, &logic);
        for (index, &(command, dt, time, weight)) in (0..).zip(steps) {
            if by_graph { play.fire("go", index) } else { give(&mut play, command) }.step(dt);
            let context = format!("after step {index}, by the graph: {by_graph}");
            let assert_close = |found: f32, expected: f32| {
                assert!((found - expected).abs() < 1e-3, "{found} is not {expected} {context}");
            };
            assert_close(play.get("weight"), weight);
            play.each(|graph, it| {
                let found = it.montage_time(graph.montage("m").unwrap());
                assert_close(found.unwrap_or(-1.0), time.unwrap_or(-1.0));
            });
            if let Some(time) = time {
                assert_close(play.get("time"), time);
                assert_close(position(&play, "base").x, time * weight);
            }
        }
        assert_eq!(play.faults(), [""; 0]);
    }
}

#[test]
fn a_new_rate_multiplies_the_montages_own() {
    assert_steps(
        "montage m in A { rate 2\nfade in 0s, out 0s\nsection all = \"X\" }",
        &[
            (START, 0.1, Some(0.2), 1.0),
            (("m.set_rate(0.5)", |it, m| it.set_rate(m, 0.5)), 0.1, Some(0.3), 1.0),
            (("m.set_rate(0)", |it, m| it.set_rate(m, 0.0)), 9.0, Some(0.3), 1.0),
            (("m.set_rate(3)", |it, m| it.set_rate(m, 3.0)), 0.1, Some(0.9), 1.0),
            (WAIT, 0.1, None, 0.0),
            (START, 0.1, Some(0.2), 1.0),
        ],
    );
}

#[test]
fn a_pause_holds_a_fade_and_a_low_rate_slows_it() {
    assert_steps(
        HALVES,
        &[
            (START, 0.05, Some(0.05), 0.25),
            (("m.set_rate(0.5)", |it, m| it.set_rate(m, 0.5)), 0.1, Some(0.1), 0.5),
            (("m.pause()", Instance::pause), 3.0, Some(0.1), 0.5),
            (("m.resume()", Instance::resume), 0.1, Some(0.15), 0.75),
            (WAIT, 1.5, Some(0.9), 0.5),
            (("m.pause()", Instance::pause), 3.0, Some(0.9), 0.5),
            (("m.stop()", Instance::stop), 0.05, None, 0.25),
        ],
    );
}

#[test]
fn a_time_counts_through_the_sections() {
    assert_steps(
        HALVES,
        &[
            (("m.start(time: 0.3s)", |it, m| it.start_at_time(m, 0.3)), 0.1, Some(0.4), 0.5),
            (WAIT, 0.2, Some(0.6), 1.0),
            (("m.set_time(0.2s)", |it, m| it.set_montage_time(m, 0.2)), 0.1, Some(0.3), 1.0),
            (("m.set_time(0.7s)", |it, m| it.set_montage_time(m, 0.7)), 0.0, Some(0.7), 1.0),
            (("m.set_time(9s)", |it, m| it.set_montage_time(m, 9.0)), 0.1, None, 0.0),
            (("m.set_time(0.2s)", |it, m| it.set_montage_time(m, 0.2)), 0.1, None, 0.0),
        ],
    );
}

#[test]
fn a_start_at_a_time_sends_only_the_events_after_it() {
    let mut play = staged(HALVES, "");
    for (time, marks) in [(0.05, 1), (0.15, 0)] {
        play.each(|graph, it| it.start_at_time(graph.montage("m").unwrap(), time));
        assert_eq!(play.update(0.2).events().iter().filter(|it| it.0 == "Mark").count(), marks);
    }
}

#[test]
fn a_stop_can_have_a_fade_of_its_own() {
    assert_steps(
        HALVES,
        &[
            (START, 0.3, Some(0.3), 1.0),
            (("m.stop(0.4s)", |it, m| it.stop_over(m, 0.4)), 0.1, None, 0.75),
            (WAIT, 0.2, None, 0.25),
            (WAIT, 0.2, None, 0.0),
            (START, 0.3, Some(0.3), 1.0),
            (("m.stop(0s)", |it, m| it.stop_over(m, 0.0)), 0.01, None, 0.0),
        ],
    );
}

#[test]
fn a_bad_rate_or_time_is_a_fault_that_changes_nothing() {
    let mut play = staged(HALVES, "if go { m.set_rate(go.value) }");
    give(&mut play, START).fire("go", -1).update(0.1);
    assert_eq!(play.faults().len(), 1);
    for act in [Instance::set_rate, Instance::set_montage_time, Instance::stop_over] {
        play.each(|graph, it| act(it, graph.montage("m").unwrap(), f32::NAN)).update(0.1);
        assert_eq!(play.faults().len(), 1);
    }
    assert_at(play.evaluate(), "base", [0.4, 0.0, 0.0]);
}

#[test]
fn a_fade_follows_its_easing() {
    // A quarter of the way, `smooth` is 3/16 - 2/64 and `ease_in` is 1/16.
    assert_steps(
        "montage m in A { fade in 0.4s smooth, out 0.4s ease_in\nsection all = \"X\" }",
        &[
            (START, 0.1, Some(0.1), 0.15625),
            (WAIT, 0.2, Some(0.3), 0.84375),
            (WAIT, 0.2, Some(0.5), 1.0),
            (WAIT, 0.2, Some(0.7), 0.9375),
            (WAIT, 0.1, Some(0.8), 0.75),
            (WAIT, 0.3, None, 0.0),
            (START, 0.5, Some(0.5), 1.0),
            (("m.stop()", Instance::stop), 0.1, None, 0.9375),
            (WAIT, 0.2, None, 0.4375),
        ],
    );
}

/// The furthest that the base moves in one of some frames.
fn longest_move(play: &mut Play, frames: u32) -> f32 {
    let moved = |_| position(play, "base").distance(position(play.step(FRAME), "base"));
    (0..frames).map(moved).fold(0.0, f32::max)
}

#[test]
fn an_inertial_fade_switches_the_weight_at_once_and_hides_the_jump() {
    let montage = r#"montage m in A { fade in 0.25s inertial, out 0.25s inertial
        section all = "X"[0.5s..1s] }"#;
    for is_stopped in [true, false] {
        let mut play = staged(montage, "");
        assert!(longest_move(give(&mut play, START), 1) < 0.1);
        assert!(play.get::<f32>("weight") >= 1.0);
        assert!(longest_move(&mut play, 17) < 0.15);
        assert_at(&play, "base", [0.8, 0.0, 0.0]);
        if is_stopped {
            give(&mut play, ("", Instance::stop));
        }
        assert!(longest_move(&mut play, if is_stopped { 1 } else { 13 }) < 0.1);
        assert!(play.get::<f32>("weight") <= 0.0);
        assert!(longest_move(&mut play, 17) < 0.2);
        assert_at(&play, "base", [0.0; 3]);
    }
}

#[test]
fn a_join_is_smoothed_only_where_the_poses_differ() {
    let joined = |second: &str, over: f32| {
        let sections = format!("section a = \"X\"[0s..0.5s]\nsection b = \"X\"[{second}]");
        let mut play = staged(&format!("montage m in A {{ fade in 0s, out 0s\n{sections} }}"), "");
        give(play.set("join", over), START);
        longest_move(&mut play, 25);
        (longest_move(&mut play, 23), position(&play, "base").x)
    };
    let assert_joined = |(longest, x): (f32, f32), expected: [f32; 2]| {
        assert_near([longest, x, 0.0], [expected[0], expected[1], 0.0], 1e-3);
    };
    assert_joined(joined("0.5s..1s", 0.25), [FRAME, 0.8]);
    assert_joined(joined("0s..0.5s", 0.0), [0.5 - FRAME, 0.3]);
    let (longest, x) = joined("0s..0.5s", 0.25);
    assert!(longest < 0.1 && (x - 0.3).abs() < 1e-3, "moved {longest}, and ended at {x}");
}

#[test]
fn a_track_plays_in_its_own_slot_on_the_montages_clock() {
    let mut play = play(
        r#"slot A
        slot B
        montage m in A { fade in 0.4s, out 0s
            section all = "X"
            track B = "Y"[0s..1s]
        }
        graph g on stick {
            let a = rest_pose() |> slot(A, over: 0s)
            let b = rest_pose() |> slot(B, over: 0s)
            output playing = B.playing && B.montage == m
            blend(a, b, 0.5)
        }"#,
    );
    assert_at(give(&mut play, START).step(0.2), "base", [0.05, 0.025, 0.0]);
    assert!(play.get::<bool>("playing"));
    play.each(|graph, it| {
        assert_eq!(it.playing_in(graph.slot("B").unwrap()), graph.montage("m").ok());
        it.set_montage_time(graph.montage("m").unwrap(), 0.6);
    });
    assert_at(play.step(0.2), "base", [0.4, 0.2, 0.0]);
    assert_at(give(&mut play, ("", Instance::stop)).step(0.1), "base", [0.0; 3]);
    assert!(!play.get::<bool>("playing"));
}

#[test]
fn any_clip_plays_in_a_slot_and_interrupts_the_last() {
    let logic = "if go && go.value == 0 { A.play(across, rate: 2, fade_in: 0.2s, fade_out: 0.1s) }
        if go && go.value == 1 { A.play(rising) }
        if go && go.value == 2 { A.stop() }
        output playing = A.playing";
    for by_graph in [false, true] {
        let mut play =
            staged(&format!("{HALVES}\nclip across = \"X\"\nclip rising = \"Y\""), logic);
        // Half-way through the second clip's fade, the first is at 0.6s and the second at 0.1s.
        let steps = [(0.1, [0.1, 0.0]), (0.1, [0.4, 0.0]), (0.1, [0.3, 0.025]), (0.3, [0.0, 0.2])];
        let commands = [Some(0), None, Some(1), None, Some(2)];
        for (command, (dt, [x, y])) in
            commands.into_iter().zip(steps.into_iter().chain([(0.1, [0.0, 0.125])]))
        {
            match command {
                Some(command) if by_graph => _ = play.fire("go", command),
                Some(command) => _ = play.each(|_, it| command_slot(it, command)),
                None => {}
            }
            assert_at(play.step(dt), "base", [x, y, 0.0]);
            assert_eq!(play.get::<bool>("playing"), command != Some(2));
        }
    }
}

fn command_slot(hero: &mut Instance, command: i32) {
    let graph = hero.graph();
    let (slot, clip) = (graph.slot("A").unwrap(), |name| graph.clip(name).unwrap());
    let fast = Playback { rate: 2.0, fade_in: 0.2, fade_out: 0.1 };
    match command {
        0 => _ = hero.play_with(slot, clip("across"), fast).unwrap(),
        1 => _ = hero.play(slot, clip("rising")).unwrap(),
        _ => hero.stop(hero.playing_in(slot).unwrap()),
    }
}

/// `Wag` at some time, with one weight on the tail, which it slides, and another on the elbow, which it turns.
#[track_caller]
fn assert_wagged(play: &Play, time: f32, [tail, elbow]: [f32; 2]) {
    assert_at(play, "tail", [time * tail, 0.0, -1.0]);
    let (sin, cos) = (40.0 * time * elbow).to_radians().sin_cos();
    assert_near(position(play, "hand"), [sin, 0.0, 1.0 + cos], 3e-3);
}

#[test]
fn a_profiles_bones_arrive_and_leave_sooner_in_a_montage() {
    let mut play = staged(
        "montage m in A { fade in 0.4s faster tip by 3, out 0.4s faster tip\nsection all = \"Wag\" }",
        "",
    );
    give(&mut play, START);
    let mut now = 0.0;
    for (time, weights) in [
        (0.1, [0.75, 0.25]),
        (0.2, [1.0, 0.5]),
        (0.5, [1.0, 1.0]),
        (0.7, [0.5, 0.75]),
        (0.9, [0.0, 0.25]),
    ] {
        assert_wagged(play.step(time - now), time, weights);
        assert!((play.get::<f32>("weight") - weights[1]).abs() < 1e-5);
        now = time;
    }
}

#[test]
fn a_profiles_bones_arrive_sooner_in_a_fade() {
    let mut play = play(
        r#"skeleton body from stick { mask tip = "tail".. }
        graph g(on = false) on body { if on over 0.4s faster tip { "Wag" } else { rest_pose() } }"#,
    );
    play.step(FRAME).set("on", true);
    assert_wagged(play.step(0.1), 0.1, [0.5, 0.25]);
    assert_wagged(play.step(0.2), 0.3, [1.0, 0.75]);
    assert_wagged(play.step(0.2), 0.5, [1.0, 1.0]);
}
