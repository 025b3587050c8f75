//! Saved state and recordings, as bytes.

use posec::internal::unmatched;
use posec::{Engine, Instance, Recording};
use posec_package::digest::of_bytes as digest;
use posec_tests::Editor;

use crate::rollback::{graph, step};
use crate::stick::assert_near;

fn played(frames: usize) -> Instance {
    let graph = graph(Engine::new());
    let (mut instance, mut pose) = (graph.spawn(), graph.model_pose());
    for frame in 0..frames {
        step(&graph, &mut instance, frame);
        instance.evaluate(&mut pose);
    }
    instance
}

#[test]
fn a_server_and_a_client_can_take_over_from_each_other_in_any_frame() {
    let graphs = [graph(Engine::new().server(true)), graph(Engine::new())];
    let (mut steady, mut passed) = (graphs[1].spawn(), graphs[1].spawn());
    for frame in 0..3000 {
        let mut next = graphs[frame % 2].spawn();
        next.restore_bytes(&passed.to_bytes()).unwrap();
        assert_eq!(next.checksum(), steady.checksum(), "frame {frame}");
        passed = next;
        step(&graphs[frame % 2], &mut passed, frame);
        step(&graphs[1], &mut steady, frame);
        assert_eq!(passed.events().count(), steady.events().count());
    }
}

#[test]
fn bytes_that_are_cut_damaged_or_foreign_are_refused() {
    let (mut instance, bytes) = (played(40), played(90).to_bytes());
    let before = instance.checksum();
    let mut refusal = |bytes: &[u8]| instance.restore_bytes(bytes).unwrap_err().to_string();
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        let expected = if at < 8 {
            "this is not a posec saved state"
        } else {
            "this saved state is cut short or damaged"
        };
        assert_eq!([refusal(&bytes[..at]), refusal(&damaged)], [expected; 2]);
    }
    let other = crate::rollback::program(Engine::new()).graph("fighter").unwrap().spawn();
    assert_eq!(
        refusal(&other.to_bytes()),
        "this saved state is of the graph `fighter`, not `player`"
    );
    let mut newer = bytes.clone();
    newer[8] = 3;
    assert_eq!(
        refusal(&sealed(newer)),
        "this saved state is of format 3, and this version of posec reads only up to 2"
    );
    assert_eq!(refusal(&Recording::new().to_bytes()), "this is not a posec saved state");
    assert_eq!(instance.checksum(), before);
}

fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 8);
    bytes.extend(digest(bytes.iter().copied()).to_le_bytes());
    bytes
}

/// The interpreter checks every index, so it would panic where machine code would go astray.
#[test]
fn damage_under_a_sound_digest_never_reaches_the_code_or_the_pose() {
    let graph = graph(Engine::new().interpret(true));
    let (mut rng, mut pose, mut accepted) = (fastrand::Rng::with_seed(4), graph.model_pose(), 0);
    let saves = [35, 62, 90, 140, 333].map(|frames| played(frames).to_bytes());
    for round in 0..3000 {
        let mut bytes = saves[round % saves.len()].clone();
        for _ in 0..rng.usize(1..6) {
            let at = rng.usize(20..bytes.len());
            // The top bit says where a number ends, so keeping it leaves the rest readable.
            bytes[at] = bytes[at] & 0x80 | [0, 0x7f, 0x07, 0x0f, rng.u8(..0x80)][rng.usize(..5)];
        }
        let mut instance = graph.spawn();
        if instance.restore_bytes(&sealed(bytes)).is_ok() {
            accepted += 1;
            for frame in 0..3 {
                step(&graph, &mut instance, round + frame);
                instance.evaluate(&mut pose);
                assert!(instance.events().count() < 200_000 && instance.states().count() == 1);
                assert!(
                    pose.matrices().as_flattened().as_flattened().iter().all(|x| x.is_finite())
                );
            }
        }
    }
    assert!(accepted > 1000, "{accepted}");
}

const KEPT: &str = include_str!("../formats/keeper.pose");

fn keeper_run(frames: usize) -> (Editor, Recording, Vec<u64>) {
    let (mut editor, mut recording, mut sums) = (Editor::new(KEPT), Recording::new(), Vec::new());
    let graph = editor.hero.graph();
    let early = editor.run(3).hero.snapshot();
    for frame in 0..frames {
        match frame {
            2 => editor.hero.seed(9),
            5 => _ = editor.set("speed", 2.5f32),
            20 => editor.hero.restore(&early).unwrap(),
            24 => editor.hero.fire(graph.trigger("hit").unwrap(), 4f32),
            26 => editor.hero.start(graph.montage("wave").unwrap()),
            30 => editor.hero.set_root(posec::Transform {
                position: [1.0, 0.0, 2.0],
                ..posec::Transform::IDENTITY
            }),
            31 => _ = editor.set("speed", 3f32),
            _ => {}
        }
        recording.update(&mut editor.hero, (1 + frame % 2) as f32 / 100.0);
        editor.hero.evaluate(&mut editor.pose);
        sums.push(editor.hero.checksum());
    }
    (editor, recording, sums)
}

fn replay(recording: &Recording, hero: &mut Instance) -> Vec<u64> {
    let frame = |frame| {
        let dt = recording.cue(frame, hero).unwrap();
        hero.update(dt);
        hero.checksum()
    };
    (0..recording.len()).map(frame).collect()
}

#[test]
fn a_recording_replays_the_same_bits_and_fits_an_edited_script() {
    let (mut editor, recording, sums) = keeper_run(1000);
    let bytes = recording.to_bytes();
    let quiet = bytes.len() - keeper_run(100).1.to_bytes().len();
    assert!(quiet < 900 * 10, "a quiet frame takes only its step: {quiet}");
    let recording = Recording::from_bytes(&bytes).unwrap();
    assert_eq!(replay(&recording, &mut editor.hero), sums);

    editor
        .edit(&[
            ("hurt += hit.value", "hurt += 2 * hit.value"),
            ("(speed = 0.0", "(extra = 1, speed = 0.0"),
        ])
        .unwrap();
    replay(&recording, &mut editor.hero);
    assert_eq!(editor.get::<f32>("pain"), 8.0);

    let error = |result: Result<f32, posec::Error>| result.unwrap_err().to_string();
    assert_eq!(
        error(recording.cue(1000, &mut editor.hero)),
        "this recording has only 1000 updates"
    );
    assert_eq!(
        error(recording.cue(0, &mut played(0))),
        "this recording is of the graph `keeper`, not `player`"
    );
    assert!(Recording::from_bytes(&bytes[..bytes.len() - 1]).is_err());
}

#[test]
fn a_recording_names_what_an_edited_script_no_longer_has() {
    let (mut editor, recording, _) = keeper_run(36);
    let recording = Recording::from_bytes(&recording.to_bytes()).unwrap();
    let mut after = |changes: &[_]| {
        editor.edit(changes).unwrap();
        unmatched(&recording, &editor.hero).join(" ")
    };
    assert_eq!(after(&[("(speed = 0.0", "(extra = 1, speed = 0.5")]), "");
    assert_eq!(after(&[("wave", "greet")]), "wave");
    let retyped = [("trigger<float>", "trigger"), ("hit.value", "1"), ("speed", "pace")];
    assert_eq!(after(&retyped), "speed hit wave");
}

/// These files were written by format 1, and must never be written again. They hold the names of the
/// library's nodes and `keep`s too, so this fails if one is renamed.
/// It was saved after 80 frames, by a release whose `place_feet` kept other things.
#[test]
fn a_first_format_state_with_placed_feet_walks_on() {
    let script = include_str!("../formats/climber.pose");
    let (mut restored, mut played) = (Editor::new(script), Editor::new(script));
    restored.hero.restore_bytes(include_bytes!("../formats/climber.1.state")).unwrap();
    played.run(80);
    for frame in 0..90 {
        let [a, b] = [&mut restored, &mut played].map(|it| {
            it.run(1);
            let joints = it.pose.matrices().iter().map(|[.., [x, y, z, _]]| [*x, *y, *z]);
            let joints: Vec<_> = joints.chain([it.hero.root().position]).collect();
            (it.get::<f32>("walked"), joints)
        });
        assert_eq!(a.0, b.0);
        // The feet are placed afresh, and are the same once each has taken a step.
        let within = if frame < 60 { 0.08 } else { 5e-3 };
        a.1.into_iter().zip(b.1).for_each(|(a, b)| assert_near(a, b, within));
    }
    assert_eq!(restored.hero.faults().len(), 0);
}

#[test]
fn the_first_format_still_opens_whole() {
    let file = |name: &str| {
        std::fs::read(format!("{}/formats/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let place_of = |[.., [x, y, z, _]]: [[f32; 4]; 4]| [x, y, z];
    // The figures are what the release that wrote the files gave for the last frame. A little
    // of the mannequin's gait shows through the montage, so they are with the gait as it is now.
    let assert_as_it_was = |editor: &mut Editor, within: f32| {
        editor.hero.update(0.0);
        editor.hero.evaluate(&mut editor.pose);
        let (hero, graph) = (&editor.hero, editor.hero.graph());
        assert_eq!(editor.get::<f32>("pain"), 4.0);
        assert_eq!(hero.states().map(|it| it.1).collect::<Vec<_>>(), ["cycle"]);
        assert!(hero.playing(graph.montage("wave").unwrap()));
        assert_eq!(hero.root().position, [1.0, 0.0, 2.0]);
        let place = |joint| place_of(editor.pose.matrices()[graph.joint(joint).unwrap()]);
        assert_near(place("foot_l"), [0.430_674, 0.078_661, 0.124_638], within);
        assert_near(place("hand_r"), [0.232_424, 1.447_228, 0.556_6], within);
    };
    let (mut restored, mut editor) = (Editor::new(KEPT), Editor::new(KEPT));
    restored.hero.restore_bytes(&file("keeper.1.state")).unwrap();
    assert_as_it_was(&mut restored, 2e-4);

    let recording = Recording::from_bytes(&file("keeper.1.recording")).unwrap();
    for frame in 0..recording.len() {
        let dt = recording.cue(frame, &mut editor.hero).unwrap();
        editor.hero.update(dt);
        editor.hero.evaluate(&mut editor.pose);
    }
    assert_as_it_was(&mut editor, 2e-3);

    // Any state that had started afresh would part the two.
    for _ in 0..30 {
        let [a, b] = [&mut restored, &mut editor].map(|it| it.run(6).pose.matrices().to_vec());
        a.iter().zip(b).for_each(|(a, b)| assert_near(place_of(*a), place_of(b), 5e-3));
    }
}
