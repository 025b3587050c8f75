//! State machines: which transition is taken and when, and what starts afresh.

use posec_tests::{Play, load};

use crate::stick::{assert_at, play};

/// A machine `m` whose states are `a`, `b` and `c`, in a graph with the inputs `p`, `q` and `r`.
fn abc(transitions: &str) -> Play {
    play(&format!(
        "graph g(p: bool, q: bool, r: bool) on stick {{
            keep log = 0
            let pose = machine m {{
                state a = \"X\"\nstate b = \"Y\"\nstate c = rest_pose()
                {transitions}
            }}
            output logged = log
            output in_b = m is b
            output weights = vec3(m.weight(a), m.weight(b), m.weight(c))
            pose
        }}"
    ))
}

#[track_caller]
fn assert_states(play: &mut Play, expected: &str) {
    play.each(|_, instance| {
        let found: Vec<_> = instance.states().map(|(at, state)| format!("{at}:{state}")).collect();
        assert_eq!(found.join(" "), expected);
    });
}

/// Each step is the inputs that are true in an update, a colon, and the state that it ends in.
fn walk(transitions: &str, steps: &str) -> Play {
    let mut play = abc(transitions);
    for (inputs, state) in steps.split(' ').map(|step| step.split_once(':').unwrap()) {
        for input in ["p", "q", "r"] {
            play.set(input, inputs.contains(input));
        }
        assert_states(play.step(0.125), &format!("m:{state}"));
        assert_eq!(play.get::<bool>("in_b"), state == "b");
    }
    play
}

#[test]
fn the_first_transition_that_holds_is_taken_and_no_other() {
    walk("a -> b when p\na -> c when q\nb -> c when p\nc -> a", ":a pq:b pq:c pq:a q:c");
}

#[test]
fn any_and_aliases_leave_out_their_target() {
    let wires = "alias early = a | b\nany -> c when p\nearly -> b when q\nc -> a when r";
    assert_at(&walk(wires, ":a q:b q:b q:b"), "base", [0.0, 0.1875, 0.0]);
    walk(wires, "p:c q:c pr:a");
}

#[test]
fn a_conduit_is_crossed_only_if_an_exit_holds() {
    let wires = "conduit one\nconduit two
        a -> one when p do { log = log * 10 + 1 }
        one -> two when q do { log = log * 10 + 2 }
        two -> b when r do { log = log * 10 + 3 }
        one -> c when r do { log = log * 10 + 4 }
        a -> c when p && q";
    for (steps, log) in [("p:a qr:a pqr:b", 123), ("pr:c", 14), ("pq:c", 0)] {
        assert_eq!(walk(wires, steps).get::<i32>("logged"), log, "{steps}");
    }
}

#[test]
fn any_leaves_out_the_target_beyond_a_conduit() {
    let wires = "conduit way\nany -> way when p\nway -> b\nway -> c";
    walk(wires, ":a p:b p:c p:b :b");
}

#[test]
fn a_state_restarts_by_a_transition_to_itself() {
    let wires = "a -> a when p\na -> b when elapsed >= 0.375s\nb -> c when q";
    assert_at(&walk(wires, ":a :a p:a :a"), "base", [0.25, 0.0, 0.0]);
    walk(wires, ":a :a p:a :a :a :b");
}

#[test]
fn weights_go_on_through_interruptions() {
    let mut play = abc("a -> b when p over 1s\nb -> c when q over 0.5s\nc -> a when r over 1s");
    for (input, weights) in [
        ("p", [0.75, 0.25, 0.0]),
        ("p", [0.5, 0.5, 0.0]),
        ("q", [0.25, 0.25, 0.5f32]),
        ("r", [1.0, 0.0, 0.0]),
    ] {
        assert_eq!(play.set(input, true).step(0.25).get::<[f32; 3]>("weights"), weights);
    }
}

#[test]
fn a_transition_is_taken_in_the_update_in_which_its_condition_comes_true() {
    // Updates are an eighth of a second, and "X" lasts one. A moment between two updates belongs to the second.
    for (pose, condition, updates) in [
        ("play(\"X\", loop: false)", "done", 8),
        ("play(\"X\", loop: true)", "done", 8),
        ("play(\"X\", loop: false)", "done over 0.25s", 6),
        ("play(\"X\", loop: true)", "done over 0.25s", 6),
        ("play(\"X\", loop: false, rate: 2)", "done over 0.25s", 2),
        ("play(\"X\", loop: false, rate: -1)", "done", 8),
        ("play(\"X\", loop: true, rate: -1)", "done", 8),
        ("play(\"X\", loop: true, rate: 3)", "done", 2),
        ("play(\"X\", loop: true, rate: 3)", "done over 0.01s", 2),
        ("play(\"X\", loop: true, rate: 20)", "done", 0),
        ("play(\"X\", loop: true)", "done && elapsed > 1.3s", 10),
        ("blend1d(0.5, [0: \"X\", 1: \"X\"], rate: 3)", "done", 2),
        ("\"Left\"", "done", 0),
        ("play(\"X\", rate: 0.5)", "remaining <= 1s", 8),
        ("\"X\"", "elapsed >= 0.5s", 4),
        ("noted", "fired(Step)", 2),
        ("noted", "active(Open)", 4),
    ] {
        let mut play = play(&format!(
            "event Step\nwindow Open
            clip noted = \"X\" {{ at 0.3s: Step, during 0.6s..0.9s: Open }}
            graph g(again: trigger) on stick {{
                let pose = machine m {{
                    state a = {pose}\nstate b = rest_pose()
                    a -> b when {condition}\nb -> a when again over 0s
                }}
                output left = m is b
                pose
            }}"
        ));
        for visit in 0..2 {
            let stayed = (0..30).take_while(|_| !play.step(0.125).get::<bool>("left")).count();
            assert_eq!(stayed, updates, "{pose} when {condition}, visit {visit}");
            play.fire("again", ());
        }
    }
}

#[test]
fn a_state_that_fades_out_keeps_its_own_elapsed() {
    let mut play = play(
        "graph g(go: bool) on stick { machine m over 1s {
            state a = sample(\"X\", elapsed)
            state b = sample(\"Y\", elapsed)
            a -> b when go
        } }",
    );
    assert_at(play.step(0.5).set("go", true).step(0.25), "base", [0.75 * 0.75, 0.125 * 0.25, 0.0]);
}

#[test]
fn a_transition_sees_a_keep_only_once_it_is_set() {
    let mut play = play(
        "graph g(wait = 0.5) on stick { machine m {
            state a {
                keep until = wait
                \"X\"
            }
            state b = \"Y\"
            a -> b when elapsed >= a.until
            b -> a
        } }",
    );
    for state in ["a", "a", "b", "a", "b"] {
        assert_states(play.step(0.25).set("wait", 0.25f32), &format!("m:{state}"));
    }
}

/// Makes a node too large to be copied into its callers.
fn padding() -> String {
    "keep sum = 0.0\n".to_owned() + &*"sum = sin(sum + dt)\n".repeat(300)
}

#[test]
fn a_nested_machine_starts_afresh_and_loses_no_frame() {
    for padding in [String::new(), padding()] {
        let mut play = play(&format!(
            "node gait() -> Pose {{
                {padding}
                machine inner {{
                    state first = \"X\"\nstate second = \"Y\"
                    first -> second when elapsed >= 0.5s
                }}
            }}
            graph g(go: bool) on stick {{
                let base = machine outer {{
                    state idle = \"Left\"\nstate moving = gait()
                    idle -> moving when go
                    moving -> idle when !go over 0.3s
                }}
                base |> layer(machine face {{ state calm = rest_pose() }}, weight: 0)
            }}"
        ));
        for _ in 0..2 {
            assert_states(play.set("go", false).step(0.25).step(0.25), "outer:idle face:calm");
            assert_at(play.set("go", true).step(0.25), "base", [0.25, 0.0, 0.0]);
            assert_states(&mut play, "outer:moving outer.inner:first face:calm");
            assert_at(play.step(0.25).step(0.25), "base", [0.0, 0.125, 0.0]);
            assert_states(&mut play, "outer:moving outer.inner:second face:calm");
            assert_states(play.set("go", false).step(0.25), "outer:idle face:calm");
        }
    }
}

#[test]
fn a_restart_reaches_keeps_in_large_nodes_loops_and_rigs() {
    let mut play = play(&format!(
        "node count() -> int {{ {}keep n = 0\nn += 1\nn }}
        rig creep() {{
            keep far = 0.0
            far += 1
            local[\"base\"].position = vec3(far, 0, 0)
        }}
        graph g(again: bool) on stick {{ machine m {{
            state a {{
                var total = count() + count()
                for i in 0..100 {{
                    keep turns = 0
                    turns += 1
                    total += turns
                }}
                output counted = total
                rest_pose() |> creep()
            }}
            a -> a when again
        }} }}",
        padding()
    ));
    for (again, updates) in [(false, 1), (false, 2), (true, 1), (true, 1), (false, 2)] {
        assert_eq!(play.set("again", again).step(0.1).get::<i32>("counted"), 102 * updates);
        assert_at(&play, "base", [updates as f32, 0.0, 0.0]);
    }
    assert_at(
        play.set("again", true).update(0.1).set("again", false).step(0.1),
        "base",
        [1.0, 0.0, 0.0],
    );
}

#[test]
fn each_call_and_each_turn_of_a_loop_has_its_own_machine() {
    for (padding, count) in
        [(String::new(), 2), (String::new(), 40), (padding(), 2), (padding(), 40)]
    {
        let mut play = play(&format!(
            "node lamp(on: bool) -> Pose {{
                {padding}
                machine m over 1s {{
                    state dark = rest_pose()\nstate lit = sample(\"X\", 1s)
                    dark -> lit when on
                }}
            }}
            graph g(n: int) on stick {{ mix([1: lamp(i < n) for i in 0..{count}]) }}"
        ));
        assert_at(play.step(0.25).set("n", count / 2).step(0.25), "base", [0.125, 0.0, 0.0]);
        assert_at(play.set("n", count).step(0.25), "base", [0.375, 0.0, 0.0]);
        play.each(|_, instance| assert_eq!(instance.states().count(), count as usize));
    }
}

#[test]
fn a_machine_with_too_many_states_is_refused() {
    let states: String = (0..1025).map(|n| format!("state s{n} = rest_pose()\n")).collect();
    let error = load(&format!("node big() -> Pose {{ machine m {{ {states} }} }}")).err().unwrap();
    assert!(error.to_string().contains("a machine can have at most 1024 states and conduits"));
}
