//! Valid scripts with a few tokens changed. Each is refused or runs, and none panics: the
//! specialiser trusts the checker, so a hole in the checker shows here.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use posec::MemoryLoader;
use posec_tests::mutate::{declarations, helpers, mutate};

use crate::diagnostics::{scripts, stage};

/// Whether it loads.
fn load_and_run(files: &MemoryLoader, script: &str) -> bool {
    let loaded = stage::load(stage::engine().interpret(true), files, script);
    let messages = stage::messages(&loaded);
    assert!(!messages.contains("`_`, but") && !messages.contains("a `_`"), "{messages}");
    for graph in loaded.iter().flat_map(|program| program.graphs()) {
        let (mut instance, mut pose) = (graph.spawn(), graph.model_pose());
        for dt in [0.1, 0.0, 3.0] {
            instance.update(dt);
            instance.evaluate(&mut pose);
        }
    }
    loaded.is_ok()
}

/// `POSEC_MUTANTS=0..100000` tries other seeds.
#[test]
fn mutated_scripts_are_refused_or_run() {
    let seeds = std::env::var("POSEC_MUTANTS").unwrap_or("0..300".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse::<u64>().unwrap()..end.parse().unwrap();
    let scripts: Vec<_> = scripts("valid").iter().map(|script| declarations(&script.1)).collect();
    let (files, mut loaded, mut panics) = (stage::files(), 0, BTreeSet::new());
    for seed in seeds.clone() {
        let mut rng = Rng::with_seed(seed);
        let mut script = rng.choice(&scripts).unwrap().clone();
        let lengths = script.iter().enumerate().flat_map(|(at, text)| vec![at; text.len()]);
        let changed = rng.choice(lengths.collect::<Vec<_>>()).unwrap();
        for _ in 0..[1, 1, 1, 2][rng.usize(..4)] {
            mutate(&mut rng, &mut script[changed]);
        }
        script.push(helpers());
        match catch_unwind(AssertUnwindSafe(|| load_and_run(&files, &script.join("\n")))) {
            Ok(loads) => loaded += u64::from(loads),
            Err(_) => {
                eprintln!("seed {seed} gave:\n{}\n", script[changed]);
                panics.insert(seed);
            }
        }
    }
    assert!(panics.is_empty(), "these seeds panic: {panics:?}");
    println!("{loaded} loaded");
    assert!(loaded * 20 > seeds.end - seeds.start, "only {loaded} got past the checker");
}
