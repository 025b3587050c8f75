//! Clips that keep in step, by markers, by phase and by distance.

use posec_tests::Play;

use crate::stick::position;
use crate::walker::{assert_close, assert_moved, graph, heard, play};

/// Checks the times of a 1 s clip and a 2 s one, blended evenly, after each step.
#[track_caller]
fn assert_times(a: &str, short: &str, long: &str, steps: &[(f32, [f32; 2])]) {
    for pose in
        ["blend1d(0.5, [0: a, 1: b])", "blend(play(a, sync: group), play(b, sync: group), 0.5)"]
    {
        let mut play = play(&format!(
            "curve Ta\ncurve Tb
            clip plain = \"Ahead\" {{ {short}\ncurve Ta = [0s: 0, 1s: 2] }}
            clip a = {a}
            clip b = \"Long\" {{ {long}\ncurve Tb = [0s: 0, 2s: 4] }}
            graph g on body {{ let group = sync()\n{pose} }}",
        ));
        play.update(0.0);
        for &(dt, [a, b]) in steps {
            assert_close(play.step(dt).curve("Ta"), a);
            assert_close(play.curve("Tb"), b);
        }
    }
}

#[test]
fn clips_without_markers_share_a_phase() {
    assert_times("plain", "", "", &[(0.375, [0.25, 0.5]), (1.875, [0.5, 1.0])]);
}

#[test]
fn uneven_markers_are_reached_together() {
    // From left to right takes 0.2 s and 1.4 s, so 0.8 s; and back again 0.8 s and 0.6 s, so 0.7 s.
    let long = "marker right at 0.4s, left at 1s";
    let steps = [
        (0.0, [0.1, 1.0]),
        (0.4, [0.2, 1.7]),
        (0.4, [0.3, 0.4]),
        (0.35, [0.7, 0.7]),
        (3.35, [0.1, 1.0]),
    ];
    assert_times("plain", "marker left at 0.1s, right at 0.3s", long, &steps);
    assert_times("mirror(plain)", "marker right at 0.1s, left at 0.3s", long, &steps);
}

#[test]
fn a_clip_of_two_cycles_keeps_step_with_a_clip_of_one() {
    let long = "marker left at 0s, right at 0.5s, left at 1s, right at 1.5s";
    assert_times(
        "plain",
        "marker left at 0s, right at 0.5s",
        long,
        &[(0.25, [0.25, 0.25]), (1.0, [0.25, 1.25])],
    );
}

#[test]
fn joining_a_group_crosses_nothing() {
    let mut play = play(
        "clip a = \"Ahead\" { root_motion }\nclip b = a { at 0s: A, at 0.25s: B, at 0.8s: C }
        graph g(late = false) on body {
            let group = sync()
            if late { play(b, sync: group) } else { play(a, sync: group) }
        }",
    );
    play.update(0.25).update(0.25).set("late", true);
    assert_eq!(heard(&mut play, &[0.25, 0.125]), "|C");
    assert_moved(play.root(), [0.0, 0.0, 0.875], 0.0);
}

#[test]
fn a_blend_that_plays_once_turns_back_from_its_end_at_once() {
    let mut play = play(
        "clip c = \"Ahead\" { once, root_motion }\ngraph g(rate = 1.0) on body { blend1d(0, [0: c], rate: rate) }",
    );
    play.update(3.0).set("rate", -1.0f32).update(0.25);
    assert_moved(play.root(), [0.0, 0.0, 0.75], 0.0);
}

#[test]
fn a_stride_covers_the_ground_whatever_is_layered_on_it() {
    for pose in [
        "legs",
        "layer(legs, play(\"Stand\", sync: group), mask: upper)",
        "add(legs, play(sway, sync: group))",
    ] {
        let mut play = play(&format!(
            "clip a = \"Ahead\" {{ root_motion, marker left at 0s, right at 0.2s }}
            clip b = \"Long\" {{ root_motion, marker left at 0s, right at 1.5s }}
            clip sway = \"Stand\" {{ additive }}
            graph g(speed = 3.0) on body {{
                let group = stride(speed)
                let legs = blend1d(0.25, [0: a, 1: b], sync: group)
                {pose}
            }}"
        ));
        play.update(0.0);
        for speed in [3.0f32, 0.0, 20.0, -2.0] {
            assert_moved(
                play.set("speed", speed).update(0.3).root_motion(),
                [0.0, 0.0, speed * 0.3],
                0.0,
            );
        }
    }
}

#[test]
fn a_stride_of_standing_clips_keeps_time() {
    let mut play =
        play("clip c = \"Stand\" { at 0.6s: A }\ngraph g on body { play(c, sync: stride(0)) }");
    assert_eq!(heard(&mut play, &[0.0, 0.5, 0.25, 1.0]), "||A|A");
}

#[test]
fn a_walk_and_a_run_stay_in_step_and_at_speed_as_it_sweeps() {
    // The mannequin's gaits begin as the left foot strikes, so this walk begins on the right.
    let mut play = Play::new(
        r#"asset dummy = "std:mannequin"
        event Left
        clip marked = "Walk" { root_motion, markers from "foot_l", "foot_r" }
        clip walk = mirror(marked) { at 16 / 30: Left }
        clip run = "Run" { root_motion, markers from "foot_l", "foot_r", at 0s: Left }
        graph g(speed = 2.45) on dummy { blend1d(speed, [1.4: walk, 3.5: run], sync: stride(speed)) }"#,
    );
    let (dt, mut strikes) = (1.0 / 60.0, Vec::new());
    for update in 0..1200 {
        let speed = 2.45 + (update as f32 / 100.0).sin();
        let moved = play.set("speed", speed).update(dt).root_motion().position[2];
        assert!((moved / dt / speed - 1.0).abs() < 1e-3, "{} at {speed}", moved / dt);
        for (_, weight) in play.events().into_iter().filter(|_| update > 10) {
            assert_close(weight, 1.0);
            strikes.push(update);
            play.evaluate();
            assert!(position(&play, "foot_l").z > position(&play, "foot_r").z + 0.3);
        }
    }
    // A cycle takes from 0.73 to 1.07 seconds.
    assert!(
        strikes.len() > 15 && strikes.windows(2).all(|it| (43..66).contains(&(it[1] - it[0]))),
        "{strikes:?}"
    );
}

#[test]
fn a_foot_must_come_down_in_a_clip_but_need_not_in_a_cut_of_it() {
    let load = |take: &str, cut: &str| {
        posec_tests::load(&format!(
            r#"asset dummy = "std:mannequin"
            clip whole = "{take}" {{ markers from "foot_l", "foot_r" }}
            clip c = whole{cut}
            graph g on dummy {{ c }}"#
        ))
    };
    load("Walk", "[0.1s..0.3s]").unwrap();
    let error = load("Idle", "").unwrap_err().to_string();
    assert!(error.contains("\"foot_l\" never comes down"), "{error}");
}

#[test]
fn a_blend_that_is_layered_over_itself_keeps_its_weights() {
    let mut play = Play::new(
        r#"asset dummy = "std:mannequin"
        event Step
        clip walk = "Walk" { root_motion, at 0.1s: Step }
        graph g on dummy {
            let legs = blend1d(0.3, [0: "Idle", 1: walk], sync: stride(0.5))
            let once = legs |> layer(legs, mask: "spine_01"..)
            once |> layer(once, mask: "head"..)
        }"#,
    );
    play.update(0.0);
    let mut weights = Vec::new();
    for _ in 0..20 {
        let moved = play.update(0.1).root_motion().position[2];
        assert!((moved - 0.05).abs() < 5e-4, "{moved}");
        weights.extend(play.events().into_iter().map(|event| event.1));
    }
    assert!(!weights.is_empty() && weights.iter().all(|it| (it - 0.3).abs() < 1e-5), "{weights:?}");
}

const GAITS: &str = "enum Foot { Left, Right }
    event Step(foot: Foot, volume: float) { min_weight 90% }
    clip walk = \"Ahead\" { marker left at 0s, right at 0.5s\nat 0.05s: Step(Left, 0.2), at 0.6s: Step(Right, 0.2) }
    clip run = \"Long\" { marker left at 0s, right at 1s\nat 1.9s: Step(Left, 1), at 1.05s: Step(Right, 1), at 0.5s: A }
    clip limp = \"Stand\" { at 0.1s: Step(Left, 0.5), at 0.45s: Step(Right, 0.5) }";

#[test]
fn clips_in_step_send_one_event_for_each_step_however_their_weights_change() {
    let mut random = fastrand::Rng::with_seed(3);
    for pose in [
        "blend1d(x, [0: walk, 1: run])",
        "blend2d(vec2(x, y), [vec2(0): walk, vec2(1, 0): run, vec2(0, 1): limp])",
        "blend(play(walk, sync: group), play(run, sync: group), x)",
        "if x > 0.5 over 0.1s { play(run, sync: group) } else { blend1d(y, [0: walk, 1: limp], sync: group) }",
    ] {
        let graph = graph(&format!(
            "{GAITS}\ngraph g(x: float, y: float) on body {{ let group = sync()\n{pose} }}"
        ));
        let step = graph.event::<(posec::Variant, f32)>("Step").unwrap();
        for changes_every in [1, 7, 10_000] {
            let (mut instance, mut feet) = (graph.spawn(), Vec::new());
            for update in 0..2400 {
                for input in ["x", "y"].into_iter().filter(|_| update % changes_every == 0) {
                    let value = [0.0, 1.0, 0.5, random.f32()][random.usize(..4)];
                    instance.set(graph.input(input).unwrap(), value);
                }
                instance.update(1.0 / 60.0);
                for event in instance.events().filter(|event| event.name() == "Step") {
                    assert_close(event.weight(), 1.0);
                    feet.push(event.payload(step).unwrap().0);
                }
            }
            assert!(
                feet.len() >= 39 && feet.windows(2).all(|it| it[0] != it[1]),
                "{pose}, changed every {changes_every}"
            );
        }
    }
}

#[test]
fn a_shared_event_has_the_timing_and_the_payload_of_the_heaviest_clip() {
    // A cycle takes 1.25 s and then 1.75 s. An event that only one clip has keeps that clip's weight.
    for (x, volume, left_at, others) in
        [(0.25f32, 0.2, 0.05 * 1.25, 0.25), (0.75, 1.0, 0.95 * 1.75, 0.75)]
    {
        let mut play = play(&format!(
            "{GAITS}\ngraph g on body {{ let p = blend1d({x}, [0: walk, 1: run])\noutput stepped = p.fired(Step)\np }}"
        ));
        let earlier = play.update(left_at - 0.01).events();
        assert!(earlier.iter().all(|it| it.0 == "Step" || it.1 == others), "{earlier:?}");
        assert_eq!(play.update(0.02).events(), [("Step".to_owned(), 1.0)]);
        assert!(play.get::<bool>("stepped"));
        play.each(|graph, it| {
            let step = graph.event::<(posec::Variant, f32)>("Step").unwrap();
            assert_eq!(
                it.events().find_map(|it| it.payload(step)),
                Some((graph.variant("Foot", "Left").unwrap(), volume))
            );
        });
    }
}
