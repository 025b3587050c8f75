//! The size of the locomotion example's replica and of a frame's delta, and the time to apply each.

use std::time::Instant;

use posec::{Engine, Error, Replica};
use posec_tests::controller::{Controller, Movement};

use crate::{Result, at_most, median_and_worst};

const STEP: f32 = 1.0 / 60.0;
const FRAMES: usize = 36_000;

pub fn run() -> Result {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/locomotion/locomotion.pose");
    let load = |engine: Engine| engine.load(script)?.graph("hero");
    let (bare, full) = (load(Engine::new().server(true))?, load(Engine::new())?);
    let (mut server, mut controller, mut movement) =
        (bare.spawn(), Controller::new(&bare)?, Movement::default());
    let (mut sent, mut wholes, mut deltas) = (server.replica(), Vec::new(), Vec::new());
    for _ in 0..FRAMES {
        controller.steer(&mut movement, &mut server, STEP);
        server.update(STEP);
        let now = server.replica();
        wholes.push(now.to_bytes());
        deltas.push(sent.delta_to(&now)?);
        sent = now;
    }

    let measure =
        |what,
         messages: &[Vec<u8>],
         read: fn(&mut Replica, &[u8]) -> std::result::Result<(), Error>| {
            let mut times = Vec::new();
            for _ in 0..7 {
                let mut client = full.spawn();
                let (mut replica, start) = (client.replica(), Instant::now());
                for bytes in messages {
                    read(&mut replica, bytes)?;
                    client.apply(&replica)?;
                }
                times.push(start.elapsed().as_secs_f64() * 1e6 / FRAMES as f64);
                if client.checksum() != server.checksum() {
                    return Err(
                        format!("after each {what}, the client is not with the server").into()
                    );
                }
            }
            let (time, _) = median_and_worst(times);
            let (usual, most) =
                median_and_worst(messages.iter().map(|it| it.len() as f64).collect());
            println!("{what}: {usual} bytes, {most} at most, applied in {time:.2} µs");
            Result::Ok((usual, most, time))
        };
    let (_, whole, whole_time) = measure("whole state", &wholes, Replica::read_bytes)?;
    let (delta, _, delta_time) = measure("delta", &deltas, Replica::apply_delta)?;
    at_most("the largest state, in bytes,", whole, 511.0)?;
    at_most("a usual delta, in bytes,", delta, 63.0)?;
    at_most("applying either, in µs,", whole_time.max(delta_time), 2.0)
}
