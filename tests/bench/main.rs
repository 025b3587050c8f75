//! The benchmarks that need no ozz: `cargo run --release --example bench [NAME...]`.

mod bake;
mod budget;
mod large;
mod limits;
mod load;
mod matching;
mod motion;
mod ragdolls;
mod reload;
mod replication;
mod retarget;
mod rigs;
mod scale;
mod soak;

use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Benchmark = (&'static str, fn() -> Result);

const BENCHMARKS: &[Benchmark] = &[
    ("reload", reload::run),
    ("replication", replication::run),
    ("rigs", rigs::run),
    ("ragdolls", ragdolls::run),
    ("retarget", retarget::run),
    ("matching", matching::run),
    ("motion", motion::run),
    ("budget", budget::run),
    ("bake", bake::run),
    ("load", load::run),
    ("limits", limits::run),
    ("scale", scale::run),
    ("soak", soak::run),
];

fn main() -> ExitCode {
    let asked: Vec<String> = std::env::args().skip(1).collect();
    let names: Vec<_> = BENCHMARKS.iter().map(|benchmark| benchmark.0).collect();
    if let Some(unknown) = asked.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("error: there is no benchmark `{unknown}`; there are {}", names.join(", "));
        return ExitCode::from(2);
    }
    let mut status = ExitCode::SUCCESS;
    for (name, run) in BENCHMARKS {
        if asked.is_empty() || asked.iter().any(|asked| asked == name) {
            println!("== {name}");
            if ["matching", "motion"].contains(name)
                && asked.is_empty()
                && std::env::var_os("POSEC_TEST_DATA").is_none()
            {
                println!("skipped: it needs POSEC_TEST_DATA");
                continue;
            }
            if let Err(error) = run() {
                eprintln!("error: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}

/// The middle and the greatest of some figures.
fn median_and_worst(mut figures: Vec<f64>) -> (f64, f64) {
    figures.sort_by(f64::total_cmp);
    (figures[figures.len() / 2], figures[figures.len() - 1])
}

/// The process's resident memory, in KiB.
fn resident() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let figure = status.split("VmRSS:").nth(1).and_then(|rest| rest.split_whitespace().next());
    Ok(figure.ok_or("measuring memory needs Linux's /proc")?.parse()?)
}

/// Fails if a figure is over its limit, or is not a number.
fn at_most(what: &str, figure: f64, limit: f64) -> Result {
    if figure <= limit {
        return Ok(());
    }
    Err(format!("{what} is {figure:.2}, past the limit of {limit}").into())
}
