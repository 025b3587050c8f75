//! What the complete examples promise, beyond what their own tests can see. `--show-output` prints the figures.

mod feet;
mod shooter;

use std::fs;
use std::path::{Path, PathBuf};

const STEP: f32 = 1.0 / 60.0;

fn example(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(file)
}

fn text(file: &str) -> String {
    fs::read_to_string(example(file)).unwrap()
}

/// The part of a scenario that comes before a comment.
fn before(file: &str, comment: &str) -> String {
    text(file).split_once(comment).unwrap().0.into()
}

#[test]
fn the_locomotion_is_under_300_lines() {
    let lines = |name: &str| text(&format!("locomotion/{name}.pose")).lines().count();
    let lines: usize = ["base", "mannequin", "locomotion"].map(lines).iter().sum();
    assert!(lines < 300, "{lines}");
}
