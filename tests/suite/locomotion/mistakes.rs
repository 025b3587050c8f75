//! A mistake in the use of `std:locomotion` is shown once, in the user's own script.

use posec_tests::{SCRIPT, load};

use super::*;

const GRAPH: &str = "graph hero(stick: vec3) on body { roam(stick) }";

/// `line` is in the line of the only error, and `wanted` is in its text.
#[track_caller]
fn assert_refused(script: &str, line: &str, wanted: &str) {
    let error = load(script).expect_err("it is refused");
    let [only] = error.diagnostics() else { panic!("{error}") };
    let shown = script.lines().nth(only.line() as usize - 1).filter(|_| only.file() == SCRIPT);
    assert!(
        shown.is_some_and(|it| it.contains(line)) && error.to_string().contains(wanted),
        "{error}"
    );
}

#[test]
fn a_missing_retarget_is_shown_at_the_graph() {
    let script = with_library(GRAPH).replace("retarget stand_in -> body", "");
    assert_refused(&script, "graph hero", "declare `retarget stand_in -> body`");
}

#[test]
fn a_skeleton_without_the_chains_is_told_to_meet_biped() {
    let wanted = "needs a skeleton that meets `Biped`";
    let none = "// use \"std:locomotion\" for this.\n  use \"std:locomotion\"\ngraph hero on stand_in { roam(vec3(0)) }";
    assert_refused(none, "graph hero", wanted);
    assert_refused(&with_library(&GRAPH.replace("on body", "on stand_in")), "graph hero", wanted);
}

#[test]
fn a_name_that_it_has_too_is_the_user_s_own() {
    let script = with_library(&format!("struct Way {{ to: vec3 }}\n{GRAPH}"));
    assert!(load(&script).unwrap().warnings().is_empty());
}

#[test]
fn a_gait_that_keeps_its_travel_is_refused() {
    let stops = "[stand_in_stops.\"StopForwardL\", stand_in.\"RunStop\"]";
    let way = format!("forward = Way(stand_in_starts.\"StartForward\", {stops}, {stops}, 1s)");
    for member in ["walking = stand_in.\"Stride\"", "running_left = plain", &way] {
        let layers =
            format!("clip plain = stand_in.\"Jog\"\nlayers Own: Gaits {{\n{member}\n}}\n{GRAPH}");
        assert_refused(&with_library(&layers), member, "which is not `in_place`");
    }
    let fine = "clip jog = stand_in.\"Jog\" { root_motion }\nlayers Own: Gaits { running = jog, standing = stand_in.\"Hurt\" }";
    load(&with_library(fine)).unwrap();
}

#[test]
fn a_misspelt_name_lists_the_scripts_that_there_are() {
    assert_refused("use \"std:locomotoin\"\n", "use", "\"std:locomotion\"");
}
