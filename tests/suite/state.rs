//! What lasts from frame to frame: `keep`s, outputs and triggers, and what is kept out of them.

use posec::Transform;
use posec_tests::Play;

use crate::short::Short;

/// A graph with a node that counts the updates since it started. Each test runs with the node
/// copied into its callers, and with it too large for that.
fn with_counter(inputs: &str, declarations: &str, body: &str) -> [Play; 2] {
    [1, 300].map(|size| {
        let padding = "0, ".repeat(size);
        Play::script(&format!(
            "node count(step = 1) -> int {{
                 let _ = [{padding}]
                 keep total = 0
                 total += step
                 total
             }}
             {declarations}
             graph main({inputs}) on dummy {{\n{body}\nrest_pose()\n}}"
        ))
    })
}

/// The output `found` after each of some updates, in which the input `on` has these values.
fn found<T: posec::Data, const N: usize>(play: &mut Play, on: [u8; N]) -> [T; N] {
    on.map(|on| play.set("on", on != 0).update(0.1).get("found"))
}

#[test]
fn each_call_site_has_its_own_keeps() {
    let pair = "node pair() -> int { count() + count(10) }";
    for mut play in with_counter("", pair, "output found = [count(), count(2), pair(), pair()]") {
        assert_eq!(play.update(0.1).update(0.1).get::<[i32; 4]>("found"), [2, 4, 22, 22]);
    }
}

#[test]
fn each_turn_of_a_loop_has_its_own_keeps() {
    for turns in [2, 300] {
        let body = format!(
            "let all = [[count(i + j) for j in 0..{turns}] for i in 0..3]
             output found = [all[0][1], all[2][0], all[2][{turns} - 1], count()]"
        );
        for mut play in with_counter("", "", &body) {
            let found = play.update(0.1).update(0.1).get::<[i32; 4]>("found");
            assert_eq!(found, [2, 4, 2 * (turns + 1), 2]);
        }
    }
}

#[test]
fn a_keep_starts_afresh_after_an_update_without_it() {
    let body = "output found = [if on { count() } else { -count() }, count()]";
    for mut play in with_counter("on: bool", "", body) {
        let wanted = [[1, 1], [2, 2], [-1, 3], [-2, 4], [1, 5], [-1, 6]];
        assert_eq!(found::<[i32; 2], _>(&mut play, [1, 1, 0, 0, 1, 0]), wanted);
    }
}

#[test]
fn a_keep_starts_afresh_after_a_return_skips_it() {
    let node = "node both(on: bool) -> [int; 2] {
        let before = count()
        if before > 0 {
            if !on { return [before, 0] }
        }
        [before, count()]
    }";
    for mut play in with_counter("on: bool", node, "output found = both(on)") {
        assert_eq!(found::<[i32; 2], _>(&mut play, [1, 1, 0, 1]), [[1, 1], [2, 2], [3, 0], [4, 1]]);
    }
}

#[test]
fn a_keep_starts_afresh_after_a_break_skips_it() {
    for turns in [2, 300] {
        let body = format!(
            "let before = count()
             var counts = [0; {turns}]
             for i in 0..{turns} {{
                 counts[i] = count()
                 if !on {{ break }}
             }}
             output found = [counts[0], counts[{turns} - 1], min(before, count())]"
        );
        for mut play in with_counter("on: bool", "", &body) {
            let wanted = [[1, 1, 1], [2, 2, 2], [3, 0, 3], [4, 1, 4]];
            assert_eq!(found::<[i32; 3], _>(&mut play, [1, 1, 0, 1]), wanted);
        }
    }
}

#[test]
fn a_keep_starts_afresh_after_a_short_circuit_skips_it() {
    for mut play in with_counter("on: bool", "", "output found = on && count() == 2") {
        assert_eq!(found::<bool, _>(&mut play, [1, 1, 0, 1, 1]), [false, true, false, false, true]);
    }
}

#[test]
fn entered_holds_in_the_first_update_of_a_run() {
    let mut play =
        Play::body("on: bool", "output found = [entered, if on { entered } else { false }]");
    let wanted = [[true, false], [false, true], [false, false], [false, false], [false, true]];
    assert_eq!(found::<[bool; 2], _>(&mut play, [0, 1, 1, 0, 1]), wanted);
}

#[test]
fn a_first_value_is_worked_out_only_on_entry() {
    let mut play = Play::body("n = 2", "keep first = div(6, n)\noutput found = first");
    assert_eq!(play.update(0.1).set("n", 0).update(0.1).get::<i32>("found"), 3);
    assert_eq!(play.faults(), [""; 0]);
}

#[test]
fn an_output_that_is_not_set_stays_as_it_was() {
    for mut play in with_counter("on: bool", "", "if on { output found = count(5) }") {
        assert_eq!(found::<i32, _>(&mut play, [0, 1, 1, 0]), [0, 5, 10, 10]);
    }
}

#[test]
fn a_trigger_holds_for_one_update_and_keeps_its_payload() {
    let mut play = Play::body(
        "hit: trigger<float>, jump: trigger",
        "output fired = [int(hit), int(jump)]\noutput damage = hit.value",
    );
    let seen = |play: &mut Play| (play.update(0.1).get::<[i32; 2]>("fired"), play.get("damage"));
    assert_eq!(seen(&mut play), ([0, 0], 0.0));
    assert_eq!(seen(play.fire("hit", 35f32)), ([1, 0], 35.0));
    assert_eq!(seen(play.fire("jump", ())), ([0, 1], 35.0));
    assert_eq!(seen(&mut play), ([0, 0], 35f32));
}

#[test]
fn nan_and_infinity_leave_a_keep_and_an_output_as_they_were() {
    let mut play = Play::body(
        "x = 2.0",
        "keep kept = vec2(0)
         kept += vec2(1, 1 / x)
         output found = kept
         output ratio = x / x",
    );
    let seen = |play: &mut Play| (play.update(0.1).get("found"), play.get("ratio"));
    assert_eq!(seen(&mut play), ([1f32, 0.5], 1f32));
    assert_eq!(seen(play.set("x", 0f32)), ([1.0, 0.5], 1.0));
    assert_eq!(
        play.faults(),
        [
            "test.pose:2:10: a `keep` was given NaN or infinity",
            "test.pose:4:17: the output `ratio` was given NaN or infinity"
        ]
    );
    assert_eq!(seen(play.set("x", 4f32)), ([2.0, 0.75], 1.0));
    assert_eq!(play.faults(), [""; 0]);
}

#[test]
fn at_first_they_are_zero_or_the_identity() {
    let mut play = Play::body(
        "x = 0.0",
        "keep place = transform(vec3(1), scale: vec3(1 / x))
         keep many = [1 / (x + 99 - i) for i in 0..100]
         output kept = place
         output head = many[0]
         output turn = quat(0 / x, 0, 0, 0)",
    );
    play.update(0.1);
    assert_eq!(play.get::<Transform>("kept"), Transform::IDENTITY);
    assert_eq!((play.get("head"), play.get("turn")), (0f32, [0f32, 0.0, 0.0, 1.0]));
    assert_eq!(play.fault_lines(), [1, 2, 5]);
}

#[test]
fn a_slip_in_the_library_is_laid_at_the_users_call() {
    let mut play = Play::body(
        "x = 1.0, y = 1.0",
        "output a = damp(1 / x)
         output b = damp(1 / y)
         output c = damp(quat(0, 0, 0, 1 / x))
         output d = damp(quat(0, 0, 0, 1 / y))",
    );
    assert_eq!(play.update(0.1).faults(), [""; 0]);
    assert_eq!(play.set("y", 0f32).update(0.1).fault_lines(), [2, 4]);
    assert_eq!(play.set("x", 0f32).set("y", 1f32).update(0.1).fault_lines(), [1, 3]);
    assert_eq!(play.get::<f32>("a"), 1.0);
}

#[test]
fn entered_on_the_right_of_an_operator_tells_of_the_code_around_it() {
    let mut play = crate::stick::play(
        "fn same(flag: bool) -> bool { flag }
        graph g(late = false) on stick { output again = late && !same(entered)\n rest_pose() }",
    );
    assert!(play.update(0.1).set("late", true).update(0.1).get::<bool>("again"));
}
