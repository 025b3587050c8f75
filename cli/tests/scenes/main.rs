//! Scenes, through each command that plays one.

mod boxes;
mod casts;
mod interactions;
mod physics;
#[path = "../support/mod.rs"]
mod support;

use std::fs;

use glam::Vec3;
use serde_json::Value;
use support::{posec, posec_fed};
use tempfile::TempDir;

const CAST: &str = include_str!("cast.pose");

/// A folder with `a.pose`, whose scenario is `a.rhai`.
struct Project(TempDir);

impl Project {
    fn new(script: &str, scenario: &str) -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("a.pose", script);
        project.write("a.rhai", scenario);
        project
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.0.path().join(file), text).unwrap();
    }

    #[track_caller]
    fn out(&self, arguments: &str) -> String {
        let (status, out, errors) = posec(self.0.path(), arguments);
        assert_eq!((status, &*errors), (0, ""), "{out}");
        out
    }

    /// The messages of a command that fails for a fault in its files.
    #[track_caller]
    fn refusal(&self, arguments: &str) -> String {
        let (status, out, errors) = posec(self.0.path(), arguments);
        assert_eq!(status, 1, "{out}{errors}");
        out + &*errors
    }

    /// The lines of `posec run a.pose --json`.
    #[track_caller]
    fn rows(&self, flags: &str) -> Vec<Value> {
        let out = self.out(&format!("run a.pose --json {flags}"));
        serde_json::Deserializer::from_str(&out).into_iter().map(Result::unwrap).collect()
    }

    /// Runs a file of tests, which must all pass.
    #[track_caller]
    fn test(&self, tests: &str) {
        self.write("a.test.rhai", tests);
        let passed = format!("{} passed, 0 failed", tests.matches("fn test_").count());
        assert!(self.out("test").contains(&passed));
    }

    #[track_caller]
    fn repl(&self, lines: &str) -> String {
        let (status, out, errors) = posec_fed(self.0.path(), "repl a.pose", lines);
        assert_eq!(status, 0, "{out}{errors}");
        out + &*errors
    }

    /// How many pixels of one rendered frame pass a test.
    #[track_caller]
    fn pixels(&self, arguments: &str, counts: impl Fn([i32; 3]) -> bool) -> usize {
        self.out(&format!("render {arguments} --cells 1 --size 100 -o a.png"));
        let file = std::io::BufReader::new(fs::File::open(self.0.path().join("a.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels.as_chunks::<3>().0.iter().filter(|pixel| counts(pixel.map(i32::from))).count()
    }
}

fn position(transform: &Value) -> Vec3 {
    Vec3::from(serde_json::from_value::<[f32; 3]>(transform["position"].clone()).unwrap())
}

fn root(character: &Value) -> Vec3 {
    position(&character["root"])
}
