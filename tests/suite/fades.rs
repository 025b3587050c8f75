//! `if … over` and `match … over`: their weights, what starts afresh in them, and what is muted.

use posec::{Engine, Transform};

use crate::stick::{assert_at, assert_near, play, play_on};

const ENDS: &str = "fn x() -> Pose { sample(\"X\", 1s) }\nfn y() -> Pose { sample(\"Y\", 2s) }\n";

#[test]
fn a_fade_follows_its_easing() {
    for (easing, weights) in [
        ("", [0.25, 0.5, 0.75]),
        ("linear", [0.25, 0.5, 0.75]),
        ("smooth", [0.15625, 0.5, 0.84375]),
        ("ease_in", [0.0625, 0.25, 0.5625]),
        ("ease_out", [0.4375, 0.75, 0.9375]),
        ("[0: 0, 0.5: 0.8, 1: 1]", [0.4, 0.8, 0.9]),
        ("snappy", [0.5, 1.0, 1.0]),
        ("thrice", [0.75, 1.0, 1.0]),
    ] {
        let mut play = play(&format!(
            "{ENDS}let snappy = [0.0: 0.0, 0.5: 1.0]\nfn thrice(t: float) -> float {{ 3 * t }}
            graph g(on: bool) on stick {{ if on over 1s {easing} {{ x() }} else {{ y() }} }}"
        ));
        assert_at(play.step(0.25), "base", [0.0, 1.0, 0.0]);
        for weight in weights.into_iter().chain([1.0; 2]) {
            assert_at(play.set("on", true).step(0.25), "base", [weight, 1.0 - weight, 0.0]);
        }
    }
}

#[test]
fn an_interrupted_fade_goes_on_from_its_weights() {
    for choice in [
        "if n == 0 over 1s { x() } else if n == 1 { y() } else { rest_pose() }",
        "match n over 1s {\n0 => x()\n1 => y()\n_ => rest_pose()\n}",
    ] {
        let mut play = play(&format!("{ENDS}graph g(n: int) on stick {{ {choice} }}"));
        assert_at(play.step(0.25).set("n", 1).step(0.25), "base", [0.75, 0.25, 0.0]);
        assert_at(play.set("n", 2).step(0.0), "base", [0.75, 0.25, 0.0]);
        assert_at(play.step(0.5), "base", [0.375, 0.125, 0.0]);
        assert_at(play.step(0.5), "base", [0.0; 3]);
    }
}

#[test]
fn the_old_branch_runs_on_muted() {
    let mut play = play(
        "event Tick
        graph g(on: bool) on stick {
            var runs = 0
            let pose = if on over 1s { rest_pose() } else {
                keep count = 0
                count += 1
                runs = count
                output heard = count
                emit Tick
                \"X\"
            }
            output ran = runs
            pose
        }",
    );
    let ticks = |play: &mut posec_tests::Play, count: usize| {
        play.each(|_, instance| assert_eq!(instance.events().count(), count));
    };
    ticks(play.step(0.25), 1);
    ticks(play.set("on", true).step(0.25), 0);
    assert_at(&play, "base", [0.5 * 0.75, 0.0, 0.0]);
    assert_eq!([play.get::<i32>("ran"), play.get("heard")], [2, 1]);
    // It still has weight, and starts afresh all the same.
    ticks(play.step(0.25).set("on", false).step(0.25), 1);
    assert_eq!([play.get::<i32>("ran"), play.get("heard")], [1, 1]);
    // It runs through the update in which its weight goes, and no more.
    assert_eq!(play.set("on", true).step(1.0).get::<i32>("ran"), 2);
    assert_eq!(play.step(0.25).get::<i32>("ran"), 0);
}

#[test]
fn additive_branches_fade_and_jump() {
    for (easing, share) in [("linear", 0.25), ("inertial", 0.15625)] {
        let mut play = play(&format!(
            "clip right = \"X\" {{ additive from 0s }}\nclip lift = \"Y\" {{ additive from 0s }}
            graph g(on: bool) on stick {{
                let extra = if on over 1s {easing} {{ sample(lift, 2s) }} else {{ sample(right, 1s) }}
                sample(\"X\", 1s) |> add(inertialize(extra))
            }}"
        ));
        assert_at(play.step(0.25), "base", [2.0, 0.0, 0.0]);
        assert_at(play.set("on", true).step(0.25), "base", [2.0 - share, share, 0.0]);
    }
}

#[test]
fn a_branch_that_turns_out_additive_is_a_fault_and_is_not_blended() {
    let mut play = play(
        "clip lift = \"Y\" { additive from 0s }
        graph g(on: bool, wrong: bool) on stick {
            if on over 1s { sample(\"X\", 1s) } else { sample(if wrong { lift } else { \"Y\" }, 2s) }
        }",
    );
    assert_at(play.step(0.25).set("on", true).step(0.25), "base", [0.25, 0.75, 0.0]);
    assert!(play.faults().is_empty());
    assert_at(play.set("wrong", true).step(0.25), "base", [1.0, 0.0, 0.0]);
    assert!(play.faults()[0].contains("cannot fade with a full one"));
}

#[test]
fn a_joint_without_a_track_fades_to_its_mirrored_rest() {
    let mirrored = Transform { scale: [-1.43, 1.0, 1.0], ..Transform::IDENTITY };
    for (easing, top) in [("linear", ""), ("inertial", ""), ("linear", "|> add(play(wag))")] {
        let script = format!(
            "clip wag = \"Wag\" {{ additive from 0s }}
            graph g(on: bool) on stick {{
                let pose = if on over 1s {easing} {{ \"Bent\" }} else {{ sample(\"Grow\", 1s) }}
                pose {top}
            }}"
        );
        let mut play = play_on(Engine::new(), mirrored, &script);
        for (on, width) in [(false, 2.0), (true, 0.285), (true, -1.43), (true, -1.43)] {
            let across = play.set("on", on).step(0.5).joint("base").x_axis.truncate();
            assert_near(across, [width, 0.0, 0.0], 1e-3);
        }
    }
}

#[test]
fn entered_means_the_same_on_either_side_of_an_operator() {
    let mut play = play(
        "graph g(on: bool) on stick {
            output found = [on && entered, !entered && on, on && !entered, !on || entered]
            rest_pose()
        }",
    );
    let found: [bool; 4] = play.step(0.1).set("on", true).step(0.1).get("found");
    assert_eq!(found, [false, true, true, false]);
}
