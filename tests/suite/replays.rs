//! A recording holds what externs answered to the logic.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use posec::{Engine, Graph, Instance, Recording, Transform, Variant};
use posec_tests::load_with;

const SCOUT: &str = include_str!("../formats/scout.pose");

fn graph(engine: Engine, script: &str) -> Graph {
    load_with(engine, script, &[]).unwrap().graph("scout").unwrap()
}

/// On a slope, with a count of the host's answers. Its context is the variant `Mud`.
fn on_slope(slope: f32, script: &str) -> (Graph, Arc<AtomicU32>) {
    let calls = Arc::new(AtomicU32::new(0));
    let count = calls.clone();
    let engine = Engine::new().define_with("probe", move |mud: &Variant, (at,): ([f32; 3],)| {
        count.fetch_add(1, Ordering::Relaxed);
        (*mud, slope * at[2] * at[2])
    });
    (graph(engine, script), calls)
}

/// It ends two frames into an inertial fade. The host has no answer in frame 5, where it gives no context.
fn record() -> (Instance, Recording, Vec<u64>) {
    let (graph, _) = on_slope(0.3, SCOUT);
    let (mut scout, mut pose, mut recording) =
        (graph.spawn(), graph.model_pose(), Recording::new());
    let mud = graph.variant("Floor", "Mud").unwrap();
    let frame = |frame| {
        scout.set(graph.input("aim").unwrap(), frame >= 18);
        scout.set_root(Transform {
            position: [0.0, 0.0, frame as f32 / 32.0],
            ..Transform::IDENTITY
        });
        recording.update_with(&mut scout, 0.02, if frame == 5 { &() } else { &mud });
        scout.evaluate(&mut pose);
        scout.checksum()
    };
    let sums = (0..20).map(frame).collect();
    (scout, recording, sums)
}

fn replay(recording: &Recording, graph: &Graph) -> (Instance, Vec<u64>) {
    let (mut scout, mud) = (graph.spawn(), graph.variant("Floor", "Mud").unwrap());
    let frame = |frame| {
        let dt = recording.cue(frame, &mut scout).unwrap();
        scout.update_with(dt, &mud);
        scout.checksum()
    };
    let sums = (0..recording.len()).map(frame).collect();
    (scout, sums)
}

fn climbed(scout: &Instance) -> f32 {
    scout.get(scout.graph().output("climbed").unwrap()).unwrap()
}

#[test]
fn a_replay_is_the_same_on_other_ground_and_with_no_externs() {
    let (scout, recording, sums) = record();
    let recording = Recording::from_bytes(&recording.to_bytes()).unwrap();
    assert!(climbed(&scout) > 5.0);
    assert_eq!(replay(&recording, &graph(Engine::new().server(true), SCOUT)).1, sums);

    let (steep, calls) = on_slope(2.0, SCOUT);
    let (mut double, replayed) = replay(&recording, &steep);
    assert_eq!((replayed, calls.load(Ordering::Relaxed)), (sums, 0));
    double.update_with(0.02, &steep.variant("Floor", "Mud").unwrap());
    assert_eq!(calls.load(Ordering::Relaxed), 2, "after the replay, the host answers again");
}

#[test]
fn an_edited_script_gets_the_answers_to_the_calls_that_it_still_makes() {
    let (scout, recording, _) = record();
    let asks_more = "let extra = probe(vec3(9)).height + probe(root.position).height\n    output more = extra\n    let ahead";
    let edited = SCOUT
        .replace("let ahead", asks_more)
        .replace("- probe(root.position).height", "- extra + probe(vec3(9)).height");
    let (edited, calls) = on_slope(0.0, &edited.replace("Stone, Mud", "Mud, Ice, Stone"));
    assert!((climbed(&replay(&recording, &edited).0) - climbed(&scout)).abs() < 1e-4);
    assert_eq!(calls.load(Ordering::Relaxed), 2 * 20);
}

#[test]
fn a_root_that_is_set_between_update_and_evaluate_is_replayed_there() {
    let graph = graph(Engine::new(), SCOUT);
    let (mut scout, mut recording) = (graph.spawn(), Recording::new());
    let at = |z| Transform { position: [0.0, 0.0, z], ..Transform::IDENTITY };
    let mut sums = Vec::new();
    for z in [1.0, 2.0, 3.0] {
        recording.update(&mut scout, 0.1);
        sums.push(scout.checksum());
        scout.set_root(at(z));
        recording.note_late(&scout);
    }
    assert_eq!(replay(&recording, &graph).1, sums);
    let mut double = graph.spawn();
    for (frame, z) in [1.0, 2.0, 3.0].into_iter().enumerate() {
        let dt = recording.cue(frame, &mut double).unwrap();
        double.update(dt);
        assert!(recording.cue_late(frame, &mut double).unwrap() && double.root() == at(z));
    }
}

#[test]
fn a_replay_can_be_recorded_again() {
    let ((_, recording, sums), graph) = (record(), graph(Engine::new(), SCOUT));
    let (mut scout, mut copy) = (graph.spawn(), Recording::new());
    for frame in 0..recording.len() {
        let dt = recording.cue(frame, &mut scout).unwrap();
        copy.update(&mut scout, dt);
    }
    assert_eq!(replay(&copy, &graph).1, sums);
}

/// These files were written by format 2, and must never be written again.
#[test]
fn the_second_format_still_opens_whole() {
    let (mut scout, _, sums) = record();
    let path = |name: &str| format!("{}/formats/{name}", env!("CARGO_MANIFEST_DIR"));
    let file = |name| std::fs::read(path(name)).unwrap();
    let recording = Recording::from_bytes(&file("scout.2.recording")).unwrap();
    assert_eq!(replay(&recording, &graph(Engine::new(), SCOUT)).1, sums);

    let edited = SCOUT
        .replace("{ floor: Floor,", "{ floor: Floor, depth: int,")
        .replace("(Stone,", "(Stone, 1,");
    let graph = graph(Engine::new(), &edited.replace("(ahead.floor,", "(ahead.floor, 2,"));
    let mut restored = graph.spawn();
    restored.restore_bytes(&file("scout.2.state")).unwrap();
    // The state holds the pose that it is fading from, so it gives the figures of the release that
    // wrote it, whatever the mannequin's walk is now.
    let mut pose = graph.model_pose();
    restored.update(0.0);
    restored.evaluate(&mut pose);
    for (joint, was) in [
        ("foot_l", [0.072_848, 0.078_542, -0.165_653]),
        ("hand_r", [-0.272_399, 0.885_08, -0.021_4]),
    ] {
        let place = pose.matrices()[graph.joint(joint).unwrap()][3];
        assert!(place.iter().zip(was).all(|(a, b)| (a - b).abs() < 1e-3), "{joint}: {place:?}");
    }
    let [a, b] = [&mut scout, &mut restored].map(|it| {
        let mut pose = it.graph().model_pose();
        it.update(0.02);
        it.evaluate(&mut pose);
        [pose.curves(), &[climbed(it)]].concat()
    });
    assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-3));
}
