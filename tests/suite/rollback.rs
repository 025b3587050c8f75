//! Servers, snapshots and rollback: the logic is the same bits, however it is run.

use posec::{Engine, Graph, Instance, Program};
use posec_tests::load_with;

const SCRIPT: &str = "use \"fighter.pose\"
extern fn ground(at: vec3) -> float { 0 }

random chooser fidget() -> Clip {
    no_repeat
    _ => \"Idle\"
    _ => \"Aim\"
    _ => walk
}

rig bob() { model[\"pelvis\"].position.y += damp(ground(model[\"foot_l\"].position)) }

graph player(speed = 0.0, stance: Stance, hit: trigger) on body {
    if hit { stagger.start() }
    let legs = stride(speed)
    machine life over 0.2s {
        state idle {
            keep clip = fidget()
            clip
        }
        state cycle = blend1d(damp(speed), [1.4: walk, 3.5: run], sync: legs)
        idle -> cycle when speed > 0.5
        cycle -> idle when speed <= 0.5 over 0.1s inertial do { emit Stopped }
    } |> stance.hold() |> slot(Hits) |> bob()
}";

pub fn graph(engine: Engine) -> Graph {
    program(engine).graph("player").unwrap()
}

pub fn program(engine: Engine) -> Program {
    let files = [("fighter.pose", include_str!("../../examples/fighter.pose"))];
    load_with(engine, SCRIPT, &files).unwrap()
}

/// Runs one numbered frame, whose inputs and step follow from its number.
pub fn step(graph: &Graph, instance: &mut Instance, frame: usize) {
    let mut rng = fastrand::Rng::with_seed(frame as u64);
    if rng.u8(..12) == 0 {
        instance.set(graph.input("speed").unwrap(), (rng.f32() * 6.0 - 2.0).max(0.0));
    }
    if rng.u8(..40) == 0 {
        let stance = graph.variant("Stance", ["Armed", "Unarmed"][rng.usize(..2)]).unwrap();
        instance.set(graph.input("stance").unwrap(), stance);
    }
    if rng.u8(..30) == 0 {
        instance.fire(graph.trigger("hit").unwrap(), ());
    }
    instance.update(rng.f32() / 30.0);
}

#[test]
fn a_client_a_server_and_one_that_rolls_back_agree_at_every_step() {
    const BACK: usize = 8;
    let (full, bare) = (graph(Engine::new()), graph(Engine::new().server(true).interpret(true)));
    let (mut client, mut server, mut predictor) = (full.spawn(), bare.spawn(), full.spawn());
    let mut history = vec![predictor.snapshot(); BACK + 1];
    let (mut pose, mut events) = (full.model_pose(), 0);
    for frame in 0..10_000 {
        step(&full, &mut client, frame);
        client.evaluate(&mut pose);
        step(&bare, &mut server, frame);

        let from = frame.saturating_sub(BACK);
        predictor.restore(&history[from % history.len()]).unwrap();
        for again in from..=frame {
            step(&full, &mut predictor, again);
            predictor.save(&mut history[(again + 1) % (BACK + 1)]);
        }
        assert_eq!(
            [server.checksum(), predictor.checksum()],
            [client.checksum(); 2],
            "frame {frame}"
        );
        assert_eq!(
            format!("{:?}", server.events().collect::<Vec<_>>()),
            format!("{:?}", client.events().collect::<Vec<_>>())
        );
        events += client.events().count();
    }
    assert!(events > 300 && client.root() == server.root() && client.root().position[2] > 100.0);
    assert_eq!(client.faults().len() + server.faults().len(), 0);
}

#[test]
fn the_checksum_shows_the_least_difference() {
    let graph = graph(Engine::new());
    let [mut a, mut b, mut c] = [(); 3].map(|()| graph.spawn());
    b.seed(1);
    c.set(graph.input("speed").unwrap(), f32::MIN_POSITIVE);
    [&mut a, &mut b, &mut c].into_iter().for_each(|instance| instance.update(0.1));
    assert!(a.checksum() != b.checksum() && a.checksum() != c.checksum());
}

#[test]
fn a_restored_instance_shows_the_same_poses_again_without_allocating() {
    let graph = graph(Engine::new().define("ground", |(at,): ([f32; 3],)| at[2]));
    let (mut instance, mut pose) = (graph.spawn(), graph.model_pose());
    let mut play = |instance: &mut Instance, frames: std::ops::Range<usize>| {
        let shown = frames.map(|frame| {
            step(&graph, instance, frame);
            instance.evaluate(&mut pose);
            pose.matrices().to_vec()
        });
        shown.collect::<Vec<_>>()
    };
    let (mut snapshot, mut other) = (instance.snapshot(), graph.spawn());
    play(&mut instance, 0..100);
    let counted = allocation_counter::measure(|| {
        instance.save(&mut snapshot);
        other.restore(&snapshot).unwrap();
    });
    assert_eq!(counted.count_total, 0);
    assert!(play(&mut instance, 100..200) == play(&mut other, 100..200));
}

#[test]
fn another_programs_snapshot_is_refused() {
    let (own, other) = (graph(Engine::new()), graph(Engine::new()));
    let mut instance = own.spawn();
    instance.update(1.0);
    let before = instance.checksum();
    let error = instance.restore(&other.spawn().snapshot()).unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), instance.checksum()),
        ("this snapshot is not of this load of `player`", before)
    );
}

#[test]
fn a_server_holds_no_joints_and_cannot_evaluate() {
    let held = |server| {
        // Other threads share a load's work, and only this one's is counted. So this counts what is freed.
        let [freed, graph] = [(); 2].map(|()| graph(Engine::new().server(server)));
        let bytes = -allocation_counter::measure(|| drop(freed)).bytes_current;
        graph.spawn();
        let mut instance = None;
        let state = allocation_counter::measure(|| instance = Some(graph.spawn())).bytes_current;
        (bytes, state, graph, instance.unwrap())
    };
    let ((client, client_state, ..), (server, server_state, graph, mut instance)) =
        (held(false), held(true));
    // The clips have some 280 frames, in which 16 joints or more move, at 8 bytes each. A client's instance has two poses or
    // more, of 66 joints at 40 bytes each.
    assert!(
        client - server > 16 * 280 * 8 && client_state - server_state > 2 * 66 * 40,
        "{client} {server} {client_state} {server_state}"
    );
    let mut pose = graph.model_pose();
    instance.update(0.5);
    instance.evaluate(&mut pose);
    assert_eq!(pose.matrices(), graph.model_pose().matrices());
    assert_eq!(
        instance.faults().next().unwrap().message(),
        "it was evaluated, but its program was loaded for a server"
    );
}
