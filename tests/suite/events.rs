//! Which events an update gives, in what order, and with what weights and payloads.

use glam::Quat;

use crate::stick::assert_near;
use crate::walker::{assert_close, assert_moved, graph, heard, names, play};

const NOTES: &str = "at 0s: A, at 0.5s: B, at 1s: C";

fn steps(options: &str, pose: &str, steps: &[f32]) -> String {
    let script =
        format!("clip c = \"Ahead\" {{ {options}\n{NOTES} }}\ngraph g on body {{ {pose} }}");
    heard(&mut play(&script), steps)
}

#[test]
fn an_event_fires_once_for_each_crossing() {
    let exact = [0.0, 0.0, 0.5, 0.0, 0.5, 0.0, 0.25, 0.75];
    assert_eq!(steps("", "c", &exact), "A||B||CA|||BCA");
    assert_eq!(steps("once", "c", &exact), "A||B||C|||");
    assert_eq!(steps("", "play(c, rate: -1)", &exact), "C||B||AC|||BAC");
    assert_eq!(steps("once", "play(c, rate: -1)", &exact), "C||B||A|||");
    assert_eq!(steps("", "play(c, rate: -1)", &[2.25]), "CBACBAC");
}

#[test]
fn a_short_loop_is_crossed_many_times_in_a_step() {
    let mut play = play("clip c = \"Quick\" { root_motion, at 0.05s: A }\ngraph g on body { c }");
    assert_eq!(heard(&mut play, &[0.33]), "AAA");
    assert_moved(play.root_motion(), [0.0, 0.0, 3.3], 0.0);
}

#[test]
fn a_jump_crosses_nothing() {
    let mut play = play(&format!(
        "clip c = \"Ahead\" {{ root_motion, {NOTES} }}
        graph g(again = false) on body {{ play(c, start: 0.625s, restart: again) }}"
    ));
    assert_eq!(heard(&mut play, &[0.125, 0.375]), "|CA");
    assert_eq!(heard(play.set("again", true), &[0.125]), "");
    assert_moved(play.root(), [0.0, 0.0, 0.625], 0.0);
}

#[test]
fn a_looping_clip_of_one_key_is_still() {
    for pose in
        ["c", "play(c, rate: -1)", "ping_pong(c)", "blend1d(0, [0: c])", "play(c, sync: stride(1))"]
    {
        let mut play = play(&format!(
            "clip c = \"Key\" {{ root_motion, at 0s: A }}\ngraph g on body {{ {pose} }}"
        ));
        assert_eq!(heard(&mut play, &[0.1, 0.1, 5.0]), "A||", "{pose}");
        assert_moved(play.evaluate().root(), [0.0; 3], 0.0);
        assert!(play.joint("nose").is_finite() && play.faults().is_empty(), "{pose}");
    }
}

#[test]
fn a_bad_step_crosses_nothing_and_is_a_fault() {
    let mut play =
        play(&format!("clip c = \"Ahead\" {{ root_motion, {NOTES} }}\ngraph g on body {{ c }}"));
    for dt in [-1.0, f32::NAN, f32::INFINITY, 1e30] {
        assert_eq!(heard(&mut play, &[1.0, dt]).split_once('|').unwrap().1, "");
        assert_moved(play.root_motion(), [0.0; 3], 0.0);
        assert_eq!(play.faults().len(), 1);
    }
}

/// Steps of whole tenths often end within rounding of an event, on either side of it.
#[test]
fn any_split_of_a_time_gives_the_same_events_and_travel() {
    let mut random = fastrand::Rng::with_seed(7);
    let poses = [
        "play(c, rate: rate)",
        "blend1d(0.5, [0: c, 1: slow], rate: rate * 1.5)",
        "play(c, sync: sync(rate))",
    ];
    for (pose, once) in poses.into_iter().flat_map(|pose| [(pose, ""), (pose, "once")]) {
        let graph = graph(&format!(
            "clip c = \"Turn\" {{ {once}\nroot_motion, at 0s: A, at 0.3s: B, at 0.7s: C }}
            clip slow = \"SlowTurn\" {{ {once}\nroot_motion }}
            graph g(rate = 1.0) on body {{ {pose} }}"
        ));
        let loops = once.is_empty() || pose.contains("sync");
        for (rate, lap) in [(1.0f32, "ABC"), (-1.0, "CBA")] {
            // Seventeen laps and 0.175 s: seventeen quarter turns and a sixteenth of a turn.
            let (expected, degrees) = if loops {
                (lap.repeat(17) + &lap[..1], 17.25f32 * 90.0)
            } else {
                (lap.into(), 90.0)
            };
            let angle = (degrees * rate).to_radians();
            for _ in 0..300 {
                let mut instance = graph.spawn();
                instance.set(graph.input("rate").unwrap(), rate);
                let (mut left, mut split, most) = (120, Vec::new(), random.u32(1..60));
                while left > 0 {
                    let tenths = random.u32(0..=most).min(left);
                    left -= tenths;
                    split.push(tenths as f32 / 10.0);
                }
                split.insert(
                    if random.bool() { split.len() } else { random.usize(..split.len()) },
                    0.075,
                );
                let step = |&dt| {
                    instance.update(dt);
                    names(&instance)
                };
                let found: String = split.iter().map(step).collect();
                assert_eq!(found, expected, "{pose} {once} at {rate}, in {split:?}");
                let root = instance.root();
                assert_near(root.position, [1.0 - angle.cos(), 0.0, angle.sin()], 1e-3);
                assert!(
                    Quat::from_array(root.rotation).dot(Quat::from_rotation_y(angle)).abs()
                        > 0.99999
                );
            }
        }
    }
}

#[test]
fn a_day_of_updates_keeps_time() {
    let graph = graph(
        "clip c = \"Ahead\" { at 0.5s: A, curve T = [0s: 0, 1s: 1] }\ncurve T
        graph g(rate = 1.0) on body { let p = play(c, rate: rate)\noutput t = p.curve(T)\np }",
    );
    let (dt, count) = (0.7f32, 123_429);
    let exact = f64::from(dt) * f64::from(count);
    for rate in [1.0f32, -1.0] {
        let (mut instance, mut events) = (graph.spawn(), 0);
        instance.set(graph.input("rate").unwrap(), rate);
        for _ in 0..count {
            instance.update(dt);
            events += instance.events().count();
        }
        let time: f32 = instance.get(graph.output("t").unwrap()).unwrap();
        assert_eq!(events, 86_400);
        assert!(
            (f64::from(time) - (exact * f64::from(rate)).rem_euclid(1.0)).abs() < 1e-3,
            "{time}"
        );
    }
}

#[test]
fn payloads_are_typed_and_emits_come_first_in_order() {
    let mut play = play(
        "event Hit(damage: int, at: vec3, hard: bool = true)
        clip c = \"Ahead\" { at 0.2s: Hit(3, vec3(1, 2, 3)), at 0.1s: Hit(at: vec3(4), damage: 2, hard: false) }
        graph g on body {
            for i in 0..2 { emit Hit(i, vec3(dt)) }
            emit A
            c
        }",
    );
    assert_eq!(heard(&mut play, &[0.25]), "HitHitAHitHit");
    play.each(|graph, instance| {
        let hit = graph.event::<(i32, [f32; 3], bool)>("Hit").unwrap();
        let found: Vec<_> = instance.events().filter_map(|event| event.payload(hit)).collect();
        let emitted = [(0, [0.25; 3], true), (1, [0.25; 3], true)];
        assert_eq!(found, [emitted, [(2, [4.0; 3], false), (3, [1.0, 2.0, 3.0], true)]].concat());
        assert!(graph.event::<(f32, [f32; 3], bool)>("Hit").is_err());
        assert!(graph.event::<(i32,)>("Hti").is_err());
    });
}

#[test]
fn events_of_several_clips_come_in_order_of_time_with_their_weights() {
    let mut play = play(
        "event Step { min_weight 30% }
        clip a = \"Ahead\" { at 0.1s: A, at 0.6s: Step }
        clip b = \"Long\" { at 0.4s: B, at 1.8s: C }
        graph g(t = 0.25) on body {
            let p = blend(a, play(b, rate: 2), t)
            output step = p.fired(Step)
            output b = p.fired(B)
            p
        }",
    );
    for (t, expected) in [
        (0.25f32, &[("A", 0.75f32), ("B", 0.25), ("Step", 0.75), ("C", 0.25)][..]),
        (0.75, &[("A", 0.25), ("B", 0.75), ("C", 0.75)]),
        (0.0, &[("A", 1.0), ("Step", 1.0)]),
    ] {
        let events = play.set("t", t).update(1.0).events();
        assert_eq!(events.iter().map(|event| (&*event.0, event.1)).collect::<Vec<_>>(), expected);
        assert_eq!([play.get::<bool>("step"), play.get("b")], [t < 0.7, t > 0.0]);
    }
}

#[test]
fn a_pose_fires_once_however_often_it_is_used() {
    for (pose, weights) in [
        ("blend(p, p, 0.25)", &[1.0][..]),
        ("layer(p, p, mask: upper)", &[1.0]),
        ("mix([1: p, 2: \"Stand\", 1: p])", &[0.5]),
        ("layer(\"Stand\", p, mask: upper, weight: 0.25)", &[0.25]),
        ("layer(p, \"Stand\")", &[]),
        ("rest_pose()", &[]),
    ] {
        let mut play = play(&format!(
            "clip c = \"Ahead\" {{ at 0.1s: A }}\ngraph g on body {{ let p = play(c)\n{pose} }}"
        ));
        let found: Vec<_> = play.update(0.5).events().iter().map(|event| event.1).collect();
        assert_eq!(found, weights, "{pose}");
    }
}

#[test]
fn events_past_the_limit_are_a_fault() {
    let mut play = play(
        "clip c = \"Ahead\" { at 0.5s: A }\ngraph g(rate = 1.0) on body { play(c, rate: rate) }",
    );
    for (rate, faults) in [(65_536.0f32, 0), (65_537.0, 1), (-1e30, 1)] {
        play.set("rate", rate).update(1.0);
        play.each(|_, instance| assert_eq!(instance.events().count(), 65_536, "at {rate}"));
        let found = play.faults();
        assert!(
            found.len() == faults && found.iter().all(|fault| fault.contains("65,536")),
            "{found:?}"
        );
    }
}

#[test]
fn scrubbing_and_ping_pong_cross_events_both_ways() {
    let mut scrubbed = play(&format!(
        "clip c = \"Ahead\" {{ root_motion, {NOTES} }}\ngraph g(t = 0.0) on body {{ scrub(c, t) }}"
    ));
    for (time, events) in [(0.75f32, ""), (0.25, "B"), (0.25, ""), (1.5, "BCAB"), (-0.25, "ACBAC")]
    {
        assert_eq!(heard(scrubbed.set("t", time), &[0.1]), events);
        assert_close(scrubbed.root().position[2], time - 0.75);
    }
    assert_eq!(steps("", "ping_pong(c)", &[0.5; 6]), "AB|C|B|A|B|C");
    assert_eq!(steps("", "ping_pong(c)", &[0.375; 8]), "A|B|C|B||A|B|C");
    assert_eq!(steps("", "ping_pong(c)", &[1.75, 2.5]), "ABCB|ABCBA");
}

#[test]
fn a_cut_keeps_the_notes_within_it() {
    let mut play = play(&format!(
        "clip whole = \"Ahead\" {{ root_motion, distance 2m, {NOTES} }}
        clip c = whole[0.25s..1s] {{ once, at 0.5s: A }}\ngraph g on body {{ c }}"
    ));
    assert_eq!(heard(&mut play, &[0.25; 4]), "B|A|C|");
    assert_moved(play.root(), [0.0, 0.0, 1.5], 0.0);
}

#[test]
fn a_cut_of_a_cut_keeps_the_events_on_its_ends() {
    for skip in 1..9 {
        let (start, end) = (9 - skip, 23 - skip);
        let mut play = play(&format!(
            "clip whole = \"Ahead\" {{ once, at 9f: A, at 23f: B, during 0f..9f: Open }}
            clip c = whole[{skip}f..][{start}f..{end}f]
            graph g on body {{ let p = play(c)\noutput open = p.active(Open)\np }}"
        ));
        assert_eq!(heard(&mut play, &[0.0]), "A", "after {skip}");
        assert!(!play.get::<bool>("open"), "after {skip}");
        assert_eq!(heard(&mut play, &[1.0]), "B", "after {skip}");
    }
}

#[test]
fn a_mirrored_clip_names_the_other_side() {
    let mut play = play(
        "enum Limb { LeftHand, RightHand, Head }
        struct Blow { by: [Limb; 2], damage: int }
        event Hit(blow: Blow)\nevent LeftDown\nevent RightDown
        window PlantL\nwindow PlantR\ncurve lock_l\ncurve lock_r
        clip c = \"Ahead\" {
            at 0.1s: Hit(Blow([LeftHand, Head], 7)), at 0.2s: LeftDown, at 0.3s: A
            during 0s..1s: PlantL
            curve lock_l = 1
        }
        clip other = mirror(c) { at 0.4s: LeftDown }
        clip back = mirror(other)
        graph g(clip: Clip) on body {
            let p = play(clip)
            output sides = [float(p.active(PlantL)), float(p.active(PlantR)), p.curve(lock_l), p.curve(lock_r)]
            p
        }",
    );
    for (clip, hand, events, sides) in [
        ("other", "RightHand", "HitRightDownALeftDown", [0.0, 1.0, 0.0, 1.0f32]),
        ("back", "LeftHand", "HitLeftDownARightDown", [1.0, 0.0, 1.0, 0.0]),
    ] {
        play.each(|graph, it| it.set(graph.input("clip").unwrap(), graph.clip(clip).unwrap()));
        assert_eq!((heard(&mut play, &[0.5]).as_str(), play.get("sides")), (events, sides));
        play.each(|graph, it| {
            let hit = graph.event::<(([posec::Variant; 2], i32),)>("Hit").unwrap();
            let by = [hand, "Head"].map(|name| graph.variant("Limb", name).unwrap());
            assert_eq!(it.events().find_map(|event| event.payload(hit)), Some(((by, 7),)));
        });
    }
}

#[test]
fn each_firing_of_a_trigger_with_a_payload_is_seen_in_an_update_of_its_own() {
    let mut play = play(
        "graph g(hit: trigger<int>, jump: trigger) on body {
            output seen = if hit { hit.value } else { -int(jump) }
            rest_pose()
        }",
    );
    let seen = |play: &mut posec_tests::Play, count| {
        Vec::from_iter((0..count).map(|_| play.update(0.1).get::<i32>("seen")))
    };
    assert_eq!(seen(play.fire("hit", 10).fire("hit", 25).fire("hit", 3), 1), [10]);
    assert_eq!(seen(play.fire("hit", 4), 4), [25, 3, 4, 0]);
    assert_eq!(seen(play.fire("jump", ()).fire("jump", ()), 2), [-1, 0]);

    (1..=65).for_each(|number| _ = play.fire("hit", number));
    assert!(play.faults().concat().contains("a firing of `hit` was lost"));
    assert_eq!(seen(&mut play, 65), Vec::from_iter((1..=64).chain([0])));
}
