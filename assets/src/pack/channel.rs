//! Finds when a clip's channels have keys and jump, and which of them move the pose too little to need frames.

use std::array;

use glam::DVec3;

use super::gauge::SHELL;
use super::{SCALE_NOISE, varies};
use crate::asset::{Clip, Interpolation, Keys, Skeleton, Track};
use crate::sample::dot;
use crate::space;

/// A channel that moves the pose by less than this share of the bound holds only an exporter's rounding.
const NOISE: f64 = 0.02;

/// Whether two times differ by no more than rounding.
pub(crate) fn same_instant(a: f32, b: f32) -> bool {
    (a - b).abs() <= 4.0 * f32::EPSILON * a.abs().max(b.abs())
}

/// The last of some keys that is within rounding of a time. An end of a cut moves onto it.
pub(super) fn key_at(keys: &[f32], time: f32) -> Option<f32> {
    keys.iter().copied().rfind(|&key| same_instant(key, time))
}

/// The times of some channels' keys, and those at which a value changes at once. Both are in order.
#[derive(Default)]
pub(super) struct KeyTimes {
    pub keys: Vec<f32>,
    pub jumps: Vec<f32>,
}

/// What the channels of a clip do.
#[derive(Default)]
pub(super) struct Channels {
    /// Of those that move the pose by more than noise.
    pub moving: KeyTimes,
    pub all: KeyTimes,
    /// In metres, the most that the others can move any point, all together.
    pub noise: f32,
    pub has_cubic: bool,
    /// Whether any scale changes by enough to move the pose, and whether by more than a graph without scale may ignore.
    pub scale_moves: bool,
    pub scale_counts: bool,
}

impl Channels {
    pub fn of(skeleton: &Skeleton, clip: &Clip, bound: f32) -> Self {
        let (mut channels, least) = (Self::default(), NOISE * f64::from(bound));
        let (levers, mut noises) = (levers(skeleton, clip), vec![0.0; skeleton.joints.len()]);
        for track in &clip.tracks {
            let [position, rotation, scale] = levers[track.joint.index()];
            let moves = [
                channels.add(&track.position, position, least),
                channels.add(&track.rotation, rotation, least),
                channels.add(&track.scale, scale, least),
            ];
            noises[track.joint.index()] = moves.into_iter().filter(|&it| it <= least).sum();
            channels.scale_moves |= moves[2] > least;
            channels.scale_counts |= track.scale.as_ref().is_some_and(|keys| {
                let size = space::vector(keys.value(0)).abs().min_element();
                range(keys) > 4.0 * f64::from(SCALE_NOISE) * size
            });
        }
        for (index, joint) in skeleton.joints.iter().enumerate() {
            noises[index] += joint.parent.map_or(0.0, |parent| noises[parent.index()]);
        }
        // A frame may catch a channel at one end of its range, and the clip then go to the other.
        channels.noise = 2.0 * noises.into_iter().fold(0.0, f64::max) as f32;
        channels.moving.sort();
        channels.all.sort();
        channels
    }

    /// Gives how far the channel can move the pose.
    fn add<const N: usize>(&mut self, keys: &Option<Keys<N>>, lever: f64, least: f64) -> f64 {
        let Some(keys) = keys else { return 0.0 };
        let moves = lever * range(keys);
        self.all.add(keys);
        if moves > least {
            self.moving.add(keys);
            self.has_cubic |= keys.interpolation == Interpolation::Cubic;
        }
        moves
    }
}

impl KeyTimes {
    fn add<const N: usize>(&mut self, keys: &Keys<N>) {
        // In a baked clip, every channel has the same times.
        if !self.keys.ends_with(&keys.times) {
            self.keys.extend(&keys.times);
        }
        for (key, pair) in keys.times.windows(2).enumerate() {
            let sudden =
                keys.interpolation == Interpolation::Step || same_instant(pair[0], pair[1]);
            if sudden && distance(keys.value(key), keys.value(key + 1)) > 0.0 {
                self.jumps.push(pair[1]);
            }
        }
    }

    /// Adds the times of a track's channels.
    pub fn include(&mut self, track: &Track) {
        track.position.iter().chain(&track.scale).for_each(|keys| self.add(keys));
        track.rotation.iter().for_each(|keys| self.add(keys));
    }

    pub fn sort(&mut self) {
        for list in [&mut self.keys, &mut self.jumps] {
            list.sort_by(f32::total_cmp);
            list.dedup();
        }
    }

    pub fn jumps_at(&self, instant: f64) -> bool {
        self.jumps.binary_search_by(|&jump| f64::from(jump).total_cmp(&instant)).is_ok()
    }
}

/// The channels of a clip that change between two times, with only the keys that bear on that span.
pub(super) fn cropped(clip: &Clip, (from, to): (f32, f32)) -> Clip {
    fn crop<const N: usize>(keys: &Option<Keys<N>>, from: f32, to: f32) -> Option<Keys<N>> {
        let Keys { interpolation, times, values } = keys.as_ref()?;
        // An end of the span may yet move onto a key that is within rounding of it.
        let first = times.partition_point(|&time| time <= from).saturating_sub(2);
        let end = (times.partition_point(|&time| time <= to) + 2).min(times.len());
        let each = values.len() / times.len();
        let values = &values[first * each..end * each];
        (each > 1 || values.iter().any(|value| *value != values[0])).then(|| Keys {
            interpolation: *interpolation,
            times: times[first..end].to_vec(),
            values: values.to_vec(),
        })
    }
    let track = |track: &Track| Track {
        joint: track.joint,
        position: crop(&track.position, from, to),
        rotation: crop(&track.rotation, from, to),
        scale: crop(&track.scale, from, to),
    };
    let tracks = clip.tracks.iter().map(track).filter(varies).collect();
    Clip { name: clip.name.clone(), duration: clip.duration, tracks, curves: Vec::new() }
}

/// For each joint, how many metres the pose can move for a unit of its position, of its quaternion, and of its scale.
fn levers(skeleton: &Skeleton, clip: &Clip) -> Vec<[f64; 3]> {
    #[derive(Clone, Copy, Default)]
    struct Extent {
        /// The largest that the clip makes them, in the parent's units.
        bone: f64,
        scale: f64,
        /// The parent's unit, and the farthest that a vertex below it can be, in model space.
        unit: f64,
        reach: f64,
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
            reach: SHELL.into(),
        });
    }
    for (index, joint) in skeleton.joints.iter().enumerate().rev() {
        let Extent { bone, unit, reach, .. } = extents[index];
        if let Some(parent) = joint.parent.map(|parent| &mut extents[parent.index()]) {
            parent.reach = parent.reach.max(bone * unit + reach);
        }
    }
    // A quaternion moves by half the angle that it turns.
    extents.iter().map(|it| [it.unit, 2.0 * it.reach, it.reach / it.scale.max(1e-9)]).collect()
}

/// The furthest that a channel can get from its first key. A cubic stays among its Bézier points.
fn range<const N: usize>(keys: &Keys<N>) -> f64 {
    let cubic = keys.interpolation == Interpolation::Cubic;
    let reach = |key: usize| {
        let handle = |tangent: usize, other: usize| {
            let span = keys.times.get(other).map_or(0.0, |time| (time - keys.times[key]).abs());
            distance(keys.values[3 * key + tangent], [0.0; N]) * f64::from(span) / 3.0
        };
        let (first, value) = (keys.value(0), keys.value(key));
        // A cubic does not take the short way from `q` to `-q`.
        let flips = cubic && N == 4 && dot(first.map(f64::from), value.map(f64::from)) < 0.0;
        let handles =
            if cubic { handle(0, key.wrapping_sub(1)).max(handle(2, key + 1)) } else { 0.0 };
        handles + if flips { 2.0 } else { distance(first, value) }
    };
    (0..keys.times.len()).map(reach).fold(0.0, f64::max)
}

/// Between rotations, by the short way.
fn distance<const N: usize>(a: [f32; N], b: [f32; N]) -> f64 {
    let (a, b) = (a.map(f64::from), b.map(f64::from));
    let sign = if N == 4 && dot(a, b) < 0.0 { -1.0 } else { 1.0 };
    let gap: [f64; N] = array::from_fn(|i| a[i] - sign * b[i]);
    dot(gap, gap).sqrt()
}
