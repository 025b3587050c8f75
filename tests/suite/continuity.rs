//! Evaluating again, saving and restoring, and reloading change no later pose.

use posec::{Engine, Graph, Instance, Matrix, MemoryLoader, ModelPose, Piece, Transform};
use posec_tests::{SCRIPT, load, load_with};

const STEP: f32 = 1.0 / 60.0;

/// A rig that counts its runs, an inertial fade, and rigs of the library's that remember where they were.
const RESTLESS: &str = r#"asset dummy = "std:mannequin"
    curve Grip = 1
    clip run = "Run" { root_motion, curve Grip = 0.2 }
    rig tally() {
        keep runs = 0
        runs += 1
        model["head"].position.y += 0.001 * runs
    }
    graph hero(aim = false) on dummy {
        (if aim over 0.4s inertial { play("Aim") } else { play(run) })
            |> tally()
            |> place_feet("pelvis", ["thigh_l".."foot_l", "thigh_r".."foot_r"])
            |> spring_chain("upperarm_l".."hand_l")
    }"#;

/// Sets a frame's inputs. The fade starts at frame 10, and is turned back in mid-fade.
fn steer(hero: &mut Instance, frame: usize) {
    hero.set(hero.graph().input("aim").unwrap(), (10..20).contains(&frame));
    let position = [0.0, 0.0, 0.04 * frame as f32];
    hero.set_root(Transform { position, ..Transform::IDENTITY });
}

type Shown = (Vec<Matrix>, Vec<f32>);

fn shown(hero: &mut Instance, pose: &mut ModelPose) -> Shown {
    hero.evaluate(pose);
    (pose.matrices().to_vec(), pose.curves().to_vec())
}

/// Each frame's pose. `meddle` is called between a frame's inputs and its update.
fn poses(graph: &Graph, mut meddle: impl FnMut(&mut Instance, usize)) -> Vec<Shown> {
    let (mut hero, mut pose) = (graph.spawn(), graph.model_pose());
    let frame = |frame| {
        steer(&mut hero, frame);
        meddle(&mut hero, frame);
        hero.update(STEP);
        shown(&mut hero, &mut pose)
    };
    (0..50).map(frame).collect()
}

/// How far apart any joint or curve is.
fn gap(a: &[Shown], b: &[Shown]) -> f32 {
    let floats = |all: &[Shown]| -> Vec<f32> {
        all.iter()
            .flat_map(|(joints, curves)| joints.iter().flat_map(|it| &it[3]).chain(curves))
            .copied()
            .collect()
    };
    floats(a).iter().zip(floats(b)).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

fn restless() -> Graph {
    load(RESTLESS).unwrap().graph("hero").unwrap()
}

#[test]
fn a_second_evaluate_gives_the_same_pose_and_leaves_the_same_state() {
    let program = load(RESTLESS).unwrap();
    let graph = program.graph("hero").unwrap();
    let (mut hero, mut pose, batch) = (graph.spawn(), graph.model_pose(), graph.batch());
    let mut buffers = [(); 2].map(|()| vec![[[0.0; 4]; 4]; batch.joints()]);
    for frame in 0..50 {
        steer(&mut hero, frame);
        match frame {
            14 => hero.reload(&load(&RESTLESS.replace("0.001", "0.002")).unwrap()).unwrap(),
            40 => hero.restore_bytes(&hero.to_bytes()).unwrap(),
            _ => {}
        }
        hero.update(STEP);
        let mut twin = [hero.clone()];
        let (first, state) = (shown(&mut hero, &mut pose), hero.to_bytes());
        assert!(shown(&mut hero, &mut pose) == first && hero.to_bytes() == state, "frame {frame}");
        let batch = hero.graph().batch();
        buffers.iter_mut().for_each(|out| batch.evaluate(&mut twin, out, &()).unwrap());
        assert!(buffers[0] == buffers[1] && twin[0].to_bytes() == state, "frame {frame}");
    }
    assert_eq!(hero.faults().count(), 0);
}

#[test]
fn a_look_between_the_inputs_and_the_update_changes_no_later_pose() {
    let graph = restless();
    let mut pose = graph.local_pose();
    assert!(poses(&graph, |hero, _| hero.evaluate(&mut pose)) == poses(&graph, |_, _| ()));
}

#[test]
fn a_pause_just_after_a_spring_starts_changes_no_later_pose() {
    let script = RESTLESS.replace("|> tally()", "").replace("|> place_feet", "// ");
    let graph = load(&script).unwrap().graph("hero").unwrap();
    let run = |pauses| {
        let (mut hero, mut pose) = (graph.spawn(), graph.model_pose());
        let steps = [&[STEP][..], &vec![0.0; pauses], &[STEP; 20]].concat();
        let mut frame = |dt| {
            hero.update(dt);
            shown(&mut hero, &mut pose)
        };
        steps.into_iter().map(&mut frame).fold(Vec::new(), |_, last| vec![last])
    };
    let off = gap(&run(0), &run(2));
    assert!(off < 1e-5, "{off}");
}

#[test]
fn an_assembly_and_a_smooth_pose_can_be_evaluated_twice() {
    let program = load(include_str!("../../examples/bard.pose")).unwrap();
    let [mut once, mut twice] = [(); 2].map(|()| program.assembly("bard").unwrap());
    let pieces: Vec<Piece> = once.pieces().map(|piece| piece.0).collect();
    let mut smooth = [(); 2].map(|()| once.base().graph().smooth_pose());
    for frame in 0..30 {
        for (bard, (pose, times)) in
            [&mut once, &mut twice].into_iter().zip(smooth.iter_mut().zip(1..))
        {
            pieces.iter().for_each(|&piece| bard.copy_only(piece, (10..13).contains(&frame)));
            bard.update(STEP);
            for _ in 0..times {
                bard.evaluate();
                bard.base().evaluate(pose);
            }
        }
        for &piece in &pieces {
            assert!(once.pose(piece).unwrap().matrices() == twice.pose(piece).unwrap().matrices());
        }
        let [a, b] = smooth.each_mut().map(|pose| pose.show(0.5).matrices());
        assert!(a == b, "frame {frame}");
    }
}

#[test]
fn a_restore_in_any_frame_of_a_fade_changes_no_later_pose() {
    let graph = restless();
    let untouched = poses(&graph, |_, _| ());
    let anew = poses(&graph, |hero, _| {
        let bytes = hero.to_bytes();
        *hero = graph.spawn();
        hero.restore_bytes(&bytes).unwrap();
    });
    assert!(anew == untouched);
    assert!(poses(&graph, |hero, _| hero.restore(&hero.snapshot()).unwrap()) == untouched);

    let server = load_with(Engine::new().server(true), RESTLESS, &[]).unwrap();
    let mut server = server.graph("hero").unwrap().spawn();
    let corrected = poses(&graph, |hero, frame| {
        steer(&mut server, frame);
        hero.restore_bytes(&server.to_bytes()).unwrap();
        server.update(STEP);
    });
    assert!(corrected == untouched);
}

#[test]
fn a_restored_character_has_its_pose_before_its_next_update() {
    let graph = load(&RESTLESS.replace("|> tally()", "")).unwrap().graph("hero").unwrap();
    let (mut hero, mut pose) = (graph.spawn(), graph.model_pose());
    for frame in 0..30 {
        steer(&mut hero, frame);
        hero.update(STEP);
        let (saved, mut restored) = (shown(&mut hero, &mut pose), graph.spawn());
        restored.restore_bytes(&hero.to_bytes()).unwrap();
        let off = gap(&[shown(&mut restored, &mut pose)], &[saved]);
        assert!(off < 5e-3, "{off} in frame {frame}");
    }
}

#[test]
fn a_reload_in_mid_fade_goes_on_with_the_fade_and_the_same_pose_object() {
    let script = RESTLESS.replace("|> tally()", "").replace("|> place_feet", "// ");
    let engine = Engine::new().loader(MemoryLoader::new().with(SCRIPT, &*script));
    let mut reloader = engine.reloader(SCRIPT);
    let graph = reloader.load().unwrap().graph("hero").unwrap();
    let untouched = poses(&graph, |_, _| ());
    let edited = load(&script.replace("curve Grip = 1", "curve Added = 3\ncurve Grip = 1"));
    for program in [reloader.load(), engine.load(SCRIPT), edited].map(Result::unwrap) {
        let reloaded = poses(&graph, |hero, frame| {
            if frame == 12 {
                hero.reload(&program).unwrap();
            }
        });
        assert!(gap(&reloaded, &untouched) < 1e-3, "{}", gap(&reloaded, &untouched));
    }
}

#[test]
fn a_snapshot_from_before_a_reloads_blend_has_none_of_it() {
    let (old, new) = (restless(), load(&RESTLESS.replace("(run)", "(\"Idle\")")).unwrap());
    let (mut hero, mut other) = (old.spawn(), new.graph("hero").unwrap().spawn());
    let mut pose = other.graph().model_pose();
    [&mut hero, &mut other].into_iter().for_each(|it| it.update(STEP));
    hero.reload(&new).unwrap();
    hero.restore(&other.snapshot()).unwrap();
    assert!(shown(&mut hero, &mut pose) == shown(&mut other, &mut pose));
}
