//! What the two programs share: the scene, the messages between them, and the way a round is timed.
//! A message is one line of JSON. The first is a [`Setup`], and each later one is a [`Request`] with one reply.

use std::error::Error;
use std::hint::black_box;
use std::io::{BufRead, Write};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// One frame, in seconds.
pub const STEP: f32 = 1.0 / 60.0;

/// The scene's clips are three to blend, one to layer, and this one.
pub const ADDITIVE: usize = 4;
pub const CLIPS: usize = 5;

/// Both sides' rounds last as long, so that they have the same chance to fall in a quiet moment.
const ROUND: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Workload {
    /// One clip.
    W1,
    /// Three clips blended, a masked layer, an additive clip, and two-bone IK on both legs.
    W2,
}

impl Workload {
    pub const ALL: [Self; 2] = [Self::W1, Self::W2];
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Scene {
    /// By joint: 1 where the layer replaces the blend, and 0 elsewhere.
    pub mask: Vec<f32>,
    pub legs: [Leg; 2],
    pub characters: Vec<Character>,
}

/// The thigh, its child the calf, and its child the foot.
pub type Leg = [u16; 3];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Character {
    /// The clip that it plays in W1.
    pub clip: usize,
    /// In seconds, for each clip. Every clip loops.
    pub times: [f32; CLIPS],
    /// Of the blended clips; they sum to one.
    pub weights: [f32; 3],
    pub additive_weight: f32,
    /// For each foot, in model space.
    pub targets: [[f32; 3]; 2],
}

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub scene: Scene,
    /// An ozz archive.
    pub skeleton: Vec<u8>,
    /// An ozz archive for each clip.
    pub animations: Vec<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Answered by [`Crowd::matrices_after`] that many frames.
    Matrices(Workload, usize),
    /// Answered by [`Crowd::round`].
    Round(Workload),
}

/// One side's characters, in one workload.
pub trait Crowd {
    /// Runs a frame, one character at a time, and leaves each one's model matrices in its own buffer.
    fn step(&mut self);

    /// Every joint of every character.
    fn matrices(&self) -> Vec<[f32; 16]>;

    fn matrices_after(&mut self, frames: usize) -> Vec<[f32; 16]> {
        (0..frames).for_each(|_| self.step());
        self.matrices()
    }

    /// The seconds that a frame takes, after one to win back the caches from the other side.
    fn round(&mut self) -> f64 {
        self.step();
        let (start, mut frames) = (Instant::now(), 0);
        while frames == 0 || start.elapsed() < ROUND {
            black_box(&mut *self).step();
            frames += 1;
        }
        start.elapsed().as_secs_f64() / f64::from(frames)
    }
}

pub fn send(to: &mut impl Write, message: &impl Serialize) -> Result<()> {
    to.write_all((serde_json::to_string(message)? + "\n").as_bytes())?;
    Ok(to.flush()?)
}

/// `None` once the other side has closed the pipe.
pub fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> Result<Option<T>> {
    let mut line = String::new();
    Ok(if from.read_line(&mut line)? == 0 { None } else { Some(serde_json::from_str(&line)?) })
}
