//! Quantises frames of transforms into a packed clip.

use std::array;

use glam::{DVec3, DVec4, Vec3, Vec4};

use super::{PackedClip, Plane, Timing, Track, UNIT};
use crate::Transform;
use crate::layout::{LANES, Layout, Link, Row};

/// A value that strays by less than this share of its magnitude holds only an exporter's rounding noise.
const NOISE: f64 = 2e-6;

/// The error allowed in a position or a scale, as a share of the size of what it moves.
const TOLERANCE: f64 = 1e-4;

/// A second plane's radius over the first's: one of the first's increments, or twice what its rounding leaves.
const FINE: f32 = 1.0 / UNIT;

pub(super) fn pack(layout: &Layout, timing: Timing, frames: &[Transform]) -> PackedClip {
    let mut packer = Packer { layout, frames, columns: Vec::new(), planes: Vec::new() };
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

    let Packer { columns, planes, .. } = packer;
    let (stride, count) = (columns.len(), columns[0].len());
    let mut integers = vec![0; stride * count + LANES];
    for (place, column) in columns.iter().enumerate() {
        for (frame, &value) in column.iter().enumerate() {
            integers[frame * stride + place] = value;
        }
    }
    let (joints, frames, planes) = (layout.joints(), integers.into(), planes.into());
    PackedClip { timing, joints, stride, frames, positions, scales, planes }
}

struct Packer<'a> {
    layout: &'a Layout,
    frames: &'a [Transform],
    /// For each integer of a frame, that one in every frame.
    columns: Vec<Vec<i16>>,
    planes: Vec<Plane>,
}

impl<'a> Packer<'a> {
    /// One joint in every frame.
    fn keys(&self, link: &Link) -> impl Iterator<Item = &'a Transform> + use<'a> {
        self.frames[link.joint.into()..].iter().step_by(self.layout.joints())
    }

    /// Adds some columns of zeros to the end of a frame.
    fn more(&mut self, columns: usize) -> usize {
        let start = self.columns.len();
        self.columns.resize(start + columns, vec![0; self.frames.len() / self.layout.joints()]);
        start
    }

    fn rotations(&mut self, block: &[Link]) {
        let start = self.more(4 * block.len());
        for (lane, link) in block.iter().enumerate() {
            let mut previous = DVec4::W;
            for (frame, key) in self.keys(link).enumerate() {
                let unit = Vec4::from(key.rotation).as_dvec4().normalize_or(DVec4::W);
                previous = if unit.dot(previous) < 0.0 { -unit } else { unit };
                for (row, value) in previous.to_array().into_iter().enumerate() {
                    self.columns[start + row * block.len() + lane][frame] =
                        nearest(value * f64::from(UNIT));
                }
            }
        }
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
        // The lanes that need each plane.
        let mut lanes = [Vec::new(), Vec::new()];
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
                lanes[0].push(lane);
                lanes[1].extend((error > allowed).then_some(lane));
            }
            for axis in 0..3 {
                centre[axis].0[lane] = middle[axis];
                radii[axis].0[lane] = radius[axis] as f32;
            }
        }

        let first = self.planes.len();
        let mut stored = Vec::new();
        for (lanes, share) in lanes.iter().zip([1.0, FINE]) {
            let Some(lanes) = lanes.first().zip(lanes.last()).map(|(&low, &high)| low..high + 1)
            else {
                continue;
            };
            let kept = |row: Row| {
                Row(array::from_fn(|at| if lanes.contains(&at) { row.0[at] * share } else { 0.0 }))
            };
            let start = self.more(3 * lanes.len()) - lanes.start;
            self.planes.push(Plane { radii: radii.map(kept), start, pitch: lanes.len() });
            stored.push(lanes);
        }
        for lane in stored.first().cloned().unwrap_or_default() {
            for (frame, value) in self.keys(&block[lane]).map(value).enumerate() {
                let planes = self.planes[first..].iter().zip(&stored);
                let mut left = value - Vec3::from(centre.map(|row| row.0[lane])).as_dvec3();
                for (plane, _) in planes.filter(|(_, lanes)| lanes.contains(&lane)) {
                    for axis in 0..3 {
                        let step = f64::from(plane.radii[axis].0[lane]) / f64::from(UNIT);
                        let count = nearest(left[axis] / step);
                        self.columns[plane.start + axis * plane.pitch + lane][frame] = count;
                        left[axis] -= f64::from(count) * step;
                    }
                }
            }
        }
        Track { centre, planes: first..self.planes.len() }
    }
}

/// NaN, which a step of zero gives, becomes zero.
fn nearest(value: f64) -> i16 {
    (value + 0.5f64.copysign(value)) as i16
}
