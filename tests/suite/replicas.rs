//! Replicas: a late joiner, deltas, and bytes that do not fit.

use glam::Vec3;
use posec::{Engine, Graph, Instance};
use posec_tests::controller::{Controller, Movement};

use crate::rollback;

const STEP: f32 = 1.0 / 60.0;

fn locomotion(engine: Engine) -> Graph {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/locomotion/locomotion.pose");
    engine.load(script).unwrap().graph("hero").unwrap()
}

fn join(graph: &Graph, bytes: &[u8]) -> Instance {
    let mut joiner = graph.spawn();
    let mut replica = joiner.replica();
    replica.read_bytes(bytes).unwrap();
    joiner.apply(&replica).unwrap();
    joiner
}

#[test]
fn a_late_joiner_has_the_server_s_root_and_checksum_and_keeps_them() {
    let (bare, full) = (locomotion(Engine::new().server(true)), locomotion(Engine::new()));
    let (mut server, mut client) = (bare.spawn(), full.spawn());
    let mut players = [&bare, &full].map(|it| (Controller::new(it).unwrap(), Movement::default()));
    for frame in 0..3600 {
        for ((controller, movement), hero) in players.iter_mut().zip([&mut server, &mut client]) {
            controller.steer(movement, hero, STEP);
            hero.update(STEP);
        }
        if frame % 97 == 0 {
            let bytes = server.replica().to_bytes();
            assert!(bytes.len() < 512, "{} bytes at frame {frame}", bytes.len());
            client = join(&full, &bytes);
        }
        let gap = Vec3::from(server.root().position).distance(client.root().position.into());
        assert!(gap < 0.001 && server.checksum() == client.checksum(), "{gap} at frame {frame}");
    }
    assert!(Vec3::from(server.root().position).length() > 1.0);
}

#[test]
fn deltas_keep_a_client_with_the_server_however_far_apart_they_are() {
    let (bare, full) =
        (rollback::graph(Engine::new().server(true)), rollback::graph(Engine::new()));
    let (mut server, mut client) = (bare.spawn(), full.spawn());
    let (mut sent, mut received) = (server.replica(), client.replica());
    let mut rng = fastrand::Rng::with_seed(1);
    for frame in 0..2000 {
        rollback::step(&bare, &mut server, frame);
        if rng.u8(..4) == 0 {
            let now = server.replica();
            received.apply_delta(&sent.delta_to(&now).unwrap()).unwrap();
            client.apply(&received).unwrap();
            assert_eq!(client.checksum(), server.checksum(), "at frame {frame}");
            sent = now;
        }
    }
}

#[test]
fn a_delta_for_each_frame_of_locomotion_is_small_and_exact() {
    let (bare, full) = (locomotion(Engine::new().server(true)), locomotion(Engine::new()));
    let (mut server, mut client) = (bare.spawn(), full.spawn());
    let (mut controller, mut movement) = (Controller::new(&bare).unwrap(), Movement::default());
    let (mut sent, mut received) = (server.replica(), client.replica());
    for frame in 0..3600 {
        controller.steer(&mut movement, &mut server, STEP);
        server.update(STEP);
        let delta = sent.delta_to(&server.replica()).unwrap();
        server.replicate(&mut sent);
        received.apply_delta(&delta).unwrap();
        client.apply(&received).unwrap();
        assert!(delta.len() < 64 && client.checksum() == server.checksum(), "at frame {frame}");
    }
}

#[test]
fn bytes_that_are_damaged_or_of_another_state_change_nothing() {
    let graph = rollback::graph(Engine::new().server(true));
    let mut server = graph.spawn();
    let mut states = [0..40, 40..41, 41..42].map(|frames| {
        frames.for_each(|frame| rollback::step(&graph, &mut server, frame));
        server.replica()
    });
    let [first, second, third] = &mut states;
    let (whole, delta) = (first.to_bytes(), first.delta_to(second).unwrap());
    assert!(first.apply_delta(&second.delta_to(third).unwrap()).is_err());
    for at in 0..delta.len() {
        assert!(first.apply_delta(&delta[..at]).is_err());
    }
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 0x10;
        // A bit that fills up a byte means nothing, and is no error.
        _ = first.read_bytes(&damaged);
        assert!(first.read_bytes(&whole[..at]).is_err());
        assert_eq!(first.to_bytes(), whole);
    }
    assert!(locomotion(Engine::new().server(true)).spawn().apply(first).is_err());
}
