//! Reads groups of joints from sources: poses, samples of clips, and sums of those.

use super::group::{Group, Place, accumulate, times};
use crate::clip::{PackedRow, Track, UNIT};
use crate::lanes::Lanes;
use crate::layout::{Layout, Row};
use crate::source::{Input, Sample, Source};

/// Gives groups that are multiplied by a weight. A pass takes one of these, not a [`Source`], so that its loop
/// over the groups has no branch on the source's kind and keeps the source's pointers and weights in registers.
pub(super) trait Reader<V: Lanes> {
    fn read<const SCALED: bool>(&self, layout: &Layout, at: Place) -> Group<V, SCALED>;
}

/// Runs `$body` with the reader of a source whose weight is multiplied by `$share`, unless it has no weight.
macro_rules! with_reader {
    ($source:expr, $share:expr, $reader:ident => $body:expr) => {
        match &$source.input {
            Input::Nothing => {}
            Input::Pose(pose) => {
                let $reader = PoseReader::new(pose, $source.weight * $share);
                $body
            }
            Input::Sample(sample) => {
                let $reader = SampleReader::new(sample, $source.weight * $share);
                $body
            }
        }
    };
}
pub(super) use with_reader;

pub(super) struct PoseReader<'a, V> {
    pose: &'a [Row],
    weight: V,
}

impl<'a, V: Lanes> PoseReader<'a, V> {
    #[inline(always)]
    pub fn new(pose: &'a [Row], weight: f32) -> Self {
        Self { pose, weight: V::splat(weight) }
    }
}

impl<V: Lanes> Reader<V> for PoseReader<'_, V> {
    #[inline(always)]
    fn read<const SCALED: bool>(&self, layout: &Layout, at: Place) -> Group<V, SCALED> {
        Group::load(layout, self.pose, at).times(self.weight)
    }
}

pub(super) struct SampleReader<'a, V> {
    frames: [&'a [PackedRow]; 2],
    positions: &'a [Track],
    scales: &'a [Track],
    radii: &'a [[Row; 3]],
    weight: V,
    /// Each frame's part of the weight, over [`UNIT`].
    factors: [V; 2],
}

impl<'a, V: Lanes> SampleReader<'a, V> {
    #[inline(always)]
    pub fn new(sample: &Sample<'a>, weight: f32) -> Self {
        let Sample { clip, frames: [from, to], fraction } = *sample;
        let factor = weight * (1.0 / UNIT);
        Self {
            frames: [from, &to[..from.len()]],
            positions: &clip.positions,
            scales: &clip.scales,
            radii: &clip.radii,
            weight: V::splat(weight),
            factors: [V::splat(factor * (1.0 - fraction)), V::splat(factor * fraction)],
        }
    }

    #[inline(always)]
    fn track(&self, track: &Track, at: Place) -> [V; 3] {
        let mut sum = times(at.load(&track.centre), self.weight);
        for plane in track.planes.clone() {
            let offsets: [V; 3] = self.between_frames(self.positions.len() * 4 + plane * 3, at);
            let radii: [V; 3] = at.load(&self.radii[plane]);
            for i in 0..3 {
                sum[i] = offsets[i].mul_add(radii[i], sum[i]);
            }
        }
        sum
    }

    /// `N` rows from `row` on, interpolated and weighted.
    #[inline(always)]
    fn between_frames<const N: usize>(&self, row: usize, at: Place) -> [V; N] {
        let mut frames = [[V::splat(0.0); N]; 2];
        for side in 0..2 {
            let rows = &self.frames[side][row..row + N];
            for i in 0..N {
                frames[side][i] = V::load_integers(&rows[i].0[at.lane..]);
            }
        }
        let mut sum = times(frames[0], self.factors[0]);
        accumulate(&mut sum, frames[1], self.factors[1]);
        sum
    }
}

impl<V: Lanes> Reader<V> for SampleReader<'_, V> {
    #[inline(always)]
    fn read<const SCALED: bool>(&self, _: &Layout, at: Place) -> Group<V, SCALED> {
        Group {
            position: self.track(&self.positions[at.block], at),
            rotation: self.between_frames(at.block * 4, at),
            scale: match self.scales.get(at.block) {
                Some(track) if SCALED => self.track(track, at),
                _ => [self.weight; 3],
            },
        }
    }
}

/// Sums a list group by group, for passes that have no pose to sum it in.
pub(super) struct SumReader<'a> {
    pub sources: &'a [Source<'a>],
    pub share: f32,
}

impl<V: Lanes> Reader<V> for SumReader<'_> {
    #[inline(always)]
    fn read<const SCALED: bool>(&self, layout: &Layout, at: Place) -> Group<V, SCALED> {
        let mut sum = Group::zero();
        for source in self.sources {
            with_reader!(source, self.share, reader => sum = sum.plus(reader.read(layout, at)));
        }
        sum
    }
}
