//! Motion matching's search, beside a full scan. It needs `POSEC_TEST_DATA`.

use std::hint::black_box;
use std::time::Instant;

use posec::{Engine, internal};
use posec_kernels::Kernels;
use posec_kernels::search::{Filter, Index, Nearest, Query};
use posec_tests::{Eight, with_data};

use crate::{Result, median_and_worst};

const ROUNDS: usize = 9;

pub fn run() -> Result {
    if std::env::var_os("POSEC_TEST_DATA").is_none() {
        return Err("it needs POSEC_TEST_DATA".into());
    }
    let started = Instant::now();
    let program =
        with_data(internal::observed(Engine::new()), include_str!("../characters/wanderer.pose"));
    println!("load, with retargeting and packing: {:.1} s", started.elapsed().as_secs_f64());
    let graph = program.graph("wanderer")?;
    let database = internal::databases(&graph).next().ok_or("the graph has no database")?;

    let (mut hero, mut queries) = (graph.spawn(), Vec::<(Vec<f32>, f32)>::new());
    let mut eight = Eight::new(&hero);
    while eight.along < 2.0 * Eight::LAP && eight.time < 120.0 {
        eight.update(&mut hero, 1.0 / 60.0);
        queries.extend(internal::why(&hero, 0.0).1.into_iter().map(|it| (it.query, it.bound)));
    }
    queries.dedup();
    compare(&database.index, database.frames(), &queries)?;

    // Ten other actors: each has every feature of every frame up to 20% larger or smaller.
    let (points, mut rng): (Vec<_>, _) =
        (database.scaled_points().collect(), fastrand::Rng::with_seed(7));
    let (size, mut more) = (points[0].len(), Vec::new());
    for _ in 0..10 {
        let factors: Vec<f32> = (0..size).map(|_| 0.8 + 0.4 * rng.f32()).collect();
        more.extend(points.iter().flat_map(|point| point.iter().zip(&factors).map(|(a, b)| a * b)));
    }
    let frames = 10 * points.len();
    compare(&Index::new(&more, size, &vec![0; frames]), frames, &queries)
}

fn compare(index: &Index, frames: usize, queries: &[(Vec<f32>, f32)]) -> Result {
    type Search = fn(Kernels, &Index, &Query, Filter, f32) -> Nearest;
    let kernels = Kernels::best();
    // Each query's least time in microseconds, of several rounds through them all, and what it found.
    let time = |search: Search, rounds: usize, is_bounded: bool| {
        let mut results = vec![(f64::MAX, None); queries.len()];
        for _ in 0..rounds {
            for ((query, bound), result) in queries.iter().zip(&mut results) {
                let (bound, started) = (if is_bounded { *bound } else { f32::MAX }, Instant::now());
                let found = black_box(search(
                    kernels,
                    index,
                    &index.query(query),
                    Filter::default(),
                    bound,
                ));
                *result = (result.0.min(started.elapsed().as_secs_f64() * 1e6), found.point);
            }
        }
        results.into_iter().unzip::<_, _, Vec<_>, Vec<_>>()
    };
    println!(
        "{frames} frames of {} features, {} queries, {}",
        queries[0].0.len(),
        queries.len(),
        kernels.name()
    );
    for (name, is_bounded) in [("as played", true), ("with no frame to beat", false)] {
        let ((pruned, found), (scanned, wanted)) =
            (time(Kernels::nearest, ROUNDS, is_bounded), time(Kernels::scan, 2, is_bounded));
        if found != wanted {
            return Err("the search and the scan disagree".into());
        } else if !is_bounded && found.contains(&None) {
            return Err("a search with no frame to beat found nothing".into());
        }
        let [mean, scan] =
            [&pruned, &scanned].map(|times| times.iter().sum::<f64>() / times.len() as f64);
        let (median, worst) = median_and_worst(pruned);
        println!(
            "  {name}: {mean:.1} µs (median {median:.1}, worst {worst:.1}); a full scan {scan:.1} µs; {:.1}× faster",
            scan / mean
        );
    }
    Ok(())
}
