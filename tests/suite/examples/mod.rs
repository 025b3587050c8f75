//! What the complete examples promise, beyond what their own tests can see. `--show-output` prints the figures.

mod feet;
mod shooter;

use std::fs;
use std::path::{Path, PathBuf};

const STEP: f32 = 1.0 / 60.0;

pub fn example(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(file)
}

fn text(file: &str) -> String {
    fs::read_to_string(example(file)).unwrap()
}

/// The locomotion's scripts for two real characters, in a folder where they find the test data.
pub fn on_real_characters() -> (tempfile::TempDir, [PathBuf; 2]) {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("others")).unwrap();
    for name in ["mannequin", "others/captures", "others/quaternius", "others/knight"] {
        let script = text(&format!("locomotion/{name}.pose"));
        let script = script.replace("\"data/", &format!("\"{}", posec_tests::data("").display()));
        fs::write(folder.path().join(format!("{name}.pose")), script).unwrap();
    }
    let scripts =
        ["quaternius", "knight"].map(|name| folder.path().join(format!("others/{name}.pose")));
    (folder, scripts)
}

/// The part of a scenario that comes before a comment.
fn before(file: &str, comment: &str) -> String {
    text(file).split_once(comment).unwrap().0.into()
}

#[test]
fn the_locomotion_is_under_50_lines() {
    let lines = |name: &str| text(&format!("locomotion/{name}.pose")).lines().count();
    let lines: usize = ["mannequin", "locomotion"].map(lines).iter().sum();
    assert!(lines < 50, "{lines}");
}
