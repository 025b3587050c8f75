use std::fs;

use posec::{Engine, MemoryLoader};
use posec_kernels::Kernels;

use super::*;

const CAST: &str = include_str!("../../tests/scenes/cast.pose");
const STEP: f32 = 1.0 / 60.0;

/// A victim who comes late is taken down on the stairs, and is then knocked onto a box.
const SCENARIO: &str = r#"after(0.1, || {
    let victim = add_character("fighter", vec3(0.4, 0, 1.8), 2.6);
    interact("takedown", [hero, victim]);
    after(0.6, || { victim.fire("knocked"); add_box(vec3(1.5, 0, 2), vec3(1, 1, 1)); });
});"#;

fn checksums(driver: &mut Driver) -> Vec<u64> {
    driver.lend(|it| it.scene().with_all(|all| all.iter().map(|it| it.checksum()).collect()))
}

#[test]
fn a_replay_and_a_rewind_have_the_checksums_of_the_run() {
    let (folder, traced) = (tempfile::tempdir().unwrap(), TracedScenery::default());
    let [scenario, recording] = ["a.rhai", "a.take"].map(|name| folder.path().join(name));
    let loader = MemoryLoader::new().with("a.pose", CAST);
    let program = traced.answer(Engine::new().loader(loader)).load("a.pose").unwrap();
    let start = |terrain| {
        let mut driver = Driver::new(&program, program.spawn("fighter").unwrap());
        driver.stand_on(terrain, &traced);
        driver
    };
    let play = |driver: &mut Driver, frames: std::ops::Range<u64>| -> Vec<_> {
        let step = |frame| {
            driver.update(STEP).unwrap();
            driver.remember(frame, (), 0);
            checksums(driver)
        };
        frames.map(step).collect()
    };

    let mut live = start(Some(Terrain::Stairs));
    fs::write(&scenario, SCENARIO).unwrap();
    live.drive(&scenario).unwrap();
    live.simulation.recording = Some(SceneRecording::default());
    let run = play(&mut live, 0..90);
    assert_eq!([run[0].len(), run[89].len()], [1, 2]);
    assert!(live.others()[0].1.with(|victim| physics::hips(victim)).is_some());
    fs::write(&recording, live.simulation.recording.take().unwrap().to_bytes()).unwrap();

    // Between these frames the scenario does nothing, and the interaction goes on.
    live.release();
    live.seek(15).unwrap();
    assert_eq!(play(&mut live, 16..40), run[16..40]);

    // On other ground the bodies fall another way. Each replay goes round twice.
    for terrain in [None, Some(Terrain::Rough)] {
        let mut replay = start(terrain);
        replay.replay(&recording).unwrap();
        assert_eq!(play(&mut replay, 0..90), run);
        assert_eq!(play(&mut replay, 90..180), run);
    }
}

#[test]
fn a_scene_with_no_ragdoll_makes_no_physics() {
    let script = r#"asset dummy = "std:mannequin"
        graph hero on dummy { "Idle" }"#;
    let program =
        Engine::new().loader(MemoryLoader::new().with("a.pose", script)).load("a.pose").unwrap();
    let mut driver: Driver = Driver::new(&program, program.spawn("hero").unwrap());
    driver.scene().spawn("hero", None).unwrap();
    driver.update(STEP).unwrap();
    assert!(driver.others().len() == 1 && driver.simulation.physics.is_none());
}

#[test]
fn a_command_s_fall_is_the_same_whatever_vectors_the_cpu_has() {
    let fall = |kernels| {
        let engine = internal::kernels(crate::script::plain_engine(), kernels);
        let program =
            engine.loader(MemoryLoader::new().with("a.pose", CAST)).load("a.pose").unwrap();
        let mut driver = Driver::new(&program, program.spawn("guard").unwrap());
        driver.character.set_value("dead", &posec::Value::Bool(true)).unwrap();
        (0..40).for_each(|_| driver.update(STEP).unwrap());
        checksums(&mut driver)
    };
    assert_eq!(fall(Kernels::best()), fall(Kernels::portable()));
}
