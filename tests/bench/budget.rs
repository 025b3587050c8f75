//! The budget allocator on the real clock, as a crowd grows tenfold and shrinks again.

use std::time::Instant;

use posec::{Budget, Seat};

use crate::Result;

const SCRIPT: &str = r#"asset dummy = "std:mannequin"
    graph g on dummy { blend1d(2, [1.4: "Walk", 3.5: "Run"]) }"#;
const FEW: usize = 400;

pub fn run() -> Result {
    [10, 40].into_iter().try_for_each(plot)
}

fn plot(slowest: u32) -> Result {
    println!("With a tick at least once in {slowest} frames");
    let graph = posec_tests::load(SCRIPT)?.graph("g")?;
    let mut crowd = vec![(graph.spawn(), graph.smooth_pose()); 10 * FEW];
    let mut seats: Vec<_> = (0..crowd.len()).map(|index| Seat::new(-(index as f32))).collect();
    let (mut budget, mut rows) = (Budget::new(1e-3).slowest(slowest), Vec::new());
    for frame in 0..240 {
        let seats = &mut seats[..if (60..180).contains(&frame) { 10 * FEW } else { FEW }];
        let start = Instant::now();
        budget.frame(1.0 / 60.0, seats, |index, turn| {
            let (instance, pose) = &mut crowd[index];
            if let Some(dt) = turn.dt {
                instance.update(dt);
                instance.evaluate(pose);
            }
            pose.show(turn.share);
        });
        let full = seats.iter().filter(|seat| seat.every() == 1).count();
        rows.push((frame, seats.len(), full, start.elapsed().as_secs_f64() * 1e3));
    }
    println!("frame  crowd  at full rate    ms  {:>20}", "1 ms |");
    for (frame, count, full, time) in
        rows.into_iter().filter(|row| row.0 % 10 == 0 || (60..72).contains(&row.0))
    {
        println!(
            "{frame:5}  {count:5}  {full:12}  {time:4.2}  {}",
            "#".repeat(((time * 20.0) as usize).min(60))
        );
    }
    Ok(())
}
