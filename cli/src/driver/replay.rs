//! Plays a recording into a scene, and starts again after its last update.

use std::path::Path;

use posec::internal::{self, Scene};
use posec::rhai::Character;
use posec::{DiskLoader, Instance, Loader, Program};
use posec_assets::Terrain;

use super::clock::rate;
use super::recording::SceneRecording;
use super::unreadable;
use crate::error::{Error, message};

/// In bytes.
const LONGEST_RECORDING: u64 = 1 << 30;

pub struct Replay {
    recording: SceneRecording,
    /// Its file's.
    name: String,
    /// The one that was last cued.
    frame: Option<usize>,
}

impl SceneRecording {
    pub fn read(file: &Path) -> Result<Self, Error> {
        let bytes = DiskLoader::new().read(file, LONGEST_RECORDING).map_err(unreadable(file))?;
        Self::from_bytes(&bytes).map_err(unplayable(&file.display().to_string()))
    }
}

impl Replay {
    /// It warns of whatever the hero, and the other characters as a program now has them, have no place for.
    pub fn open(file: &Path, program: &Program, hero: &Instance) -> Result<Self, Error> {
        let name = file.display().to_string();
        let recording = SceneRecording::read(file)?;
        for (index, track) in recording.tracks.iter().enumerate() {
            let (character, whose) = match index {
                0 => (Ok(hero.clone()), String::new()),
                _ => (internal::spawn(program, &track.graph), format!("{}.", track.name)),
            };
            for lost in
                internal::unmatched(&track.recording, &character.map_err(unplayable(&name))?)
            {
                message(format_args!(
                    "warning: {name} has `{whose}{lost}`, which no longer fits the graph, and is left out"
                ));
            }
        }
        Ok(Self { recording, name, frame: None })
    }

    /// The ground that a scene was recorded on.
    pub fn terrain(&self) -> Option<Terrain> {
        self.recording.ground.map(Terrain::from)
    }

    /// How many updates it has, and how many a second it starts at.
    pub fn length(&self, hero: &Instance) -> Result<(usize, f64), Error> {
        let step = self.recording.tracks[0].recording.cue(0, &mut hero.clone());
        Ok((self.recording.len(), rate(step.map_err(|cause| self.failure(cause))?)))
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> Error {
        unplayable(&self.name)(cause)
    }

    /// Does to a scene what was done before the next update, and gives that update's step.
    pub fn cue(&mut self, scene: &Scene, program: &Program) -> Result<f32, Error> {
        let frame = self.frame.map_or(0, |last| (last + 1) % self.recording.len().max(1));
        self.frame = Some(frame);
        if frame == 0 {
            scene.clear();
        }
        let SceneRecording { tracks, blocks, interactions, .. } = &self.recording;
        if let Ok(change) = interactions.binary_search_by_key(&frame, |it| it.0) {
            scene.set_interactions(interactions[change].1.clone());
        }
        for &(_, block) in blocks.iter().filter(|it| it.0 == frame) {
            scene.scenery.open().add(block).map_err(|cause| self.failure(cause))?;
        }
        for track in tracks.iter().skip(1).filter(|it| it.first == frame) {
            let instance =
                internal::spawn(program, &track.graph).map_err(|cause| self.failure(cause))?;
            let joined = scene.join(&Character::new(instance), Some(&track.name));
            joined.map_err(|cause| self.failure(cause))?;
        }
        let mut steps = Vec::new();
        for (track, character) in tracks.iter().zip(scene.characters()) {
            let cued = character.with(|it| track.recording.cue(frame - track.first, it));
            steps.push(cued.map_err(|cause| self.failure(cause))?);
        }
        Ok(steps[0])
    }

    /// Whether the frame that was cued is some character's first.
    pub fn is_first(&self, index: usize) -> bool {
        self.frame == Some(self.recording.tracks[index].first)
    }

    /// Does what was done to a character after its update. False if the recording does not say.
    pub fn cue_late(&self, index: usize, instance: &mut Instance) -> Result<bool, posec::Error> {
        let track = &self.recording.tracks[index];
        track.recording.cue_late(self.frame.unwrap_or(0) - track.first, instance)
    }
}

fn unplayable<T: std::fmt::Display>(name: &str) -> impl Fn(T) -> Error {
    move |cause| Error::Files(format!("cannot replay {name}: {cause}"))
}
