//! What a script can ask of a clip's turn and its markers, and of a sync group.

use super::*;

/// The value of each of some float expressions, after one update.
fn values<const N: usize>(declarations: &str, expressions: [&str; N]) -> [f32; N] {
    let outputs: String =
        (0..N).map(|at| format!("output o{at} = {}\n", expressions[at])).collect();
    let mut play =
        mannequin(&format!("{declarations}\ngraph g on body {{\n{outputs}rest_pose() }}"));
    play.update(STEP);
    std::array::from_fn(|at| play.get(&format!("o{at}")))
}

#[track_caller]
fn assert_all<const N: usize>(found: [f32; N], wanted: [f32; N], tolerance: f32) {
    assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance), "{found:?}");
}

#[test]
fn a_clip_s_turn_is_to_the_left_and_does_not_wrap() {
    let clips = "clips turns = dummy.\"Turn*\" { once, in_place }
        clip other = mirror(turns.\"TurnLeft90\")
        clip arc = \"ArcWalkLeft\" { root_motion }
        clip walk = \"Walk\" { in_place }";
    let found = values(
        clips,
        [
            "turns.\"TurnLeft90\".turn / 1deg",
            "turns.\"TurnLeft180\".turn / 1deg",
            "turns.\"TurnRight180\".turn / 1deg",
            "other.turn / 1deg",
            "walk.turn / 1deg",
            "arc.turn_at(0s) / 1deg",
            "arc.turn_at(0.5s) / 1deg",
            "other.turn_at(99s) / 1deg",
            "other.turn_at(-1s) / 1deg",
        ],
    );
    assert_all(found, [90.0, 180.0, -180.0, -90.0, 0.0, 0.0, 45.0, -90.0, 0.0], 0.1);
}

#[test]
fn markers_are_counted_from_the_start_and_the_end_is_one_more() {
    let clips = "clip marked = \"Walk\" { marker b at 4f, a at 12f }
        clip edged = \"Walk\" { marker a at 1f, b at 16f, c at 31f }
        clip bare = \"Walk\" { once }";
    let counts = [
        "marked.markers_at(0f)",
        "marked.markers_at(2f)",
        "marked.markers_at(10f)",
        "marked.markers_at(22f)",
        "marked.markers_at(99s)",
        "marked.markers_at(-1s)",
        "edged.markers_at(8f)",
        "edged.markers_at(32f)",
        "bare.markers_at(8f)",
    ];
    assert_all(values(clips, counts), [0.0, 0.5, 1.75, 2.5, 3.0, 0.0, 0.5, 2.0, 0.25], 1e-4);

    let times = [
        "marked.time_at_markers(0.5)",
        "marked.time_at_markers(1.75)",
        "marked.time_at_markers(2.5)",
        "marked.time_at_markers(9)",
        "marked.time_at_markers(-1)",
        "bare.time_at_markers(0.25)",
    ];
    assert_all(values(clips, times).map(|it| it * 30.0), [2.0, 10.0, 22.0, 32.0, 0.0, 8.0], 1e-3);
}

fn in_step(group: &str) -> Play {
    mannequin(&format!(
        "clip walk = \"Walk\" {{ in_place }}
        graph g(start = 0.0) on body {{
            let group = {group}
            let pose = play(walk, sync: group)
            output phase = group.phase
            output none = no_sync.phase
            pose
        }}"
    ))
}

#[test]
fn a_group_s_phase_goes_round_once_in_each_cycle() {
    for (group, cycle) in [("sync()", 64.0), ("sync(2)", 32.0), ("stride(0.7)", 128.0)] {
        let mut play = in_step(group);
        // A group learns of its clips in its first update, and can tell how far it goes only after that.
        assert_eq!(play.update(STEP).get::<f32>("phase"), 0.0);
        for frame in 2..150 {
            let phase: f32 = play.update(STEP).get("phase");
            let off = (phase - frame as f32 / cycle).rem_euclid(1.0);
            assert!(
                (0.0..=1.0).contains(&phase) && off.min(1.0 - off) < 0.01,
                "{group}: {phase} at {frame}"
            );
        }
        assert_eq!(play.get::<f32>("none"), 0.0);
    }
}

#[test]
fn a_stride_begins_at_its_start_and_then_ignores_it() {
    let mut plain = in_step("stride(1.4)");
    (0..17).for_each(|_| _ = plain.step(STEP));
    for start in [0.25f32, 1.25, -0.75] {
        let mut play = in_step("stride(1.4, start: start)");
        play.set("start", start).step(STEP);
        assert_eq!(play.get::<f32>("phase"), 0.25);
        assert!(play.joint("foot_l").abs_diff_eq(plain.joint("foot_l"), 5e-3));
        assert_close(play.set("start", 0.9f32).step(STEP).get("phase"), 18.0 / 64.0, 2e-3);
    }
}
