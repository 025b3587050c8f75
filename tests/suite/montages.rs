//! Montages on the stick figure, whose `X` clip makes a position tell a time and a weight.

use std::cell::RefCell;
use std::fmt::Debug;

use fastrand::Rng;
use posec::{Graph, Instance, Montage, Section};
use posec_tests::Play;

use crate::stick::{assert_at, assert_near, play, position};

const FRAME: f32 = 1.0 / 60.0;

/// A graph that plays the slots `A` and `B` over the rest pose, after some logic.
fn staged(declarations: &str, logic: &str) -> Play {
    play(&format!(
        "fps 60\nslot A, B in Action\nslot Apart\nevent Mark(n: int)\nwindow Open\n{declarations}
        graph g(go: trigger, on = true, rate = 1.0) on stick {{
            {logic}
            let pose = rest_pose() |> slot(A, over: 0s) |> slot(B, over: 0s)
            output open = pose.active(Open)
            pose
        }}"
    ))
}

fn command(play: &mut Play, name: &str, act: fn(&mut Instance, Montage)) {
    play.each(|graph, it| act(it, graph.montage(name).unwrap()));
}

fn send(play: &mut Play, name: &str, to: &str, act: fn(&mut Instance, Montage, Section)) {
    play.each(|graph, it| act(it, graph.montage(name).unwrap(), graph.section(to).unwrap()));
}

/// What both back ends answer.
fn ask<T: PartialEq + Debug>(play: &mut Play, question: impl Fn(&Graph, &Instance) -> T) -> T {
    let answers = RefCell::new(Vec::new());
    play.each(|graph, it| answers.borrow_mut().push(question(graph, it)));
    let mut answers = answers.into_inner();
    assert_eq!(answers[0], answers[1]);
    answers.remove(0)
}

fn marks(play: &mut Play) -> Vec<i32> {
    ask(play, |graph, it| {
        let kind = graph.event::<(i32,)>("Mark").unwrap();
        it.events().filter_map(|event| Some(event.payload(kind)?.0)).collect()
    })
}

/// For each `Ended` of a montage in the last update, whether it was interrupted.
fn endings(play: &mut Play, name: &str) -> Vec<bool> {
    ask(play, |graph, it| {
        let kind = graph.event::<(Montage, bool)>("Ended").unwrap();
        let all = it.events().filter_map(|event| event.payload(kind));
        all.filter(|ended| ended.0 == graph.montage(name).unwrap()).map(|ended| ended.1).collect()
    })
}

/// The updates among the next 70, counting from 1, in which the window is open.
fn open_updates(play: &mut Play, dt: f32) -> Vec<u32> {
    (1..=70).filter(|_| play.update(dt).get("open")).collect()
}

#[test]
fn a_dodge_is_invincible_for_nine_updates_and_a_parry_is_open_for_six_wherever_they_lie() {
    for (length, section) in [9, 6].into_iter().flat_map(|n| [0, 1, 2].map(|at| (n, at))) {
        for from in [0, 5, 20 - length] {
            let sections = (0..3).map(|at| {
                let notes = format!("{{ during {from}f..{}f: Open }}", from + length);
                let notes = if at == section { &notes } else { "" };
                format!("section s{at} = \"X\"[{}f..{}f] {notes}\n", 20 * at, 20 * at + 20)
            });
            let montage = format!("montage m in A {{\n{}}}", sections.collect::<String>());
            let mut play = staged(&montage, "if go { m.start() }");
            let opens = 20 * section + from + 1;
            let expected: Vec<u32> = (opens..opens + length).collect();
            // A clock may round either way.
            for dt in [FRAME, 0.01666, 0.01668] {
                command(&mut play, "m", Instance::start);
                assert_eq!(open_updates(&mut play, dt), expected, "from Rust at {dt}: {montage}");
                play.fire("go", ());
                assert_eq!(open_updates(&mut play, dt), expected, "by the graph: {montage}");
            }
        }
    }
}

const RIVALS: &str = r#"
    montage m in A {
        fade in 0.2s, out 0.4s
        section all = "X" { during 0f..60f: Open }
    }
    montage n in B {
        fade in 0.1s, out 0.1s
        section all = "Y"
    }
    montage far in Apart { section all = "Y" { at 6f: Mark(1) } }"#;
const WEIGHTS: &str = "output weights = vec3(m.weight, n.weight, far.weight)";

fn assert_weights(play: &Play, expected: [f32; 3]) {
    assert_near(play.get::<[f32; 3]>("weights"), expected, 1e-5);
}

#[test]
fn a_window_closes_as_its_montage_is_interrupted() {
    for (name, act) in [("m", Instance::stop as fn(&mut _, _)), ("n", Instance::start)] {
        let mut play = staged(RIVALS, WEIGHTS);
        command(&mut play, "m", Instance::start);
        assert!(play.update(0.3).get::<bool>("open"));
        command(&mut play, name, act);
        assert!(!play.update(FRAME).get::<bool>("open"));
        assert!(play.get::<[f32; 3]>("weights")[0] > 0.8);
        assert_eq!(endings(&mut play, "m"), [true]);
    }
}

#[test]
fn a_montage_fades_in_and_out_within_its_own_length() {
    let mut play = staged(RIVALS, WEIGHTS);
    command(&mut play, "m", Instance::start);
    let weights = [0.5, 1.0, 1.0, 1.0, 1.0, 1.0, 0.75, 0.5, 0.25, 0.0, 0.0];
    for (update, weight) in (1..).zip(weights) {
        assert_weights(play.step(0.1), [weight, 0.0, 0.0]);
        assert_at(&play, "base", [weight * update as f32 / 10.0, 0.0, 0.0]);
        assert_eq!(endings(&mut play, "m"), vec![false; usize::from(update == 10)]);
    }
}

#[test]
fn a_start_clears_its_own_group_in_the_time_that_it_fades_in() {
    for is_stopped in [false, true] {
        let mut play = staged(RIVALS, WEIGHTS);
        command(&mut play, "m", Instance::start);
        command(&mut play, "far", Instance::start);
        assert_weights(play.update(0.2), [1.0, 0.0, 1.0]);
        if is_stopped {
            command(&mut play, "m", Instance::stop);
        }
        command(&mut play, "n", Instance::start);
        assert_weights(play.update(0.05), [0.5, 0.5, 1.0]);
        assert_eq!((endings(&mut play, "m"), endings(&mut play, "far")), (vec![true], vec![]));
        assert_weights(play.update(0.05), [0.0, 1.0, 1.0]);
        command(&mut play, "n", Instance::stop);
        assert_weights(play.update(0.025), [0.0, 0.75, 1.0]);
    }
}

#[test]
fn a_montage_whose_slot_does_not_run_ends_on_time_and_sends_nothing_else() {
    let mut play = staged(RIVALS, WEIGHTS);
    command(&mut play, "far", Instance::start);
    assert_eq!(play.step(1.5).events(), []);
    assert_at(&play, "base", [0.0; 3]);
    assert_eq!(endings(play.update(0.5), "far"), [false]);
}

const RELOAD: &str = r#"montage m in A {
    fade in 0s, out 0s
    section begin = "X"[0f..12f] { root_motion, at 0f: Mark(1), at 12f: Mark(2) }
    section shell = "X"[12f..24f] { root_motion, at 6f: Mark(3) } -> shell
    section end = "X"[24f..36f] { root_motion, at 0f: Mark(4), at 12f: Mark(5) } -> stop
    section spare = "X"[36f..48f] { root_motion, at 6f: Mark(6) } -> begin
}"#;

#[test]
fn sections_follow_loop_and_obey_next_and_jump() {
    let mut play = staged(RELOAD, "output looping = m.playing && m.section == shell");
    command(&mut play, "m", Instance::start);
    assert_eq!(marks(play.update(0.75)), [1, 2, 3, 3, 3]);
    assert!(play.get::<bool>("looping"));
    send(&mut play, "m", "spare", Instance::next);
    assert_eq!(marks(play.update(0.6)), [6, 1, 2, 3]);
    assert_eq!(marks(play.update(0.2)), [3], "`next` holds only once");
    send(&mut play, "m", "end", Instance::jump);
    assert_eq!(marks(play.update(0.1)), [4]);
    play.each(|g, it| assert_eq!(it.section(g.montage("m").unwrap()), g.section("end").ok()));
    assert_eq!((marks(play.update(5.0)), endings(&mut play, "m")), (vec![5], vec![false]));
    send(&mut play, "m", "begin", Instance::jump);
    assert_eq!(play.update(1.0).events(), [], "a jump starts nothing");
}

#[test]
fn any_split_of_a_time_gives_the_same_events_and_travel() {
    let mut rng = Rng::with_seed(1);
    for steps in [1, 2, 7, 45, 200] {
        let mut play = staged(RELOAD, "");
        let mut seen = Vec::new();
        command(&mut play, "m", Instance::start);
        for seconds in [0.75, 1.0] {
            let shares: Vec<f32> = (0..steps).map(|_| rng.f32()).collect();
            for share in &shares {
                seen.extend(marks(play.update(seconds * share / shares.iter().sum::<f32>())));
            }
            send(&mut play, "m", "end", Instance::next);
        }
        assert_eq!(seen, [1, 2, 3, 3, 3, 4, 5]);
        assert_near(play.root().position, [1.0, 0.0, 0.0], 2e-3);
    }
}

#[test]
fn a_still_section_that_loops_is_held() {
    let held = r#"montage m in A { section hold = "Bent" { at 0f: Mark(1) } -> hold
        section end = "X" }"#;
    let mut play = staged(held, "");
    command(&mut play, "m", Instance::start);
    assert_eq!([(); 2].map(|()| marks(play.step(0.5)).len()), [1, 0]);
    assert_at(&play, "hand", [1.0, 0.0, 1.0]);
    send(&mut play, "m", "end", Instance::next);
    assert_at(play.step(0.25), "base", [0.25, 0.0, 0.0]);
}

#[test]
fn rates_multiply_and_a_bad_one_starts_nothing() {
    let quick = r#"montage m in A {
            fade in 0s, out 0s
            rate 2
            section all = "X"
        }"#;
    let mut play = staged(quick, "if go { m.start(rate: rate / abs(sign(rate))) }");
    for rate in [-1.0f32, 0.0] {
        play.set("rate", rate).fire("go", ()).update(0.1);
        assert!(play.faults().concat().contains("a montage's rate"));
        play.each(|graph, it| it.start_at_rate(graph.montage("m").unwrap(), -1.0 / rate.abs()));
        assert!(play.faults().concat().contains("a montage's rate was negative"));
        play.each(|graph, it| assert!(!it.playing(graph.montage("m").unwrap())));
    }
    play.set("rate", 1.5f32).fire("go", ());
    assert_at(play.step(0.1), "base", [0.3, 0.0, 0.0]);
    play.each(|graph, it| it.start_at_rate(graph.montage("m").unwrap(), 0.25));
    assert_at(play.step(0.1), "base", [0.05, 0.0, 0.0]);
}

#[test]
fn an_additive_montage_is_added_to_what_is_piped_in() {
    let mut play = play(
        r#"slot A
        montage m in A {
            fade in 0.5s, out 0s
            section all = "X" { additive from "X" at 0s }
        }
        graph g() on stick { play("Y") |> slot(A) }"#,
    );
    command(&mut play, "m", Instance::start);
    assert_at(play.step(0.25), "base", [0.125, 0.125, 0.0]);
    assert_at(play.step(0.25), "base", [0.5, 0.25, 0.0]);
}

#[test]
fn playing_shows_a_command_in_the_next_update_unless_its_branch_is_fading_out() {
    let logic = "let _faded = if on over 1s {
            if go { m.start() }
            rest_pose()
        } else { rest_pose() }
        output playing = m.playing";
    let mut play = staged(RIVALS, logic);
    assert!(!play.fire("go", ()).update(0.1).get::<bool>("playing"));
    assert!(play.update(0.1).get::<bool>("playing"));
    command(&mut play, "m", Instance::stop);
    play.set("on", false).update(0.1).fire("go", ()).update(0.1);
    assert!(!play.update(0.1).get::<bool>("playing"));
}

#[test]
fn a_foreign_montage_or_section_is_a_fault_that_changes_nothing() {
    let script = format!("{RIVALS}\nmontage odd in A {{ section other = \"X\" }}");
    let [mut play, stranger] = [(); 2].map(|()| staged(&script, WEIGHTS));
    let foreign = stranger.graph().montage("n").unwrap();
    command(&mut play, "m", Instance::start);
    play.each(|_, it| it.start(foreign));
    assert!(play.faults().concat().contains("a montage of another program"));
    play.each(|_, it| assert!(!it.playing(foreign)));
    send(&mut play, "m", "other", Instance::jump);
    assert!(play.faults().concat().contains("`m` was sent to a section that it lacks"));
    assert_weights(play.update(0.1), [0.5, 0.0, 0.0]);
}

#[test]
fn under_random_commands_each_start_has_one_ending_and_the_pose_never_pops() {
    let script = r#"fps 60
        slot A
        montage m in A {
            fade in 0.2s, out 0.3s
            section a = "X"[0f..30f]
            section b = "X"[30f..36f]
        }
        montage n in A {
            fade in 0.3s, out 0.2s
            section a = "Y"[0f..30f]
            section b = "Y"[30f..36f]
        }
        graph g() on stick { rest_pose() |> slot(A, over: 0.3s) }"#;
    let (mut play, mut rng, names) = (play(script), Rng::with_seed(7), ["m", "n"]);
    // Which montage plays, the frames left of its section, and the section after.
    let mut playing: Option<(usize, i32, Option<usize>)> = None;
    let enter =
        |montage, section: usize| Some((montage, [30, 6][section], [Some(1), None][section]));
    let (mut last, mut counts) = (position(play.step(FRAME), "base"), [0; 2]);
    for update in 0..6000 {
        let mut expected = [vec![], vec![]];
        while rng.u8(..12) == 0 {
            let (montage, section) = (rng.usize(..2), rng.usize(..2));
            let (name, to) = (names[montage], ["a", "b"][section]);
            let own = playing.filter(|it| it.0 == montage);
            match rng.u8(..6) {
                0 | 1 => {
                    command(&mut play, name, Instance::start);
                    playing.inspect(|old| expected[old.0].push(true));
                    playing = enter(montage, 0);
                }
                2 => {
                    command(&mut play, name, Instance::stop);
                    playing.take_if(|_| own.is_some()).inspect(|_| expected[montage].push(true));
                }
                3 => {
                    send(&mut play, name, to, Instance::jump);
                    playing = own.and(enter(montage, section)).or(playing);
                }
                // Back to `a`, the section's own end would be a pop in the clips themselves.
                _ => {
                    send(&mut play, name, "b", Instance::next);
                    playing = own.map(|it| (it.0, it.1, Some(1))).or(playing);
                }
            }
        }
        playing = playing.and_then(|(montage, left, next)| match (left, next) {
            (1, Some(section)) => enter(montage, section),
            (1, None) => {
                expected[montage].push(false);
                None
            }
            _ => Some((montage, left - 1, next)),
        });
        play.step(FRAME);
        assert_eq!(names.map(|name| endings(&mut play, name)), expected, "in update {update}");
        expected.concat().iter().for_each(|&flag| counts[usize::from(flag)] += 1);
        let now = position(&play, "base");
        assert!(now.distance(last) < 0.12, "{last} pops to {now} in update {update}");
        last = now;
    }
    assert!(counts.iter().all(|&count| count > 20), "{counts:?}");
}

#[test]
fn leaving_a_loop_too_late_to_fade_out_hides_the_jump() {
    let mut play = play(
        r#"fps 60
        slot A
        montage m in A {
            section hold = "Bent" -> hold
            section end = "Bent"
        }
        graph g() on stick { rest_pose() |> slot(A) }"#,
    );
    command(&mut play, "m", Instance::start);
    (0..30).for_each(|_| _ = play.step(FRAME));
    send(&mut play, "m", "end", Instance::next);
    assert_near(position(play.step(FRAME), "hand"), [1.0, 0.0, 1.0], 0.1);
    (0..30).for_each(|_| _ = play.step(FRAME));
    assert_at(&play, "hand", [0.0, 0.0, 2.0]);
}

#[test]
fn a_montage_of_too_many_sections_is_refused() {
    let sections: String = (0..1025).map(|n| format!("section s{n} = \"Idle\"\n")).collect();
    let script = format!("asset a = \"std:mannequin\"\nslot A\nmontage m in A {{\n{sections}}}");
    let message = posec_tests::load(&script).unwrap_err().to_string();
    assert!(message.contains("from 1 to 1,024 sections"), "{message}");
}

#[test]
fn commands_to_no_montage_do_nothing() {
    let mut play = play(
        "graph g(action: Montage) on stick {
            action.start()
            output idle = !action.playing && action.weight == 0
            rest_pose()
        }",
    );
    assert!(play.step(0.1).step(0.1).get::<bool>("idle"));
    assert_eq!(play.faults(), [""; 0]);
}
