//! The weighted sum of a list of sources, for one group of joints.

use super::group::{Group, Place, accumulate, accumulate_rotation, times};
use crate::clip::{Track, UNIT};
use crate::lanes::Lanes;
use crate::layout::Layout;
use crate::source::{Input, Sample, Source};

#[inline(always)]
pub(super) fn add_sources<V: Lanes, const SCALED: bool>(
    sum: &mut Group<V, SCALED>,
    layout: &Layout,
    sources: &[Source],
    at: Place,
) {
    for source in sources {
        let weight = V::splat(source.weight);
        match &source.input {
            Input::Nothing => {}
            Input::Pose(pose) => sum.accumulate(Group::load(layout, pose, at), weight),
            Input::Sample(sample) => {
                let rotation = between_frames(sample, at.block * 4, at);
                accumulate_rotation(&mut sum.rotation, rotation, V::splat(1.0 / UNIT));
                add_track(&mut sum.position, sample, &sample.clip.positions[at.block], weight, at);
                if SCALED {
                    match sample.clip.scales.get(at.block) {
                        Some(track) => add_track(&mut sum.scale, sample, track, weight, at),
                        None => accumulate(&mut sum.scale, [V::splat(1.0); 3], weight),
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn add_track<V: Lanes>(sum: &mut [V; 3], sample: &Sample, track: &Track, weight: V, at: Place) {
    accumulate(sum, at.load(&track.centre), weight);
    for plane in track.planes.clone() {
        let counts: [V; 3] =
            between_frames(sample, sample.clip.positions.len() * 4 + plane * 3, at);
        let steps: [V; 3] = at.load(&sample.clip.steps[plane]);
        for i in 0..3 {
            sum[i] = counts[i].mul_add(steps[i], sum[i]);
        }
    }
}

/// `N` rows of integers from `row` on, interpolated and weighted.
#[inline(always)]
fn between_frames<V: Lanes, const N: usize>(sample: &Sample, row: usize, at: Place) -> [V; N] {
    let mut frames = [[V::splat(0.0); N]; 2];
    for side in 0..2 {
        let rows = &sample.frames[side][row..row + N];
        for i in 0..N {
            frames[side][i] = V::load_integers(&rows[i].0[at.lane..]);
        }
    }
    let mut sum = times(frames[0], V::splat(sample.weights[0]));
    accumulate(&mut sum, frames[1], V::splat(sample.weights[1]));
    sum
}
