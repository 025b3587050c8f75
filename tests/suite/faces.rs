//! Curves that come from assets: faces, and flipbooks.

use posec::{Engine, MemoryLoader, internal};
use posec_assets::{Interpolation, Keys, PackedCurve};
use posec_tests::{Play, SCRIPT};

const CUES: &str = "0.00\tX\n0.20\tD\n0.60\tF\n1.00\tX\n";

/// A Live Link Face take of four seconds in which every curve keeps moving.
fn take() -> String {
    let row = |frame: u32| {
        let [jaw, smile] = [0.05, 0.11].map(|rate| 0.5 + 0.5 * (rate * frame as f32).sin());
        format!("09:00:{:02}:{:02}.000,3,{jaw},{smile},0.{}\n", frame / 60, frame % 60, frame % 7)
    };
    "Timecode,BlendShapeCount,JawOpen,MouthSmileLeft,MouthSmileRight\n".to_owned()
        + (0..=240).map(row).collect::<String>().as_str()
}

fn face(script: &str) -> Play {
    let assets = "asset dummy = \"std:mannequin\"\nasset capture = \"take.csv\"\nasset cues = \"talk.tsv\"\n";
    Play::with(
        Engine::new(),
        &format!("{assets}{script}"),
        &[("take.csv", &take()), ("talk.tsv", CUES)],
    )
}

fn assert_near(found: f32, wanted: f32) {
    assert!((found - wanted).abs() < 2e-3, "{found} is not {wanted}");
}

#[test]
fn a_take_adds_its_curves_to_any_body_and_leaves_the_joints_alone() {
    let mut plain = face("graph g on dummy { \"Walk\" }");
    let mut play = face(
        r#"graph g on dummy {
            let pose = "Walk" |> add("take", weight: 50%)
            output jaw = pose.curve(jawOpen)
            pose
        }"#,
    );
    assert!(play.step(0.5).joint("hand_l").abs_diff_eq(plain.step(0.5).joint("hand_l"), 1e-5));
    assert_near(play.curve("jawOpen"), 0.25 + 0.25 * 1.5f32.sin());
    assert_eq!(play.get::<f32>("jaw"), play.curve("JawOpen"));
}

#[test]
fn a_take_is_cut_mirrored_and_played_as_a_montage() {
    let mut play = face(
        r#"slot Face
        montage grin in Face { fade in 0s, out 0s, section all = mirror("take"[1s..3s]) }
        graph g on dummy { "Idle" |> slot(Face) }"#,
    );
    assert_eq!(play.step(0.1).curve("mouthSmileRight"), 0.0);
    play.each(|graph, hero| hero.start(graph.montage("grin").unwrap())).step(0.5);
    assert_near(play.curve("mouthSmileRight"), 0.5 + 0.5 * 9.9f32.sin());
}

#[test]
fn visemes_drive_a_character_s_own_shapes_and_a_host_streams_more() {
    let mut play = face(
        r#"graph g(live: [float; 2]) on dummy {
            "Idle" |> add("talk") |> drive_curve(mouthPucker, [viseme_F: 80%, viseme_D: 10%])
                |> set_curves([eyeBlinkLeft, "browInnerUp"], live)
        }"#,
    );
    assert_near(play.set("live", [1.0f32, 0.5]).step(0.4).curve("mouthPucker"), 0.1);
    assert_near(play.step(0.4).curve("mouthPucker"), 0.8);
    assert_eq!([play.curve("eyeBlinkLeft"), play.curve("browInnerUp")], [1.0, 0.5]);
    assert!(play.graph().curve("eyeBlinkRight").is_err(), "nothing drives it");
}

#[test]
fn curves_that_never_rest_shrink_by_more_than_two_and_a_half() {
    let loader =
        MemoryLoader::new().with(SCRIPT, "asset face = \"take.csv\"").with("take.csv", take());
    let (_, bake) =
        internal::bake(&Engine::new().loader(loader), SCRIPT.as_ref(), Vec::new()).unwrap();
    let (raw, bytes) = (bake.clips[0].raw_curve_bytes, bake.clips[0].curve_bytes);
    println!("Curves: {bytes} bytes of {raw}");
    assert!(raw == 3 * 241 * 4 && raw as f32 >= 2.5 * bytes as f32);
}

#[test]
fn any_keys_pack_to_within_a_five_hundredth_of_their_range() {
    let mut rng = fastrand::Rng::with_seed(3);
    for case in 0..120 {
        let interpolation =
            [Interpolation::Linear, Interpolation::Step, Interpolation::Cubic][case % 3];
        let gap =
            |rng: &mut fastrand::Rng| if case % 2 == 0 { 1.0 / 32.0 } else { 0.01 + rng.f32() };
        let times: Vec<f32> = (0..rng.usize(1..60))
            .scan(0.25, |time, _| Some(std::mem::replace(time, *time + gap(&mut rng))))
            .collect();
        let count = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let keys = Keys {
            interpolation,
            values: (0..count).map(|_| [rng.u8(..6) as f32 - 2.0]).collect(),
            times,
        };
        let (from, to) = (rng.f32(), keys.times[keys.times.len() - 1] + 1.0);
        let packed = PackedCurve::new(&keys, (from, to), 0.5);
        for time in (0..200).map(|_| rng.f32() * (to - from)) {
            let error = packed.at(time) + 0.5 - keys.sample(from + time)[0];
            assert!(error.abs() < 5.0 / 500.0 * 1.2, "case {case} at {time}: {error}");
        }
    }
}

/// A picture that can be cut into two rows of four cells.
pub fn picture() -> Vec<u8> {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, 8, 4).write_header().unwrap().write_image_data(&[9; 32]).unwrap();
    bytes
}

fn flipbook(script: &str) -> Play {
    let script = format!(
        "asset coin = \"coin.png\" {{ grid 4 by 2, fps 10 }}\ncontract Flat {{ flipbook }}\n{script}"
    );
    let engine =
        Engine::new().loader(MemoryLoader::new().with("coin.png", picture()).with(SCRIPT, script));
    Play::of(|interpret| engine.clone().interpret(interpret).load(SCRIPT).unwrap())
}

#[test]
fn a_sprite_is_that_of_the_heaviest_pose_and_never_blends() {
    for mix in ["blend(first, second, weight)", "layer(first, second, weight: weight)"] {
        let mut play = flipbook(&format!(
            r#"clip first = "row_0"
            clip second = "row_1"
            graph g(weight = 0.0): Flat on coin {{
                let pose = {mix}
                output cell = pose.curve(sprite)
                pose
            }}"#
        ));
        for (weight, dt, cell) in [(0.4f32, 0.15, 1.0), (0.6, 0.1, 6.0), (0.1, 0.2, 0.0)] {
            play.set("weight", weight).step(dt);
            assert_eq!((play.curve("sprite"), play.get("cell")), (cell, cell), "{mix} at {weight}");
        }
    }
}

#[test]
fn a_sprite_is_not_inertialized() {
    let mut play = flipbook(
        r#"graph g(low = false) on coin { if low over 1s inertial { "row_1" } else { "row_0" } }"#,
    );
    assert_eq!(play.step(0.05).step(0.1).curve("sprite"), 1.0);
    assert_eq!(play.set("low", true).step(0.01).curve("sprite"), 4.0);
}

#[test]
fn each_cell_shows_for_as_many_updates_on_every_lap() {
    for each in [1, 2, 6] {
        let mut play = flipbook(r#"graph g on coin { "row_0" }"#);
        for update in 1..200 {
            let cell = play.step(0.1 / each as f32).curve("sprite");
            assert_eq!(cell, (update / each % 4) as f32, "update {update}, at {each} for a cell");
        }
    }
}

#[test]
fn a_slip_among_a_sheets_options_is_the_only_error() {
    let script = r#"asset coin = "coin.png" { grid 4 by 2 fps 10 }"#;
    let files = MemoryLoader::new().with("coin.png", picture()).with(SCRIPT, script);
    let error = Engine::new().loader(files).load(SCRIPT).unwrap_err().to_string();
    assert!(error.starts_with("error[E01") && !error.contains("has no grid"), "{error}");
}
