//! Motion matching: a database's frames, and the search for the one that best goes on from a pose along a trajectory.
//! The pose is that of the frame that is playing, so a search needs no joints, and a server can make it.

pub mod features;
mod service;

use posec_kernels::search::{Filter, Index, MAX_DIMENSIONS};
use posec_lang::hir;
use rustc_hash::FxHashMap;

use self::features::{Group, Take};
pub use self::service::{Reasons, explain, search};

/// In seconds. A clip that does not loop is not entered this near its end, and is left when it is the second near.
const LAST_ENTRY: f32 = 0.3;
const LAST_EXIT: f32 = 0.04;

/// Features, as they are measured or once they are scaled.
type Features = [f32; MAX_DIMENSIONS];

/// A database, for one skeleton.
pub struct Database {
    pub index: Index,
    groups: [Group; 7],
    /// The joints that it matches, its history, and the seconds of its trajectory.
    joints: Vec<u32>,
    history: u32,
    span: f32,
    tags: Vec<u32>,
    /// For each feature.
    means: Vec<f32>,
    scales: Vec<f32>,
    /// The features of every frame as they are measured, and its tags.
    rows: Vec<f32>,
    row_tags: Vec<u32>,
    /// By their handles.
    clips: FxHashMap<u32, Entry>,
    /// For each point of the index, its clip's handle and its frame.
    points: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
struct Entry {
    first_row: usize,
    /// One less than its frames.
    steps: u32,
    duration: f32,
    loops: bool,
}

impl Entry {
    fn time(&self, frame: u32) -> f32 {
        self.duration * (frame as f32 / self.steps as f32)
    }

    /// The time by which it must be left.
    fn until(&self) -> f32 {
        if self.loops { f32::MAX } else { self.duration - LAST_EXIT }
    }
}

impl Database {
    /// Each clip comes with its handle.
    pub fn new<'a>(
        declared: &hir::Database,
        joints: Vec<u32>,
        takes: impl Iterator<Item = (u32, &'a hir::Clip, Take<'a>)>,
    ) -> Self {
        let groups = features::groups(joints.len(), declared.history > 0);
        let size = groups[groups.len() - 1].range.end;
        let (mut rows, mut row_tags, mut clips, mut points) =
            (Vec::new(), Vec::new(), FxHashMap::default(), Vec::new());
        for (handle, clip, mut take) in takes {
            take.loops &= take.is_seamless();
            let steps = take.paths.len() as u32 - 1;
            let entry = Entry {
                first_row: row_tags.len(),
                steps,
                duration: clip.duration,
                loops: take.loops,
            };
            for frame in 0..=steps {
                take.add_features(
                    frame as usize,
                    declared.history,
                    declared.trajectory.into(),
                    &mut rows,
                );
                let time = entry.time(frame);
                let is_open =
                    |it: &&(f32, f32, u32)| it.0 <= time && (time < it.1 || it.1 == clip.duration);
                let bits = clip
                    .windows
                    .iter()
                    .filter(is_open)
                    .flat_map(|it| declared.tags.binary_search(&it.2));
                row_tags.push(bits.fold(0, |tags, bit| tags | 1 << bit));
                let can_enter = if entry.loops {
                    frame < steps
                } else {
                    frame == 0 || time <= clip.duration - LAST_ENTRY
                };
                points.extend(can_enter.then_some((handle, frame)));
            }
            clips.insert(handle, entry);
        }
        // A joint that is scaled without limit must not spoil every other frame's cost.
        rows.iter_mut().filter(|it| !(-1e6..=1e6).contains(*it)).for_each(|it| *it = 0.0);

        let mean_of = |value: &dyn Fn(&[f32]) -> f64| {
            rows.chunks(size).map(value).sum::<f64>() / row_tags.len().max(1) as f64
        };
        let means: Vec<f32> = (0..size).map(|at| mean_of(&|row| row[at].into()) as f32).collect();
        let mut scales = Vec::with_capacity(size);
        for Group { range, cost, weight, spread, .. } in &groups {
            let squares = |row: &[f32]| {
                range.clone().map(|at| f64::from(row[at] - means[at])).map(|it| it * it).sum()
            };
            let variance = mean_of(&squares).max(spread * spread);
            scales.resize(
                range.end,
                (weight * f64::from(declared.costs[*cost]) / variance).sqrt() as f32,
            );
        }
        let row = |&(handle, frame): &(u32, u32)| clips[&handle].first_row + frame as usize;
        let mut scaled_rows = Vec::with_capacity(points.len() * size);
        for row in points.iter().map(row) {
            scaled_rows.extend(&scaled(&rows[row * size..][..size], &means, &scales)[..size]);
        }
        let index = Index::new(
            &scaled_rows,
            size,
            &points.iter().map(|it| row_tags[row(it)]).collect::<Vec<_>>(),
        );
        let (history, span, tags) = (declared.history, declared.trajectory, declared.tags.clone());
        Self {
            index,
            groups,
            joints,
            history,
            span,
            tags,
            means,
            scales,
            rows,
            row_tags,
            clips,
            points,
        }
    }

    pub fn frames(&self) -> usize {
        self.points.len()
    }

    /// The features and the tags of the frame that is nearest to a time in a clip.
    fn frame(&self, clip: u32, time: f32) -> Option<(&[f32], u32)> {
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
    fn costs(&self, query: &Features, frame: &[f32]) -> [f32; 7] {
        let frame = scaled(frame, &self.means, &self.scales);
        self.groups.each_ref().map(|group| {
            group.range.clone().map(|at| frame[at] - query[at]).map(|it| it * it).sum()
        })
    }

    /// From windows, each with whether a frame must be inside it. `None` if no frame can be.
    fn filter(&self, tags: &[[u32; 2]]) -> Option<Filter> {
        tags.iter().try_fold(Filter::default(), |Filter { with, without }, &[window, is_inside]| {
            let bit = self.tags.binary_search(&window).map_or(0, |bit| 1 << bit);
            match is_inside {
                0 => Some(Filter { with, without: without | bit }),
                _ => (bit != 0).then_some(Filter { with: with | bit, without }),
            }
        })
    }
}

fn scaled(row: &[f32], means: &[f32], scales: &[f32]) -> Features {
    let mut features = [0.0; MAX_DIMENSIONS];
    for (out, ((value, mean), scale)) in features.iter_mut().zip(row.iter().zip(means).zip(scales))
    {
        *out = (value - mean) * scale;
    }
    features
}
