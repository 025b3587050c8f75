//! Whether time grows faster than the input, from a usual size to ten times that.

use std::fs;

use crate::large::{bvh, clips, posec};
use crate::{Result, at_most};

/// For ten times the input. It allows for caches and for noise; time that grew with the square of the input would give 100.
const MOST_RATIO: f64 = 20.0;

/// A script and its asset.
type Project = fn(usize) -> Result<[String; 2]>;

fn take(joints: usize, frames: usize, options: &str) -> Result<[String; 2]> {
    Ok([
        format!(
            "asset it = \"a.asset\" {{ {options} }}\ngraph g on it {{ layer(play(\"a\"), sample(\"a\", 1s), \"j1\"..) }}"
        ),
        bvh(joints, frames),
    ])
}

const CASES: [(&str, usize, Project); 6] = [
    ("lines", 5000, |lines| Ok([crate::reload::script(lines, 100)?, String::new()])),
    ("lines in one graph", 3000, |lines| {
        Ok([crate::reload::script(lines, usize::MAX)?, String::new()])
    }),
    ("joints", 100, |joints| take(joints, 300, "")),
    ("clips", 450, |count| {
        let rows: String = (0..count).map(|clip| format!("{clip} => \"c{clip}\"\n")).collect();
        Ok([
            format!(
                "asset it = \"a.asset\"\nchooser pick(n: int) -> Clip {{\n{rows}else => \"c0\"\n}}\ngraph g(n = 0) on it {{ play(pick(n)) }}"
            ),
            clips(count),
        ])
    }),
    ("minutes of a take", 6, |minutes| take(31, minutes * 1800, "")),
    ("minutes of a small take", 6, |minutes| take(31, minutes * 1800, "compress small")),
];

pub fn run() -> Result {
    let folder = tempfile::tempdir()?;
    for (what, usual, project) in CASES {
        let mut seconds = Vec::new();
        for size in [usual, usual * 10] {
            ["a.pose", "a.asset"]
                .iter()
                .zip(project(size)?)
                .try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
            let outcome = posec(folder.path(), "run a.pose --frames 60 --no-pose")?;
            if outcome.status != Some(0) {
                return Err(format!(
                    "{size} {what} did not play: {:?}\n{:.2000}",
                    outcome.status, outcome.output
                )
                .into());
            }
            seconds.push(outcome.seconds);
        }
        println!(
            "{usual} and {} {what}: {:.2} and {:.2} s, {:.1} times as long",
            usual * 10,
            seconds[0],
            seconds[1],
            seconds[1] / seconds[0]
        );
        at_most(&format!("the ratio for {what}"), seconds[1] / seconds[0], MOST_RATIO)?;
    }
    Ok(())
}
