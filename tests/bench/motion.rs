//! How well placed feet keep to the limits of motion: in plain gaits, and under ten minutes of a random stick on each ground.

use posec::Graph;
use posec_assets::Terrain;
use posec_assets::judge::Summary;
use posec_tests::walk::{FAR_ALONG, GROUNDS, Ground, Player, Walk, gait};
use posec_tests::with_data;

use super::Result;

const SECONDS: f32 = 600.0;
const STEP: f32 = 1.0 / 60.0;
const ROAMERS: [&str; 3] = ["mannequin", "quaternius", "male"];

pub fn run() -> Result {
    let ground = Ground::default();
    println!("The worst multiple of any limit on level ground, the slope and the stairs:");
    for graph in with_data(ground.engine(), include_str!("../characters/gaits.pose")).graphs() {
        for (pace, runs) in [("walk", false), ("run", true)] {
            print!("{:>14} {pace:<4}", graph.name());
            for rate in [30, 60, 144] {
                let multiples = [Terrain::Flat, Terrain::Slope, Terrain::Stairs]
                    .map(|terrain| gait(graph, &ground, terrain, runs, rate).multiple());
                print!("   {rate} Hz {multiples:.2?}");
            }
            println!();
        }
    }

    println!("The share of frames within every limit, and the worst multiple, on {GROUNDS:?}:");
    let roamers = with_data(ground.engine(), include_str!("../characters/roamers.pose"));
    let matchers = with_data(ground.engine(), include_str!("../characters/steered.pose"));
    for name in ROAMERS {
        report(name, "facing", &roamers.graph(name)?, &ground, Some(false));
        report(name, "strafing", &roamers.graph(name)?, &ground, Some(true));
        report(name, "matching", &matchers.graph(name)?, &ground, None);
    }
    Ok(())
}

/// A graph has a stick of its own, unless it is told whether it `strafes`.
fn report(name: &str, manner: &str, graph: &Graph, ground: &Ground, strafes: Option<bool>) {
    let drive = |(seed, terrain): (u64, Terrain)| {
        let mut walk = Walk::new(graph, ground, terrain, FAR_ALONG);
        let mut player = strafes.map(|strafes| Player::new(seed, 3.5).strafing(strafes));
        let mut past_twice = 0;
        for _ in 0..(SECONDS / STEP) as u32 {
            player.iter_mut().for_each(|player| player.play(&mut walk.hero, STEP));
            let readings = walk.step(STEP).readings;
            past_twice += u64::from(readings.iter().flatten().any(|it| it.multiple() > 2.0));
        }
        (walk.summary().clone(), past_twice)
    };
    let runs: Vec<(Summary, u64)> = (1..).zip(GROUNDS).map(drive).collect();
    print!("{name:>10} {manner:<8}");
    for (summary, _) in &runs {
        print!("  {:.2}% {:4.1}", 100.0 * summary.share_within(summary.over), summary.multiple());
    }
    let share = |count: fn(&(Summary, u64)) -> u64| {
        100.0 * runs.iter().map(count).sum::<u64>() as f64
            / runs.iter().map(|it| it.0.frames).sum::<u64>() as f64
    };
    println!(
        "  in all {:.2}%, and {:.3}% past twice a limit",
        100.0 - share(|it| it.0.over),
        share(|it| it.1)
    );
}
