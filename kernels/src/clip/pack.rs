//! Quantises frames of transforms into a packed clip.

use std::array;

use glam::{DVec3, DVec4, Vec3, Vec4};

use super::{PackedClip, PackedRow, Timing, Track, UNIT};
use crate::Transform;
use crate::layout::{LANES, Layout, Link, Row};

/// A value that strays by less than this share of its magnitude holds only an exporter's rounding noise.
const NOISE: f64 = 2e-6;

/// The error allowed in a position or a scale, as a share of the size of what it moves.
const TOLERANCE: f64 = 1e-4;

/// A second plane's radius over the first's: one of the first's increments, or twice what its rounding leaves.
const FINE: f32 = 1.0 / UNIT;

pub(super) fn pack(layout: &Layout, timing: Timing, frames: &[Transform]) -> PackedClip {
    let mut packer = Packer { layout, frames, columns: Vec::new(), radii: Vec::new() };
    let blocks = || layout.links().chunks(LANES);
    blocks().for_each(|block| packer.rotations(block));
    let positions = blocks()
        .map(|block| packer.track(block, |it| it.position, |joint, _| layout.reach(joint).into()))
        .collect();
    let scaled =
        frames.iter().flat_map(|it| it.scale).any(|it| (f64::from(it) - 1.0).abs() > NOISE);
    let scales = blocks()
        .filter(|_| scaled)
        .map(|block| packer.track(block, |it| it.scale, |_, least| least))
        .collect();

    let Packer { columns, radii, .. } = packer;
    let mut rows = Vec::with_capacity(columns.len() * columns[0].len());
    for frame in 0..columns[0].len() {
        rows.extend(columns.iter().map(|column| column[frame]));
    }
    let stride = columns.len();
    PackedClip { timing, stride, frames: rows.into(), positions, scales, radii: radii.into() }
}

struct Packer<'a> {
    layout: &'a Layout,
    frames: &'a [Transform],
    /// For each row of a frame, that row in every frame.
    columns: Vec<Vec<PackedRow>>,
    radii: Vec<[Row; 3]>,
}

impl<'a> Packer<'a> {
    /// One joint in every frame.
    fn keys(&self, link: &Link) -> impl Iterator<Item = &'a Transform> + use<'a> {
        self.frames[link.joint.into()..].iter().step_by(self.layout.joints())
    }

    fn blank<const N: usize>(&self) -> [Vec<PackedRow>; N] {
        array::from_fn(|_| vec![PackedRow::default(); self.frames.len() / self.layout.joints()])
    }

    fn rotations(&mut self, block: &[Link]) {
        let mut columns = self.blank::<4>();
        for (lane, link) in block.iter().enumerate() {
            let mut previous = DVec4::W;
            for (frame, key) in self.keys(link).enumerate() {
                let unit = Vec4::from(key.rotation).as_dvec4().normalize_or(DVec4::W);
                previous = if unit.dot(previous) < 0.0 { -unit } else { unit };
                for (column, value) in columns.iter_mut().zip(previous.to_array()) {
                    column[frame].0[lane] = (value * f64::from(UNIT)).round() as i16;
                }
            }
        }
        self.columns.extend(columns);
    }

    /// Packs the positions or scales of a block. `size` takes a joint and the least magnitude of its values, and
    /// gives the size against which an error is judged.
    fn track(
        &mut self,
        block: &[Link],
        channel: impl Fn(&Transform) -> [f32; 3],
        size: impl Fn(usize, f64) -> f64,
    ) -> Track {
        let value = |key| Vec3::from(channel(key)).as_dvec3();
        let mut centre = [Row::default(); 3];
        let mut radii = [Row::default(); 3];
        let mut planes = 0;
        for (lane, link) in block.iter().enumerate() {
            let (mut low, mut high, mut least) = (DVec3::MAX, DVec3::MIN, f64::MAX);
            for value in self.keys(link).map(value) {
                (low, high) = (low.min(value), high.max(value));
                least = least.min(value.abs().max_element());
            }
            let middle = ((low + high) / 2.0).as_vec3();
            let radius = (high - middle.as_dvec3()).max(middle.as_dvec3() - low);
            let allowed = TOLERANCE * size(link.joint.into(), least);
            let noise = NOISE * f64::from(middle.abs().max_element());
            let error = radius.max_element() / f64::from(UNIT) / 2.0;
            if radius.max_element() > noise.min(allowed) {
                planes = planes.max(if error > allowed { 2 } else { 1 });
            }
            for axis in 0..3 {
                centre[axis].0[lane] = middle[axis];
                radii[axis].0[lane] = radius[axis] as f32;
            }
        }

        let first = self.radii.len();
        let radii = &[radii, radii.map(|row| Row(row.0.map(|radius| radius * FINE)))][..planes];
        let mut columns: Vec<_> = radii.iter().map(|_| self.blank::<3>()).collect();
        for (lane, link) in block.iter().enumerate().filter(|_| planes > 0) {
            for (frame, value) in self.keys(link).map(value).enumerate() {
                for axis in 0..3 {
                    let mut left = value[axis] - f64::from(centre[axis].0[lane]);
                    for (columns, radii) in columns.iter_mut().zip(radii) {
                        let step = f64::from(radii[axis].0[lane]) / f64::from(UNIT);
                        // A step of zero gives NaN, which the cast takes to zero.
                        let count = (left / step).round() as i16;
                        columns[axis][frame].0[lane] = count;
                        left -= f64::from(count) * step;
                    }
                }
            }
        }
        self.columns.extend(columns.into_iter().flatten());
        self.radii.extend_from_slice(radii);
        Track { centre, planes: first..self.radii.len() }
    }
}
