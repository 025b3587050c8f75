//! Weighs what a channel does by how far it moves the pose. Every amount here is a share of the
//! skeleton's size, so a file packs alike in metres and in centimetres.

use std::array;

use glam::DVec3;
use posec_kernels::JointId;

use crate::asset::{Clip, Interpolation, Keys, Skeleton};
use crate::sample::{dot, unit};
use crate::space;

/// A change smaller than this is an exporter's rounding.
const NOISE: f64 = 5e-5;

/// How far a joint's turn is taken to reach, at least and at most. Even the last joint of a chain
/// carries skin, or a sword.
const LEVERS: (f64, f64) = (0.25, 2.0);

/// A channel of a clip that does not hold still.
pub(super) trait Moving {
    fn joint(&self) -> JointId;

    fn times(&self) -> &[f32];

    /// Adds each time at which the value changes at once.
    fn list_jumps(&self, jumps: &mut Vec<f32>);

    /// The worst error of the kernels' interpolation between two times that have no key between.
    fn error(&self, from: f32, to: f32) -> f64;
}

/// Whether two times differ by no more than rounding.
pub(crate) fn same_instant(a: f32, b: f32) -> bool {
    (a - b).abs() <= 4.0 * f32::EPSILON * a.abs().max(b.abs())
}

pub(super) fn moving<'a>(skeleton: &Skeleton, clip: &'a Clip) -> Vec<Box<dyn Moving + 'a>> {
    fn add<'a, const N: usize>(
        list: &mut Vec<Box<dyn Moving + 'a>>,
        joint: JointId,
        keys: &'a Option<Keys<N>>,
        weight: f64,
    ) {
        let channel = keys.as_ref().map(|keys| Channel { joint, keys, weight });
        if let Some(channel) = channel.filter(Channel::moves) {
            list.push(Box::new(channel));
        }
    }
    let weights = weights(skeleton, clip);
    let mut list = Vec::new();
    for track in &clip.tracks {
        let [position, rotation, scale] = weights[track.joint.index()];
        add(&mut list, track.joint, &track.position, position);
        add(&mut list, track.joint, &track.rotation, rotation);
        add(&mut list, track.joint, &track.scale, scale);
    }
    list
}

/// For each joint, how far the pose moves for a unit of its position, of its quaternion, and of
/// its scale.
fn weights(skeleton: &Skeleton, clip: &Clip) -> Vec<[f64; 3]> {
    #[derive(Clone, Copy, Default)]
    struct Extent {
        /// The largest that the clip makes them, in the parent's units.
        bone: f64,
        scale: f64,
        /// The parent's unit, and the farthest that a descendant can be, in model space.
        unit: f64,
        reach: f64,
        animated: bool,
    }
    let largest = |keys: Option<&Keys<3>>, rest, size: fn(DVec3) -> f64| match keys {
        Some(keys) => {
            let sizes = (0..keys.times.len()).map(|key| size(space::vector(keys.value(key))));
            sizes.fold(0.0, f64::max)
        }
        None => size(space::vector(rest)),
    };

    let mut tracks = vec![None; skeleton.joints.len()];
    for track in &clip.tracks {
        tracks[track.joint.index()] = Some(track);
    }
    let mut extents: Vec<Extent> = Vec::with_capacity(tracks.len());
    for (joint, track) in skeleton.joints.iter().zip(tracks) {
        let parent = joint.parent.map(|parent| extents[parent.index()]);
        let (position, scale) =
            track.map_or((None, None), |t| (t.position.as_ref(), t.scale.as_ref()));
        extents.push(Extent {
            bone: largest(position, joint.rest.position, DVec3::length),
            scale: largest(scale, joint.rest.scale, |scale| scale.abs().max_element()),
            unit: parent.map_or(1.0, |parent| parent.unit * parent.scale),
            reach: 0.0,
            animated: track.is_some() || parent.is_some_and(|parent| parent.animated),
        });
    }
    for (index, joint) in skeleton.joints.iter().enumerate().rev() {
        let Extent { bone, unit, reach, .. } = extents[index];
        if let Some(parent) = joint.parent.map(|parent| &mut extents[parent.index()]) {
            parent.reach = parent.reach.max(bone * unit + reach);
        }
    }

    // The size is that of what the clip moves, at rest; a lone joint has only its travel.
    let (mut low, mut high, mut travel) = (DVec3::MAX, DVec3::MIN, 0.0_f64);
    let rest = skeleton.model_matrices(&skeleton.rest_pose());
    for (matrix, extent) in rest.iter().zip(&extents).filter(|(_, extent)| extent.animated) {
        let position = space::widen(matrix).w_axis.truncate();
        (low, high) = (low.min(position), high.max(position));
        travel = travel.max(extent.bone * extent.unit);
    }
    let size = (high - low).max_element().max(travel / 100.0).max(1e-9);

    let weigh = |extent: &Extent| {
        let lever = (extent.reach / size).max(LEVERS.0).min(LEVERS.1);
        // A quaternion moves by half the angle that it turns.
        [extent.unit / size, 2.0 * lever, lever / extent.scale.max(1e-9)]
    };
    extents.iter().map(weigh).collect()
}

struct Channel<'a, const N: usize> {
    joint: JointId,
    keys: &'a Keys<N>,
    weight: f64,
}

impl<const N: usize> Channel<'_, N> {
    fn differ(&self, a: [f32; N], b: [f32; N]) -> bool {
        self.weight * distance(a, b) > NOISE
    }

    fn moves(&self) -> bool {
        let keys = self.keys;
        let sloped = |key: &[[f32; N]]| key[0] != [0.0; N] || key[2] != [0.0; N];
        (1..keys.times.len()).any(|key| self.differ(keys.value(0), keys.value(key)))
            || (keys.interpolation == Interpolation::Cubic && keys.values.chunks(3).any(sloped))
    }
}

impl<const N: usize> Moving for Channel<'_, N> {
    fn joint(&self) -> JointId {
        self.joint
    }

    fn times(&self) -> &[f32] {
        &self.keys.times
    }

    fn list_jumps(&self, jumps: &mut Vec<f32>) {
        let keys = self.keys;
        for (key, pair) in keys.times.windows(2).enumerate() {
            let sudden =
                keys.interpolation == Interpolation::Step || same_instant(pair[0], pair[1]);
            if sudden && self.differ(keys.value(key), keys.value(key + 1)) {
                jumps.push(pair[1]);
            }
        }
    }

    fn error(&self, from: f32, to: f32) -> f64 {
        let ends = || (self.keys.sample(from), self.keys.sample(to));
        let error = match self.keys.interpolation {
            Interpolation::Linear if N == 4 => {
                // The most that nlerp strays from slerp, to within a few percent up to a half turn.
                let (a, b) = ends();
                let chord = distance(a, b);
                chord * chord * chord * (0.0161 + 0.0046 * chord * chord)
            }
            Interpolation::Step | Interpolation::Linear => 0.0,
            Interpolation::Cubic => {
                let (a, b) = ends();
                let strays = [0.2, 0.5, 0.8].map(|t: f32| {
                    distance(self.keys.sample(from + (to - from) * t), lerp(a, b, t.into()))
                });
                strays.into_iter().fold(0.0, f64::max)
            }
        };
        self.weight * error
    }
}

/// Both values widened, and for rotations, the second on the same side as the first.
fn aligned<const N: usize>(a: [f32; N], b: [f32; N]) -> ([f64; N], [f64; N]) {
    let (a, b) = (a.map(f64::from), b.map(f64::from));
    (a, if N == 4 && dot(a, b) < 0.0 { b.map(|x| -x) } else { b })
}

fn distance<const N: usize>(a: [f32; N], b: [f32; N]) -> f64 {
    let (a, b) = aligned(a, b);
    let gap: [f64; N] = array::from_fn(|i| a[i] - b[i]);
    dot(gap, gap).sqrt()
}

/// As the kernels interpolate.
fn lerp<const N: usize>(a: [f32; N], b: [f32; N], t: f64) -> [f32; N] {
    let (from, to) = aligned(a, b);
    let mixed = array::from_fn(|i| from[i] + (to[i] - from[i]) * t);
    if N == 4 { unit(mixed).unwrap_or(a) } else { mixed.map(|x| x as f32) }
}
