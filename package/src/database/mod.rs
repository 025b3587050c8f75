//! A motion-matching database: the features of its clips' frames, and the index that finds the nearest.

mod features;
mod footing;

use std::collections::BTreeMap;

use posec_kernels::search::{Filter, Index, MAX_DIMENSIONS};
use serde::{Deserialize, Serialize};

pub use self::features::{Group, ahead, groups};

/// In seconds. A clip that does not loop is left when it is this near its end, so that it can play on as it fades out.
const LAST_EXIT: f32 = 0.3;

/// Features, as they are measured or once they are scaled.
pub type Features = [f32; MAX_DIMENSIONS];

/// A database, for one skeleton.
#[derive(Serialize, Deserialize)]
pub struct Database {
    pub index: Index,
    /// The joints that it matches.
    pub joints: Vec<u32>,
    /// How many frames back it matches them too, and the seconds of its trajectory.
    pub history: u32,
    pub span: f32,
    /// The windows that a frame has a bit for, in order.
    pub tags: Vec<u32>,
    /// For each feature.
    pub means: Vec<f32>,
    pub scales: Vec<f32>,
    /// The features of every frame as they are measured, and its tags.
    #[serde(with = "crate::pod")]
    pub rows: Vec<f32>,
    pub row_tags: Vec<u32>,
    /// By their handles.
    pub clips: BTreeMap<u32, Entry>,
    /// For each point of the index, its clip's handle and its frame.
    pub points: Vec<(u32, u32)>,
}

/// One clip of a database.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    pub first_row: usize,
    /// One less than its frames.
    pub steps: u32,
    pub duration: f32,
    pub loops: bool,
}

impl Entry {
    pub fn time(&self, frame: u32) -> f32 {
        self.duration * (frame as f32 / self.steps as f32)
    }

    /// The time by which it must be left.
    pub fn until(&self) -> f32 {
        if self.loops { f32::MAX } else { self.duration - LAST_EXIT.min(self.duration / 2.0) }
    }
}

impl Database {
    #[inline]
    pub fn groups(&self) -> [Group; 7] {
        groups(self.joints.len(), self.history > 0)
    }

    /// Whether every frame that can be looked up or found is there.
    pub fn is_sound(&self) -> bool {
        let (size, frames) = (self.means.len(), self.row_tags.len());
        let is_whole = |entry: &Entry| {
            let end = entry.first_row.checked_add(entry.steps as usize);
            entry.steps > 0 && end.is_some_and(|end| end < frames) && entry.duration.is_finite()
        };
        let is_known = |(clip, frame): &(u32, u32)| {
            self.clips.get(clip).is_some_and(|entry| *frame <= entry.steps)
        };
        let is_finite = |numbers: &[f32]| numbers.iter().fold(true, |all, it| all & it.is_finite());
        size <= MAX_DIMENSIONS
            && [self.groups()[6].range.end, self.scales.len(), self.index.dimensions()] == [size; 3]
            && frames.checked_mul(size) == Some(self.rows.len())
            && [&self.means, &self.scales, &self.rows].into_iter().all(|it| is_finite(it))
            && self.span.is_finite()
            && self.tags.len() <= u32::BITS as usize
            && self.clips.values().all(is_whole)
            && self.index.len() == self.points.len()
            && self.points.iter().all(is_known)
    }

    pub fn frames(&self) -> usize {
        self.points.len()
    }

    /// The features and the tags of the frame that is nearest to a time in a clip.
    pub fn frame(&self, clip: u32, time: f32) -> Option<(&[f32], u32)> {
        let Entry { first_row, steps, duration, .. } = *self.clips.get(&clip)?;
        let row = first_row + ((time / duration * steps as f32).round() as u32).min(steps) as usize;
        Some((&self.rows[row * self.means.len()..][..self.means.len()], self.row_tags[row]))
    }

    /// The scaled features of every frame that can be entered.
    pub fn scaled_points(&self) -> impl Iterator<Item = Vec<f32>> {
        let frames = self
            .points
            .iter()
            .filter_map(|&(clip, frame)| self.frame(clip, self.clips[&clip].time(frame)));
        frames.map(|(row, _)| scaled(row, &self.means, &self.scales)[..row.len()].to_vec())
    }

    /// What each group of a frame's features costs.
    pub fn costs(&self, query: &Features, frame: &[f32]) -> [f32; 7] {
        let frame = scaled(frame, &self.means, &self.scales);
        self.groups().map(|group| {
            group.range.clone().map(|at| frame[at] - query[at]).map(|it| it * it).sum()
        })
    }

    /// From windows, each with whether a frame must be inside it. `None` if no frame can be.
    pub fn filter(&self, tags: &[[u32; 2]]) -> Option<Filter> {
        tags.iter().try_fold(Filter::default(), |Filter { with, without }, &[window, is_inside]| {
            let bit = self.tags.binary_search(&window).map_or(0, |bit| 1 << bit);
            match is_inside {
                0 => Some(Filter { with, without: without | bit }),
                _ => (bit != 0).then_some(Filter { with: with | bit, without }),
            }
        })
    }
}

/// A frame's features, less their means and times their scales.
pub fn scaled(row: &[f32], means: &[f32], scales: &[f32]) -> Features {
    let mut features = [0.0; MAX_DIMENSIONS];
    for (out, ((value, mean), scale)) in features.iter_mut().zip(row.iter().zip(means).zip(scales))
    {
        *out = (value - mean) * scale;
    }
    features
}
