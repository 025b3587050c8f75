//! Events, time and travel at the ends of clips and fades, each compared with its closed form.

use posec::{Budget, Engine, Instance, Seat};
use posec_tests::load_with;

use crate::walker::{assert_close, assert_moved, graph, heard, names, play};

const RATES: [u32; 7] = [240, 60, 30, 15, 10, 6, 4];

const ATTACK: &str = "event Hit { min_weight 90% }
    clip swing = \"Ahead\"[0s..0.6s] { once, at 0s: A, at 0.55s: Hit, at 0.6s: B }";

fn attacker(pose: &str, over: &str) -> String {
    format!(
        "{ATTACK}
        graph g(go: trigger) on body {{ machine m over {over} {{
            state idle = \"Stand\"
            state attack = {pose}
            idle -> attack when go
            attack -> idle when done
        }} }}"
    )
}

#[test]
fn a_clip_that_is_left_by_done_sends_every_event_in_the_update_that_crosses_it() {
    for over in ["0s", "0.2s", "0.2s inertial", "0.25s smooth", "0.2s [0: 0, 0.3: 1, 1: 1]"] {
        for pose in
            ["swing", "blend1d(0.5, [0: swing, 1: swing])", "play(swing) |> aim(\"head\", vec3(1))"]
        {
            for rate in RATES {
                let mut play = play(&attacker(pose, over));
                let found =
                    heard(play.update(0.1).fire("go", ()), &vec![1.0 / rate as f32; rate as usize]);
                let mut expected = vec![String::new(); rate as usize];
                for (name, time) in [("A", 0.001), ("Hit", 0.55), ("B", 0.6)] {
                    expected[(time * f64::from(rate) - 1e-6) as usize] += name;
                }
                assert_eq!(found, expected.join("|"), "{pose} over {over} at {rate}");
            }
        }
    }
}

#[test]
fn a_clip_that_is_entered_again_before_its_end_sends_the_rest_first() {
    for over in ["0.2s", "0.2s inertial"] {
        let mut play = play(&attacker("swing", over));
        assert_eq!(heard(play.fire("go", ()), &[0.25, 0.25]), "A|");
        assert_eq!(heard(play.fire("go", ()), &[0.02, 1.0, 1.0]), "HitBA|HitB|");
    }
}

#[test]
fn an_interruption_still_cuts_a_clip_short() {
    let mut play = play(&attacker("swing", "0s").replace("when done", "when done || go"));
    assert_eq!(heard(play.fire("go", ()), &[0.25]), "A");
    assert_eq!(heard(play.fire("go", ()), &[0.25, 0.25]), "|");
}

#[test]
fn a_crowd_over_its_budget_lands_every_hit() {
    let graph = graph(&attacker("swing", "0.2s"));
    let go = graph.trigger::<()>("go").unwrap();
    for slowest in [4, 10] {
        let (mut crowd, mut seats, mut now) =
            (vec![graph.spawn(); 12], vec![Seat::new(1.0); 12], 0.0);
        let mut budget = Budget::new(1e-7).slowest(slowest).clock(move || {
            now += 1e-5;
            now
        });
        let (mut attacks, mut hits) = (0, 0);
        for frame in 0..700 {
            for (index, one) in crowd.iter_mut().enumerate() {
                if frame < 600 && (frame + 7 * index) % 67 == 0 {
                    one.fire(go, ());
                    attacks += 1;
                }
            }
            budget.frame(1.0 / 60.0, &mut seats, |index, turn| {
                if let Some(dt) = turn.dt {
                    crowd[index].update(dt);
                    hits += crowd[index].events().filter(|event| event.name() == "Hit").count();
                }
            });
        }
        assert_eq!((seats[0].every(), hits), (slowest, attacks));
    }
}

#[test]
fn what_is_left_of_a_step_goes_to_the_next_state() {
    for condition in [
        "done",
        "remaining <= 0",
        "elapsed >= 0.72s",
        "fired(A)",
        "!active(Open) && elapsed > 0.1s",
        "done over 0.2s",
    ] {
        for rate in RATES {
            let mut play = play(&format!(
                "clip start = \"Ahead\"[0s..0.72s] {{ once, root_motion, at 0.72s: A, during 0s..0.5s: Open }}
                clip cycle = \"Ahead\" {{ root_motion }}
                graph g on body {{ machine m {{
                    state starting = start\nstate going = cycle
                    starting -> going when {condition}
                }} }}"
            ));
            for update in 1..=rate {
                assert_moved(
                    play.update(1.0 / rate as f32).root(),
                    [0.0, 0.0, update as f32 / rate as f32],
                    0.0,
                );
            }
        }
    }
}

#[test]
fn a_state_can_run_several_times_in_one_step() {
    let mut play = play(
        "clip c = \"Quick\" { once, root_motion, at 0s: A, at 0.1s: B }
        graph g on body {
            var runs = 0
            let pose = machine m {
                state a {
                    runs += 1
                    c
                }
                a -> a when done do { emit C }
            }
            output ran = runs
            pose
        }",
    );
    assert_eq!(heard(&mut play, &[0.25, 0.1]), "ABCABCA|BCA");
    assert_eq!(play.get::<i32>("ran"), 2);
    assert_moved(play.evaluate().root(), [0.0, 0.0, 3.5], 0.0);
}

#[test]
fn a_trigger_is_not_seen_by_a_state_that_is_entered_later_in_the_step() {
    let mut play = play(
        "graph g(go: trigger) on body { machine m {
            state a = \"Stand\"\nstate b = \"Stand\"
            state c {
                if go { emit C }
                \"Stand\"
            }
            a -> b when go do { emit A }
            b -> a when go && elapsed > 0.05s
            b -> c when elapsed > 0.1s do { emit B }
        } }",
    );
    assert_eq!(heard(play.fire("go", ()), &[0.25]), "AB");
}

#[test]
fn a_state_is_not_run_through_while_another_way_out_of_it_holds() {
    let mut play = play(
        "graph g(dead = true) on body { machine m {
            state a = \"Stand\"\nstate b = \"Stand\"\nstate c = \"Stand\"\nstate d = \"Stand\"
            a -> b when elapsed > 0.1s do { emit A }
            b -> d when dead do { emit B }
            b -> c when elapsed > 0.1s do { emit C }
        } }",
    );
    assert_eq!(heard(&mut play, &[0.25, 0.25]), "A|B");
}

#[test]
fn a_node_in_a_condition_carries_on_through_the_step() {
    let mut play = play(
        "graph g(on = false) on body { machine m {
            state a = \"Stand\"\nstate b = \"Stand\"
            a -> b when fade(on, 10s) > 0.5 && elapsed > 0.1s do { emit A }
        } }",
    );
    assert_eq!(heard(play.update(0.01).set("on", true), &[1.0, 3.0, 1.5]), "||A");
}

#[test]
fn a_fade_goes_as_far_in_one_step_as_its_weights_say() {
    // The share of the fade that the new clip has, on average.
    for (easing, mean) in [("", 0.5), ("ease_in", 1.0 / 3.0), ("smooth", 0.5), ("inertial", 0.5)] {
        for rate in RATES {
            let mut play = play(&format!(
                "clip slow = \"Ahead\" {{ root_motion }}\nclip fast = \"Long\" {{ root_motion }}
                graph g(on = false) on body {{ if on over 0.3s {easing} {{ fast }} else {{ slow }} }}"
            ));
            play.update(0.5).set("on", true);
            let mut speed = 1.0;
            for _ in 0..rate {
                let now = play.update(1.0 / rate as f32).root_motion().position[2] * rate as f32;
                assert!(
                    (-1e-3..=7.0 / rate as f32 + 1e-3).contains(&(now - speed)),
                    "{speed} to {now}, {easing} at {rate}"
                );
                speed = now;
            }
            assert_moved(play.root(), [0.0, 0.0, 0.5 + 0.3 * (1.0 + mean) + 0.7 * 2.0], 0.0);
        }
    }
}

#[test]
fn every_kind_of_jump_blends_the_speed_of_the_root() {
    for (pose, logic) in [
        ("play(if on { fast } else { slow })", ""),
        ("blend1d(0, [0: if on { fast } else { slow }])", ""),
        ("slow |> slot(Body)", "if entered { m.start() }\nif rose(on) { m.jump(b) }"),
    ] {
        let mut play = play(&format!(
            "clip slow = \"Ahead\" {{ root_motion }}\nclip fast = \"Long\" {{ root_motion }}
            slot Body\nmontage m in Body {{ section a = slow\nsection b = fast }}
            graph g(on = false) on body {{ {logic}\n{pose} }}"
        ));
        play.update(0.5).set("on", true);
        // The integral of a smooth step from 1 to 2 m/s, over each half of 0.2 s.
        for metres in [0.1 + 0.01875, 0.1 + 0.08125, 0.2] {
            assert_close(play.update(0.1).root_motion().position[2], metres);
        }
    }
}

const MONTAGE: &str = "slot Body
    montage m in Body {
        fade in 0.2s, out 0.4s
        section all = \"Ahead\" { root_motion, at 0s: A, at 0.6s: B, at 1s: C }
    }
    montage n in Body { section all = \"Stand\" }";

#[test]
fn a_montage_sends_nothing_after_its_ending() {
    for (name, act) in [("m", Instance::stop as fn(&mut _, _)), ("n", Instance::start)] {
        let mut play = play(&format!(
            "{MONTAGE}\ngraph g on body {{ let p = rest_pose() |> slot(Body)\noutput b = p.fired(B)\np }}"
        ));
        play.each(|graph, it| it.start(graph.montage("m").unwrap()));
        assert_eq!(heard(&mut play, &[0.55]), "A");
        play.each(|graph, it| act(it, graph.montage(name).unwrap()));
        assert_eq!(heard(&mut play, &[0.1]), "Ended");
        assert!(!play.get::<bool>("b"));
    }
}

#[test]
fn a_montage_that_a_graph_starts_plays_from_that_moment_and_sends_all_its_events() {
    for start in [
        "if go { m.start() }",
        "if lead.fired(Cue) { m.start() }",
        "if previous(n.playing) && !n.playing { m.start() }",
    ] {
        for rate in RATES {
            let mut play = play(&format!(
                "{MONTAGE}\nevent Cue\nclip cue = \"Stand\" {{ once, at 0.6s: Cue }}
                graph g(go: trigger) on body {{ let lead = play(cue)\n{start}\nrest_pose() |> slot(Body) }}"
            ));
            let delay = match start {
                _ if start.contains("go") => 0.0,
                _ if start.contains("Cue") => 0.6,
                _ => 1.0 / 1.1,
            };
            play.fire("go", ()).each(|graph, it| {
                if start.contains("n.playing") {
                    it.start_at_rate(graph.montage("n").unwrap(), 1.1);
                }
            });
            let steps = vec![1.0 / rate as f32; rate as usize];
            let mut sent = heard(&mut play, &steps);
            let played = 1.0f32 - delay;
            let by_now = match played {
                ..0.2 => played * played / 0.4,
                ..0.6 => played - 0.1,
                _ => 0.7,
            };
            assert_moved(play.root(), [0.0, 0.0, by_now], 0.0);
            sent += &*heard(&mut play, &steps);
            assert!(sent.replace('|', "").ends_with("ABCEnded"), "{sent} by `{start}` at {rate}");
            assert_moved(play.root(), [0.0, 0.0, 0.7], 0.0);
        }
    }
}

#[test]
fn a_command_that_follows_an_event_does_not_undo_it() {
    let mut play = play(&format!(
        "{MONTAGE}\ngraph g on body {{
            if entered {{ m.start() }}
            let p = rest_pose() |> slot(Body)
            if p.fired(B) {{ m.stop() }}
            p
        }}"
    ));
    assert_eq!(heard(&mut play, &[0.75, 0.25]), "AB|Ended");
}

#[test]
fn every_clock_keeps_time_for_a_day() {
    let graph = graph(
        "curve T\nclip c = \"Ahead\" { curve T = [0s: 0, 1s: 1] }
        graph g(rate = 1.1) on body {
            let group = sync(rate)
            output times = [play(c, rate: rate).curve(T), blend1d(0, [0: c], rate: rate).curve(T), ping_pong(c, rate).curve(T)]
            let pose = machine m {
                state a = play(c, sync: group)
                state b {
                    output since = elapsed
                    play(c, sync: group)
                }
                a -> b when elapsed > 1s
                b -> a when elapsed >= 86_399s do { emit A }
            }
            let unused = machine slow {
                state a = \"Stand\"
                state b = \"Stand\"
                a -> b when elapsed > 1s over 172_800s
            }
            output weight = slow.weight(b)
            output shared = pose.curve(T)
            output falling = track_motion(vec3(0, -10, 0), on_ground: false).time_since_apex
            pose
        }",
    );
    let (mut instance, dt) = (graph.spawn(), 0.9f32);
    let count = (86_399.5 / f64::from(dt)) as u32;
    (0..count).for_each(|_| instance.update(dt));
    let now = f64::from(dt) * f64::from(count);
    let get = |it: &Instance, name| f64::from(it.get::<f32>(graph.output(name).unwrap()).unwrap());
    let played = now * f64::from(1.1f32);
    let [play, blend, ping_pong]: [f32; 3] = instance.get(graph.output("times").unwrap()).unwrap();
    let found = [play.into(), blend.into(), get(&instance, "shared"), ping_pong.into()];
    let expected = [played % 1.0, played % 1.0, played % 1.0, 1.0 - (played % 2.0 - 1.0).abs()];
    found
        .iter()
        .zip(expected)
        .for_each(|(found, it)| assert!((found - it).abs() < 1e-3, "{found:?} for {it}"));
    // These are the nearest floats to the truth.
    assert_eq!(
        [get(&instance, "since"), get(&instance, "falling")],
        [now - 1.0, now].map(|it| f64::from(it as f32))
    );
    assert!((get(&instance, "weight") - (now - 1.0) / 172_800.0).abs() < 1e-7);
    for (dt, sent) in [((86_400.0 - now - 5e-4) as f32, ""), (1e-3, "A")] {
        instance.update(dt);
        assert_eq!(names(&instance), sent);
    }
}

#[test]
fn a_jump_of_motion_matching_blends_the_speed_of_the_root() {
    let script = "asset dummy = \"std:mannequin\"
        database standing from \"Idle\"
        database running from \"Run\"
        graph g(go = false) on dummy {
            match_motion(if go { running } else { standing }, predict_trajectory(vec3(0)), over: 0.25s, bend: no_bending)
        }";
    let graph = load_with(Engine::new(), script, &[]).unwrap().graphs()[0].clone();
    let mut instance = graph.spawn();
    instance.update(0.1);
    instance.set(graph.input("go").unwrap(), true);
    for frame in 0..30 {
        instance.update(1.0 / 60.0);
        let gone = ((frame as f32 + 0.5) / 15.0).min(1.0);
        let (speed, expected) =
            (instance.root_motion().position[2] * 60.0, 3.5 * gone * gone * (3.0 - 2.0 * gone));
        assert!((speed - expected).abs() < 0.05, "{speed} for {expected} in frame {frame}");
    }
}

/// What a graph sends in two seconds is the same at each rate.
fn assert_sends(graph: &str, expected: &str) {
    for rate in RATES {
        let mut play = play(graph);
        let sent = heard(play.fire("go", ()), &vec![1.0 / rate as f32; 2 * rate as usize]);
        assert_eq!(sent.replace('|', ""), expected, "at {rate}");
    }
}

#[test]
fn a_transition_sees_an_event_only_at_its_instant() {
    assert_sends(
        "clip c = \"Ahead\" { at 0.42s: A, at 0.95s: A }
        graph g(go: trigger) on body { machine m {
            state a = c
            state b = \"Stand\"
            a -> b when fired(A) && elapsed > 0.43s do { emit B }
        } }",
        "AAB",
    );
}

#[test]
fn a_transition_does_not_see_a_window_that_has_closed() {
    let mut play = play(
        "window Cancel\nclip c = \"Ahead\" { during 0.1s..0.2s: Cancel }
        graph g(go: trigger) on body { machine m {
            state a = c
            state b = \"Stand\"
            a -> b when active(Cancel) && go do { emit B }
        } }",
    );
    assert_eq!(heard(play.update(0.25).fire("go", ()), &[0.9]), "");
    assert_eq!(heard(play.fire("go", ()), &[0.25]), "B");
}

#[test]
fn a_transition_sees_a_montage_that_has_just_been_started() {
    assert_sends(
        "slot Body\nmontage m in Body { section all = \"Ahead\"[0s..0.93s] { at 0.9s: C } }
        graph g(go: trigger) on body { machine k {
            state a = \"Stand\"
            state b = \"Stand\"
            state c = \"Stand\"
            a -> b when elapsed > 0.3s do { m.start() }
            b -> c when !m.playing && elapsed > 0.1s do { emit A }
        } |> slot(Body) }",
        "CEndedA",
    );
}

#[test]
fn a_state_that_is_done_as_it_is_entered_goes_back_at_once() {
    for rate in RATES {
        let mut play = play(
            "clip run = \"Ahead\" { root_motion }\nclip flinch = \"Stand\"[0s..0.2s] { once, at 0.1s: B }
            graph g(go: trigger) on body { machine m over 0.2s {
                state a = run
                state b = flinch
                a -> b when go
                b -> a when done do { emit A }
            } }",
        );
        play.update(0.5).fire("go", ());
        let sent = heard(&mut play, &vec![1.0 / rate as f32; rate as usize]);
        assert!(sent.starts_with('A') && sent.replace('|', "") == "AB", "{sent} at {rate}");
        assert_moved(play.root(), [0.0, 0.0, 1.5], 0.0);
    }
}

#[test]
fn a_layer_that_plays_once_sends_its_events_through_an_exit_by_done() {
    assert_sends(
        "clip swing = \"Ahead\"[0s..0.5s] { once, at 0.4s: A }\nclip legs = \"Ahead\"[0s..0.5s]
        graph g(go: trigger) on body { machine m {
            state a = play(legs) |> layer(swing, mask: \"hips\"..)
            state b = \"Stand\"
            a -> b when done over 0.2s inertial
        } }",
        "A",
    );
}

#[test]
fn motion_matching_leaves_a_clip_before_a_long_step_would_pass_its_end() {
    let script = "asset dummy = \"std:mannequin\"
        clip run = \"Run\" { once }
        database running from run
        graph g on dummy { match_motion(running, predict_trajectory(vec3(0, 0, 3.5))) }";
    let mut instance = load_with(Engine::new(), script, &[]).unwrap().graphs()[0].spawn();
    (0..16).for_each(|_| instance.update(0.25));
    let gone = instance.root().position[2];
    assert!((gone - 14.0).abs() < 0.01, "{gone}");
}
