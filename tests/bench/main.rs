//! The benchmarks that need no ozz: `cargo run --release --example bench [NAME...]`.

mod bake;
mod budget;
mod large;
mod limits;
mod matching;
mod reload;
mod retarget;
mod rigs;
mod scale;
mod soak;

use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Benchmark = (&'static str, fn() -> Result);

const BENCHMARKS: &[Benchmark] = &[
    ("reload", reload::run),
    ("rigs", rigs::run),
    ("retarget", retarget::run),
    ("matching", matching::run),
    ("budget", budget::run),
    ("bake", bake::run),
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
    for (name, run) in BENCHMARKS {
        if asked.is_empty() || asked.iter().any(|asked| asked == name) {
            println!("== {name}");
            if let Err(error) = run() {
                eprintln!("error: {error}");
                return ExitCode::FAILURE;
            }
        }
    }
    ExitCode::SUCCESS
}

/// The middle and the greatest of some figures.
fn median_and_worst(mut figures: Vec<f64>) -> (f64, f64) {
    figures.sort_by(f64::total_cmp);
    (figures[figures.len() / 2], figures[figures.len() - 1])
}

/// A figure from `/proc/self/status`, or `None` where there is no such file.
fn kibibytes(field: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split(field).nth(1)?.split_whitespace().next()?.parse().ok()
}
