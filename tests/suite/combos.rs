//! Motion inputs. A test's input has a character for each frame: a direction as on a numeric keypad,
//! where 5 is neutral and 6 forward, or `P` for a punch with the stick where it was.

use fastrand::Rng;
use glam::Vec2;
use posec_tests::Play;

use crate::stick::play;

const QUARTER: &str = "combo(stick, [Down, DownForward, Forward], punch)";
const DRAGON: &str = "combo(stick, [Forward, Down, DownForward], punch)";
const DASH: &str = "combo(stick, [Forward, Forward])";

fn recogniser(call: &str) -> Play {
    play(&format!(
        "graph g(at: vec2, punch: trigger) on stick {{
            let stick = stick_direction(at)
            output fired = {call}
            rest_pose()
        }}"
    ))
}

fn keypad(digit: u8) -> [f32; 2] {
    [(digit - b'1') % 3, (digit - b'1') / 3].map(|place| f32::from(place) - 1.0)
}

/// The frames on which it fires, with so many updates to a frame.
fn firings(play: &mut Play, input: &str, updates: u8) -> Vec<usize> {
    play.set("at", [0.0f32; 2]).update(1.0).update(1.0);
    let mut fired = Vec::new();
    for (frame, key) in input.bytes().enumerate() {
        match key {
            b'P' => play.fire("punch", ()),
            digit => play.set("at", keypad(digit)),
        };
        for _ in 0..updates {
            let dt = 1.0 / 60.0 / f32::from(updates);
            fired.extend(play.update(dt).get::<bool>("fired").then_some(frame));
        }
    }
    assert_eq!(play.faults(), [""; 0]);
    fired
}

#[test]
fn motions_fire_once_at_any_update_rate() {
    type Try = (&'static str, &'static [usize]);
    let cases: [(&str, &[Try]); 4] = [
        (
            QUARTER,
            &[
                ("236P66P", &[3]),
                ("236P236P", &[3, 7]),
                ("25135965P", &[8]),
                ("222222222222222222222222236P", &[27]),
                ("26P", &[]),
                ("632P", &[]),
                ("23P6", &[]),
            ],
        ),
        (DRAGON, &[("6523P", &[4]), ("66666666666666666666623236P", &[26]), ("236P", &[])]),
        (
            DASH,
            &[
                ("6566", &[2]),
                ("6666", &[]),
                ("6565656", &[2, 6]),
                ("65555555555555556", &[16]),
                ("655555555555555556", &[]),
                ("6666666666666666656", &[]),
                ("655555555555555555656", &[20]),
            ],
        ),
        (
            "combo([punch, punch, stick == Back], within: 0.1s)",
            &[("P5P4", &[3]), ("P54", &[]), ("P5P55554", &[])],
        ),
    ];
    for (call, inputs) in cases {
        let mut play = recogniser(call);
        for (input, expected) in inputs {
            for updates in [1, 2, 4] {
                assert_eq!(firings(&mut play, input, updates), *expected, "{call} on {input}");
            }
        }
    }
}

#[test]
fn a_button_may_come_with_the_last_direction() {
    let mut play = recogniser(QUARTER);
    firings(&mut play, "23", 1);
    assert!(play.set("at", keypad(b'6')).fire("punch", ()).update(1.0 / 60.0).get::<bool>("fired"));
}

#[test]
fn random_mashing_fires_just_when_a_search_of_the_last_frames_does() {
    let mut rng = Rng::with_seed(1);
    let input: String = (0..4000).map(|_| char::from(b"1234566"[rng.usize(..7)])).collect();
    let keys = input.as_bytes();
    let entered = |frame: usize, key| keys[frame] == key && (frame == 0 || keys[frame - 1] != key);
    let mut expected = Vec::new();
    for now in 0..keys.len() {
        let mut frames =
            now.saturating_sub(16).max(expected.last().map_or(0, |last| last + 1))..now;
        if b"626".iter().all(|&key| frames.any(|frame| entered(frame, key))) && entered(now, b'3') {
            expected.push(now);
        }
    }
    assert!(expected.len() > 20);
    let mut play = recogniser("combo(stick, [Forward, Down, Forward, DownForward])");
    assert_eq!(firings(&mut play, &input, 1), expected);
}

#[test]
fn a_stick_has_eight_equal_sectors_whatever_names_the_script_takes() {
    let mut play = play(
        "enum Gait { Left, Right, Forward }
        graph g(at: vec2) on stick {
            output gait = Forward
            output sector = match stick_direction(at) {
                Stick.Forward => 0, UpForward => 1, Up => 2, UpBack => 3
                Back => 4, DownBack => 5, Down => 6, DownForward => 7, Neutral => -1
            }
            rest_pose()
        }",
    );
    for degrees in 0..360 {
        let way = Vec2::from_angle((degrees as f32).to_radians());
        for (push, sector) in [(0.49, -1), (0.51, (degrees + 22) / 45 % 8)] {
            assert_eq!(
                play.set("at", (way * push).to_array()).update(0.0).get::<i32>("sector"),
                sector
            );
        }
    }
}
