//! Makes the search index of a database.

use std::collections::BTreeMap;

use posec_kernels::search::Index;
use posec_lang::hir;
use posec_package::database::{self, Database, Entry, Group, scaled};

use super::features::Take;

/// In seconds. A clip that does not loop is not entered this near its end.
const LAST_ENTRY: f32 = 0.6;

/// Measures every frame, and readies those that can be entered for searching. Each clip comes with its handle.
pub fn index<'a>(
    declared: &hir::Database,
    joints: Vec<u32>,
    takes: impl Iterator<Item = (u32, &'a hir::Clip, Take<'a>)>,
) -> Database {
    let groups = database::groups(joints.len(), declared.history > 0);
    let size = groups[groups.len() - 1].range.end;
    let (mut rows, mut row_tags, mut clips, mut points) =
        (Vec::new(), Vec::new(), BTreeMap::new(), Vec::new());
    for (handle, clip, mut take) in takes {
        take.loops &= take.is_seamless();
        let steps = take.paths.len() as u32 - 1;
        let entry =
            Entry { first_row: row_tags.len(), steps, duration: clip.duration, loops: take.loops };
        for frame in 0..=steps {
            take.add_features(
                frame as usize,
                declared.history,
                declared.trajectory.into(),
                &mut rows,
            );
            let time = entry.time(frame);
            let is_open = |it: &&hir::ClipWindow| {
                it.start <= time && (time < it.end || it.end == clip.duration)
            };
            let bits = clip
                .windows
                .iter()
                .filter(is_open)
                .flat_map(|it| declared.tags.binary_search(&it.kind));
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
    Database { index, joints, history, span, tags, means, scales, rows, row_tags, clips, points }
}
