//! A character that is played for a set number of frames, to be drawn or saved.

use std::path::Path;

use posec::{Graph, Program, internal};
use posec_assets::Asset;

use crate::driver::{Driver, faults};
use crate::error::{Error, message};
use crate::script::{Play, replay_frames};

/// How long a graph is played for, unless `--frames` or a recording says.
const USUAL_SECONDS: f64 = 2.0;

pub struct Performance {
    pub driver: Driver,
    pub frames: u32,
    pub fps: f64,
}

impl Performance {
    /// `program` is the one that was loaded from `path`. A recording has a rate of its own.
    pub fn new(
        play: &Play,
        program: &Program,
        path: &Path,
        frames: Option<u32>,
        fps: f64,
    ) -> Result<Self, Error> {
        let driver = play.start(program, path)?;
        let (frames, fps) = match driver.replay_length()? {
            Some((length, fps)) => {
                let frames = replay_frames(frames.map(u64::from), length)?;
                (u32::try_from(frames).unwrap_or(u32::MAX), fps.clamp(1.0, 1000.0))
            }
            None => (frames.unwrap_or((USUAL_SECONDS * fps).round() as u32), fps),
        };
        Ok(Self { driver, frames, fps })
    }

    /// Allows for frames that are played before its own. A recording must have room for both, unless the count of its
    /// own was not given; then they are what is left.
    pub fn start_after(&mut self, skipped: u32, is_given: bool) -> Result<(), Error> {
        let Some((length, _)) = self.driver.replay_length()?.filter(|_| skipped > 0) else {
            return Ok(());
        };
        let left = u32::try_from(length).unwrap_or(u32::MAX).saturating_sub(skipped);
        if left == 0 || is_given && self.frames > left {
            return Err(Error::Usage(format!(
                "--from: the recording has {left} frames after that"
            )));
        }
        self.frames = self.frames.min(left);
        Ok(())
    }

    /// Updates the character by one frame.
    pub fn step(&mut self) -> Result<(), Error> {
        self.driver.update((1.0 / self.fps) as f32)
    }

    pub fn show_faults(&self) {
        faults(&self.driver.character).for_each(|fault| message(format_args!("fault: {fault}")));
        for (name, other) in self.driver.others() {
            other.with(|it| {
                faults(it).for_each(|fault| message(format_args!("fault: {name}: {fault}")))
            });
        }
    }
}

pub fn asset_of(graph: &Graph) -> &Asset {
    internal::inspect(graph).expect("the command line's engine keeps assets").0
}
