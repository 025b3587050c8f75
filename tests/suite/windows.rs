//! When a window is active, and what else a pose tells of an update.

use crate::walker::{assert_close, assert_moved, graph, play};

#[test]
fn a_window_of_nine_frames_lasts_nine_frames_on_every_pass() {
    let graph = graph(
        "window Start\nwindow End
        clip c = \"Turn\" { during 0f..9f: Start, during 5f..14f: Open, during 12f..21f: End }
        graph g(rate = 1.0) on body {
            let p = play(c, rate: rate)
            output open = [p.active(Start), p.active(Open), p.active(End)]
            p
        }",
    );
    let open = graph.output::<[bool; 3]>("open").unwrap();
    for (per_frame, rate, passes) in [(1, 1.0f32, 10_000), (2, 1.0, 10_000), (1, -1.0, 1_000)] {
        let mut instance = graph.spawn();
        instance.set(graph.input("rate").unwrap(), rate);
        for update in 0..passes * 21 * per_frame {
            instance.update(1.0 / (30 * per_frame) as f32);
            let frame = update / per_frame % 21;
            let frame = if rate < 0.0 { 20 - frame } else { frame };
            let expected = [0, 5, 12].map(|start| (start..start + 9).contains(&frame));
            assert_eq!(instance.get(open), Some(expected), "update {update} at {rate}");
        }
    }
}

/// A `#` for each step after which the window is active.
fn active(options: &str, pose: &str, steps: &[f32]) -> String {
    let mut play = play(&format!(
        "clip c = \"Ahead\" {{ {options} }}
        graph g on body {{ keep t = 0s\nt += dt\nlet p: Pose = {pose}\noutput open = p.active(Open)\np }}"
    ));
    steps.iter().map(|&dt| if play.update(dt).get("open") { '#' } else { '.' }).collect()
}

#[test]
fn a_window_is_active_in_a_step_that_ends_in_it_or_jumps_it() {
    let middle = "during 0.4s..0.5s: Open";
    assert_eq!(active(middle, "c", &[0.3, 0.3, 0.3, 0.55, 0.0, 0.1, 3.0]), ".#.##.#");
    assert_eq!(active(middle, "play(c, start: 0.6s)", &[0.1]), ".");
    assert_eq!(active("once, during 0.5s..: Open", "c", &[0.25; 6]), "..##..");
    assert_eq!(active("once, during ..0.5s: Open", "play(c, rate: -1)", &[0.25; 6]), "..##..");
    assert_eq!(active("during ..0.5s: Open", "c", &[0.0, 0.5, 0.25]), "##.");
    assert_eq!(active("during 0.5s..: Open", "play(c, rate: -1)", &[0.0, 0.5, 0.25]), "##.");
}

#[test]
fn a_window_ignores_fade_in_and_closes_on_fade_out() {
    let (whole, steps) = ("during 0s..1s: Open", [0.125; 6]);
    let faded = "if t > 0.2 && t < 0.6 over 1s { c } else { \"Stand\" }";
    assert_eq!(active(whole, faded, &steps), ".###..");
    for weighed in
        ["blend(\"Stand\", c, t - 0.3)", "layer(\"Stand\", c, mask: upper, weight: t - 0.3)"]
    {
        assert_eq!(active(whole, weighed, &steps), "..####", "{weighed}");
    }
}

#[test]
fn a_pose_tells_what_is_left_at_its_rate() {
    let script = "clip c = \"Long\" { once, root_motion, during 0.5s..1.5s: Open }
        graph g(rate = 1.0) on body {
            let p = mix([3: play(c, rate: rate), 1: \"Stand\"]) |> layer(\"Quick\", mask: upper)
            output remaining = p.remaining
            output time = p.time_left(Open)
            output travel = p.travel_left(Open)
            p
        }";
    for rate in [2.0f32, -2.0] {
        let mut play = play(script);
        play.set("rate", rate);
        // A step of no time shows no rate, so its seconds are the clip's own.
        for (dt, remaining, time) in
            [(0.0, 2.0, 0.0), (0.125, 0.875, 0.0), (0.25, 0.625, 0.375), (1.0, 0.0, 0.0)]
        {
            assert_close(play.update(dt).get("remaining"), remaining);
            assert_close(play.get("time"), time);
            assert_moved(play.get("travel"), [0.0, 0.0, time * rate * 2.0], 0.0);
        }
    }
}

#[test]
fn the_travel_left_is_measured_in_any_clip() {
    for root in ["", "in_place"] {
        let mut play = play(&format!(
            "clip c = \"Long\" {{ {root}\nduring 0s..1s: Open }}
            graph g on body {{ let p = play(c)\noutput travel = p.travel_left(Open)\np }}"
        ));
        assert_moved(play.update(0.25).get("travel"), [0.0, 0.0, 1.5], 0.0);
    }
}

#[test]
fn a_pose_tells_the_curves_that_it_will_have() {
    for (pose, expected) in [
        ("c", 2.0),
        ("blend(c, \"Stand\", 0.25)", 1.75),
        ("layer(\"Stand\", c, mask: upper, weight: 0.5)", 1.5),
        ("with_curve(c, Grip, 7)", 7.0),
        ("with_curve(c, Other, 7)", 2.0),
        ("blend(with_curve(c, Grip, 7), rest_pose(), 0.5)", 4.0),
    ] {
        let mut play = play(&format!(
            "curve Grip = 1\ncurve Other\nclip c = \"Ahead\" {{ curve Grip = [0s: 0, 1s: 4] }}
            graph g on body {{ let p: Pose = {pose}\noutput grip = p.curve(Grip)\np }}"
        ));
        assert_close(play.step(0.5).get("grip"), expected);
        assert_close(play.curve("Grip"), expected);
    }
}
