//! What each way of retargeting adds to a frame of one clip.

use std::time::Instant;

use crate::Result;

const SCRIPT: &str = r#"
    asset dummy = "std:mannequin"
    asset large = "std:mannequin/large"
    retarget dummy -> large { OPTIONS }
    graph own on dummy { "Walk" }
    graph fitted = own on large
"#;

pub fn run() -> Result {
    let ways = [
        ("own", "on its own skeleton", ""),
        ("fitted", "at load", "at load"),
        ("fitted", "at run time, by names", "at run_time"),
        ("fitted", "at run time, by chains with IK", "rest \"Idle\", at run_time"),
    ];
    let mut first = None;
    for (graph, name, options) in ways {
        let graph = posec_tests::load(&SCRIPT.replace("OPTIONS", options))?.graph(graph)?;
        let (mut hero, mut pose) = (graph.spawn(), graph.model_pose());
        let round = |_| {
            let started = Instant::now();
            for _ in 0..1000 {
                hero.update(1.0 / 60.0);
                hero.evaluate(&mut pose);
            }
            started.elapsed().as_secs_f64() * 1e6
        };
        let time = (0..100).map(round).fold(f64::MAX, f64::min);
        println!("{name}: {time:.0} ns, {:.2}×", time / *first.get_or_insert(time));
    }
    Ok(())
}
