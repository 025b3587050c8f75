//! A script that a test edits while a character runs it.

use std::fs;
use std::path::PathBuf;

use posec::{Data, Engine, Error, Instance, ModelPose, Reloader};
use tempfile::TempDir;

use crate::SCRIPT;

pub struct Editor {
    folder: TempDir,
    text: String,
    pub reloader: Reloader,
    /// Of the script's first graph.
    pub hero: Instance,
    /// Made for the first version.
    pub pose: ModelPose,
}

impl Editor {
    pub fn new(text: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(SCRIPT), text).unwrap();
        let mut reloader = Engine::new().reloader(folder.path().join(SCRIPT));
        let graph = reloader.load().unwrap().graphs()[0].clone();
        Self { folder, text: text.into(), reloader, hero: graph.spawn(), pose: graph.model_pose() }
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    /// Replaces some pieces of the text, each of which must be there, and reloads.
    pub fn edit(&mut self, changes: &[(&str, &str)]) -> Result<(), Error> {
        for (old, new) in changes {
            assert!(self.text.contains(old), "the script has no `{old}`");
            self.text = self.text.replace(old, new);
        }
        fs::write(self.path(SCRIPT), &self.text).unwrap();
        self.hero.reload(&self.reloader.load()?)
    }

    pub fn set<T: Data>(&mut self, input: &str, value: T) -> &mut Self {
        self.hero.set(self.hero.graph().input(input).unwrap(), value);
        self
    }

    pub fn get<T: Data>(&self, output: &str) -> T {
        self.hero.get(self.hero.graph().output(output).unwrap()).unwrap()
    }

    /// Updates and evaluates some frames, at 60 a second.
    pub fn run(&mut self, frames: u32) -> &mut Self {
        for _ in 0..frames {
            self.hero.update(1.0 / 60.0);
            self.hero.evaluate(&mut self.pose);
        }
        self
    }
}
