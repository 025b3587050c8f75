//! Reads groups of joints from sources: poses, samples of clips, and sums of those.

use super::group::{Group, Place, accumulate, times};
use crate::clip::{Plane, Track, UNIT};
use crate::lanes::Lanes;
use crate::layout::{LANES, Layout, Row};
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
    frames: [&'a [i16]; 2],
    joints: usize,
    positions: &'a [Track],
    scales: &'a [Track],
    planes: &'a [Plane],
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
            planes: &clip.planes,
            joints: clip.joints,
            weight: V::splat(weight),
            factors: [V::splat(factor * (1.0 - fraction)), V::splat(factor * fraction)],
        }
    }

    #[inline(always)]
    fn track(&self, track: &Track, at: Place) -> [V; 3] {
        let mut sum = times(at.load(&track.centre), self.weight);
        for plane in track.planes.clone() {
            let plane = &self.planes[plane];
            let offsets: [V; 3] = self.between_frames(plane.start, plane.pitch, at);
            let radii: [V; 3] = at.load(&plane.radii);
            for i in 0..3 {
                sum[i] = offsets[i].mul_add(radii[i], sum[i]);
            }
        }
        sum
    }

    /// `N` rows from `start` on, interpolated and weighted. Past the end of a short row lies the next.
    #[inline(always)]
    fn between_frames<const N: usize>(&self, start: usize, pitch: usize, at: Place) -> [V; N] {
        let mut frames = [[V::splat(0.0); N]; 2];
        // Bounds that the compiler can see let it check the last row alone.
        let (start, pitch) = ((start + at.lane) as u32 as usize, pitch.min(LANES));
        for side in 0..2 {
            let rows = &self.frames[side][start..start + (N - 1) * pitch + V::WIDTH];
            for i in 0..N {
                frames[side][i] = V::load_integers(&rows[i * pitch..i * pitch + V::WIDTH]);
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
            rotation: self.between_frames(at.block * 4 * LANES, self.joints - at.block * LANES, at),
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
