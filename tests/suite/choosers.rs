//! Choosers that draw among their rows, or take the best.

use posec_tests::Play;

use crate::stick::{assert_at, play};

/// A graph whose output is a call of a chooser.
fn choosing(chooser: &str) -> Play {
    play(&format!(
        "{chooser}\ngraph g(x = 0.0) on stick {{ output picked = int(pick(x))\nrest_pose() }}"
    ))
}

fn draws(play: &mut Play, x: f32, count: usize) -> Vec<i32> {
    (0..count).map(|_| play.set("x", x).update(0.1).get("picked")).collect()
}

const WEIGHTED: &str =
    "0.. => 0 weight 5\n0.. => 1\n1.. => 2 weight x\n0.. => 3 weight 0\nelse => 4";

#[test]
fn draws_follow_the_weights_of_the_rows_that_match() {
    for result in ["int", "float"] {
        let mut play =
            choosing(&format!("random chooser pick(x: float) -> {result} {{\n{WEIGHTED}\n}}"));
        let shares = [
            (4.0, [0.5, 0.1, 0.4, 0.0, 0.0]),
            (0.5, [5.0 / 6.0, 1.0 / 6.0, 0.0, 0.0, 0.0]),
            (-1.0, [0.0, 0.0, 0.0, 0.0, 1.0]),
        ];
        for (x, shares) in shares {
            let drawn = draws(&mut play, x, 4000);
            for (row, share) in (0..).zip(shares) {
                let found = drawn.iter().filter(|&&it| it == row).count() as f64 / 4000.0;
                let deviation = f64::sqrt(share * (1.0 - share) / 4000.0);
                assert!((found - share).abs() <= 4.0 * deviation, "row {row} at {x}: {found}");
            }
        }
    }
}

#[test]
fn a_seed_settles_the_draws() {
    let mut play = choosing(&format!("random chooser pick(x: float) -> int {{\n{WEIGHTED}\n}}"));
    let [first, other, again] =
        [1, 2, 1].map(|seed| draws(play.each(|_, it| it.seed(seed)), 4.0, 50));
    assert!(first == again && first != other);
}

const FRESH: &str = "random chooser pick(x: float) -> int {
    no_repeat
    _ => 0 weight 100
    0.. => 1
    0.. => 2
}";

#[test]
fn no_repeat_repeats_only_a_row_that_stands_alone() {
    let mut play = choosing(FRESH);
    let drawn = draws(&mut play, 1.0, 200);
    assert!(drawn.windows(2).all(|pair| pair[0] != pair[1]));
    assert!((0..3).all(|row| drawn.contains(&row)));
    assert_eq!(draws(&mut play, -1.0, 3), [0; 3]);
}

#[test]
fn no_repeat_remembers_across_entries_of_a_state() {
    let mut play = play(&format!(
        "{FRESH}\ngraph g(again: trigger) on stick {{
            machine idling {{
                state fidget {{ keep row = pick(1)\noutput picked = row\nrest_pose() }}
                fidget -> fidget when again
            }}
        }}"
    ));
    let mut last: i32 = play.update(0.1).get("picked");
    for _ in 0..50 {
        assert_eq!(play.update(0.1).get::<i32>("picked"), last);
        let row = play.fire("again", ()).update(0.1).get("picked");
        assert_ne!(std::mem::replace(&mut last, row), row);
    }
}

#[test]
fn the_best_row_is_the_first_that_matches_with_the_highest_score() {
    let mut play = choosing(
        "best chooser pick(x: float) -> float {
            0.. => 0 score -abs(x - 1)
            0.. => 1 score -abs(x - 3)
            9.. => 2 score -100
            5..6 => 3 score 1
            else => 4
        }",
    );
    let picked = [0.0, 2.0, 2.1, 5.5, 10.0, -1.0].map(|x| draws(&mut play, x, 1)[0]);
    assert_eq!(picked, [0, 0, 1, 3, 1, 4]);
}

#[test]
fn a_score_that_is_not_a_number_loses() {
    let mut play =
        choosing("best chooser pick(x: float) -> int {\n_ => 0 score x / x\n_ => 1 score -1\n}");
    assert_eq!([1.0, 0.0].map(|x| draws(&mut play, x, 1)[0]), [0, 1]);
}

#[test]
fn a_ranked_chooser_gives_clips() {
    let mut play = play(
        r#"best chooser pick(x: float) -> Clip {
                _ => "X" score 1
                _ => "Y" score x
            }
        graph g(x = 2.0) on stick { pick(x) }"#,
    );
    assert_at(play.step(0.5), "base", [0.0, 0.25, 0.0]);
}

#[test]
fn a_chooser_without_parameters_draws_anew_at_each_call() {
    let mut play = play(
        "random chooser coin() -> int {\n_ => 0\n_ => 1\n}
        graph g() on stick {
            var heads = 0
            for _i in 0..400 { heads += coin() }
            output total = heads
            rest_pose()
        }",
    );
    assert!((160..240).contains(&play.update(0.1).get::<i32>("total")));
}
