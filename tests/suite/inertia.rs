//! Jumps, and the inertializers that hide them.

use glam::Vec3;
use posec_tests::Play;

use crate::characters;
use crate::stick::{assert_at, play, position};

const FRAME: f32 = 1.0 / 60.0;

/// Every way to change pose, each chosen by a number. `A` to `D` are clips, and `T` is the time of a fade.
const RESTLESS: &str = "
graph restless(go: int, other: bool) on body {
    machine outer over T {
        state still = A
        state moving = machine inner over T smooth {
            state slow = B
            state fast = C
            slow -> fast when go == 0
            fast -> slow when go == 0 over T inertial
            fast -> fast when go == 1
        }
        state busy = play(if other { D } else { B }, restart: go == 2, over: T)
        state torn = if other over T ease_out { C } else { A }

        any -> still when go == 3 over T inertial
        any -> moving when go == 4 || go == 5
        any -> busy when go == 6 over T ease_in_out
        any -> torn when go == 7 over T [0: 0, 0.4: 0.6, 1: 1]
        moving -> moving when go == 8
        still -> still when go == 8
    }
}";

fn places(play: &Play) -> Vec<Vec3> {
    play.pose().matrices().iter().map(|matrix| Vec3::from_slice(&matrix[3])).collect()
}

/// Raises each joint's longest move in one frame to what it is over some more frames.
fn measure(play: &mut Play, frames: u32, longest: &mut Vec<f32>, mut steer: impl FnMut(&mut Play)) {
    let mut last = places(play.step(FRAME));
    longest.resize(last.len(), 0.0);
    for _ in 0..frames {
        steer(play);
        let now = places(play.step(FRAME));
        for ((longest, from), to) in longest.iter_mut().zip(&last).zip(&now) {
            assert!(to.is_finite());
            *longest = longest.max(from.distance(*to));
        }
        last = now;
    }
    assert_eq!(play.faults(), [""; 0]);
}

/// No joint moves in a frame more than three times as far as it ever does in the clips, unless fades are off.
fn assert_never_pops(load: impl Fn(&str) -> Play, clips: [&str; 4], time: &str, except: &[&str]) {
    let mut in_clips = Vec::new();
    for clip in clips {
        let mut alone = load(&format!("graph alone on body {{ play({clip:?}, loop: false) }}"));
        measure(&mut alone, 240, &mut in_clips, |_| {});
    }
    let names = ["A", "B", "C", "D"].into_iter().zip(clips);
    let names: String = names.map(|(name, clip)| format!("clip {name} = {clip:?}\n")).collect();
    let popping = |time: &str| {
        let mut play = load(&format!("{names}{}", RESTLESS.replace(" T", &format!(" {time}"))));
        let (mut rng, mut longest) = (fastrand::Rng::with_seed(7), Vec::new());
        for every in [1, 2, 4, 9] {
            measure(&mut play, 500, &mut longest, |play| {
                play.set("go", if rng.u32(..every) == 0 { rng.i32(0..10) } else { -1 });
                if rng.u32(..4 * every) == 0 {
                    play.set("other", rng.bool());
                }
            });
        }
        // A joint that no clip moves is allowed its rounding.
        let ratios = longest.iter().zip(&in_clips).map(|(found, own)| found / own.max(1e-5));
        let named = play.graph().joints().map(|joint| joint.0.to_owned()).zip(ratios);
        named.filter(|joint| joint.1 > 3.0).collect::<Vec<_>>()
    };
    let faded = popping(time);
    assert!(faded.iter().all(|joint| except.contains(&joint.0.as_str())), "these pop: {faded:?}");
    assert!(popping("0s").len() > except.len(), "nothing pops even without fades");
}

#[test]
#[ignore = "needs POSEC_TEST_DATA"]
fn the_knight_never_pops() {
    let load = |script: &str| {
        characters::play(&format!("asset body = \"kaykit_knight.glb\"\n{script}"), "characters")
    };
    let clips = ["Idle", "Walking_A", "Running_A", "1H_Melee_Attack_Chop"];
    assert_never_pops(load, clips, "0.75s", &[]);
    // This control bone moves at most 6 mm a frame in any clip, but its places in them are 37 cm apart.
    // No blend can cross that in 12 frames at under five times its pace.
    assert_never_pops(load, clips, "0.2s", &["elbowIK.l"]);
}

#[test]
fn the_mannequin_never_pops() {
    let load = |script: &str| Play::new(&format!("asset body = \"std:mannequin\"\n{script}"));
    assert_never_pops(load, ["Idle", "Walk", "Run", "Flinch"], "0.2s", &[]);
    assert_never_pops(load, ["Idle", "Walk", "Run", "Aim"], "0.5s", &[]);
}

/// A base and a curve that jump from 0 to 1 when `on` is set, hidden over a second.
const JUMPER: &str = "curve Grip = 0
node jumper(on: bool) -> Pose {
    if on over 1s inertial { sample(\"X\", 1s) |> with_curve(Grip, 1) } else { rest_pose() }
}\n";

fn jumper(body: &str) -> Play {
    let mut play = play(&format!("{JUMPER}graph g(on: bool) on stick {{ {body} }}"));
    play.step(0.25).step(0.25).set("on", true);
    play
}

/// A jump from a standstill follows 3t² - 2t³, here at each quarter.
const QUARTERS: [f32; 5] = [0.15625, 0.5, 0.84375, 1.0, 1.0];

#[test]
fn a_jump_of_joints_and_curves_is_hidden() {
    for body in ["jumper(on)", "jumper(on) |> inertialize()"] {
        let mut play = jumper(body);
        for share in QUARTERS {
            assert_at(play.step(0.25), "base", [share, 0.0, 0.0]);
            assert!((play.curve("Grip") - share).abs() < 1e-5);
        }
    }
}

#[test]
fn the_nearest_inertializer_takes_the_jump() {
    // The tail steps after the first inertializer, so only a second that took the jump would smooth it.
    let wag = "layer(sample(\"Wag\", if on { 1s } else { 0s }), mask: tail)";
    for (chain, tails) in [
        (format!("inertialize() |> {wag}"), [1.0; 5]),
        (format!("inertialize() |> {wag} |> inertialize()"), [1.0; 5]),
        (wag.into(), QUARTERS),
    ] {
        let mut play = play(&format!(
            "{JUMPER}skeleton body from stick {{ mask tail = \"tail\".. }}
            graph g(on: bool) on body {{ jumper(on) |> {chain} }}"
        ));
        play.step(0.25).step(0.25).set("on", true);
        for (share, tail) in QUARTERS.into_iter().zip(tails) {
            assert_at(play.step(0.25), "base", [share, 0.0, 0.0]);
            assert_at(&play, "tail", [share + tail, 0.0, -1.0]);
        }
    }
}

#[test]
fn evaluates_can_be_repeated_or_skipped() {
    let mut repeated = jumper("jumper(on)");
    for share in QUARTERS {
        assert_at(repeated.step(0.25).evaluate().step(0.0).evaluate(), "base", [share, 0.0, 0.0]);
    }
    assert_at(jumper("jumper(on)").update(0.25).step(0.25), "base", [0.5, 0.0, 0.0]);
    assert_at(jumper("jumper(on)").update(0.25).update(5.0).evaluate(), "base", [1.0, 0.0, 0.0]);
    assert_at(jumper("jumper(on)").step(0.0), "base", [0.0; 3]);
}

#[test]
fn an_inertializer_forgets_what_it_saw_before_its_branch_was_entered() {
    let mut play = play(&format!(
        "{JUMPER}graph g(on: bool, away: bool) on stick {{
            if away {{ rest_pose() }} else {{ jumper(on) |> inertialize() }}
        }}"
    ));
    play.step(0.25).set("on", true).step(0.25).set("away", true).update(0.1);
    assert_at(play.set("away", false).step(0.1), "base", [1.0, 0.0, 0.0]);
}

#[test]
fn a_change_in_every_frame_is_continuous() {
    for pose in [
        "if odd over 0.2s { sample(\"X\", 1s) } else { rest_pose() }",
        "play(if odd { \"X\" } else { \"Y\" }, start: 0.9s)",
        "play(\"X\", rate: 30, restart: odd)",
        "machine m over 0.2s { state a = play(\"X\", rate: 30)\n a -> a when odd }",
    ] {
        let mut play = play(&format!("graph g(odd: bool) on stick {{ {pose} }}"));
        let mut last = position(play.set("odd", true).step(FRAME).step(FRAME), "base");
        for frame in 0..300 {
            let now = position(play.set("odd", frame % 2 == 0).step(FRAME), "base");
            // The poses lie up to 1 apart, so a fade of 12 frames would move by a twelfth in each.
            assert!(now.distance(last) < 1.0 / 12.0, "{pose}: from {last} to {now}");
            last = now;
        }
    }
}

#[test]
fn a_cut_is_not_carried_on_as_motion() {
    let mut play = play(
        "graph g(go: bool) on stick { machine m {
            state a = rest_pose()
            state b = sample(\"X\", 1s)
            state c = sample(\"X\", 1s)
            a -> b when go
            b -> c over 0.2s inertial
        } }",
    );
    play.step(FRAME).step(FRAME).set("go", true);
    for _ in 0..15 {
        assert_at(play.step(FRAME), "base", [1.0, 0.0, 0.0]);
    }
}

#[test]
fn the_supplied_inertializer_comes_before_the_last_rigs_and_only_if_one_is_needed() {
    let with = |pose: &str| {
        crate::stick::play(&format!(
            r#"rig pin() {{ model["tail"].position = vec3(5, 0, 0) }}
            graph g(on = false, again: trigger) on stick {{
                let jumpy = if on over 0.5s inertial {{ "Left" }} else {{ "Right" }}
                {pose}
            }}"#
        ))
    };
    let mut play = with("jumpy |> pin()");
    play.step(0.1).step(0.1).set("on", true).step(0.1).step(0.1);
    crate::stick::assert_at(&play, "tail", [5.0, 0.0, 0.0]);
    assert!(crate::stick::position(&play, "hand").x < -0.5, "the jump shows");

    let size = |pose| format!("{:?}", with(pose).graph().spawn().snapshot());
    let bytes =
        |pose| size(pose).trim_matches(|c: char| !c.is_ascii_digit()).parse::<u32>().unwrap();
    let one = bytes("jumpy");
    assert!(bytes("jumpy |> inertialize() |> layer(\"Wag\") |> pin()") < one * 3 / 2);
    assert!(
        bytes("jumpy |> inertialize() |> layer(play(\"Wag\", restart: again)) |> pin()")
            > one * 3 / 2
    );
}

#[test]
fn a_change_of_a_blends_clip_is_hidden() {
    let mut play = Play::new(
        r#"asset dummy = "std:mannequin"
        graph g(aiming = false) on dummy { blend1d(0.1, [0: if aiming { dummy."Aim" } else { dummy."Idle" }, 1: "Walk"]) }"#,
    );
    let hand = |play: &mut Play| crate::stick::position(play.step(1.0 / 60.0), "hand_r");
    let before = [hand(&mut play), hand(&mut play)][1];
    let first = hand(play.set("aiming", true));
    let last = [(); 30].map(|()| hand(&mut play))[29];
    assert!(before.distance(first) < 0.1 && before.distance(last) > 0.4, "{before} {first} {last}");
}

#[test]
fn a_pose_that_a_large_node_has_inertialized_gets_no_second_inertializer() {
    let bytes = |ending: &str| {
        let padding = "|> aim(\"head\", vec3(sin(dt), cos(dt), dt * dt + 1)) ".repeat(30);
        let script = format!(
            r#"asset dummy = "std:mannequin"
            node body(on: bool) -> Pose {{ (if on over 0.2s inertial {{ play("Run") }} else {{ play("Idle") }}) {padding}{ending} }}
            graph hero(on = false) on dummy {{ body(on) }}"#
        );
        posec_tests::load(&script).unwrap().graphs()[0].instance_bytes()
    };
    assert!(bytes("|> inertialize()").abs_diff(bytes("")) < 64);
}
