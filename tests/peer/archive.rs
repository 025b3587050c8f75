//! Writes ozz's archives, since the port has no builder. A track keeps the keys that its file has, but a constant
//! one gets only the two that ozz needs.

use std::array;
use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};

use glam::{Quat, Vec3};
use half::f16;
use posec_assets::{Clip, Interpolation, Keys, Skeleton};
use posec_kernels::Transform;

use crate::protocol::Result;

/// What a constant track may stray by, from an exporter's rounding.
const NOISE: f32 = 1e-5;

/// ozz works on joints in groups of this many.
const GROUP: usize = 4;

/// One channel of one joint: each key's time, as a share of the clip, and its value.
type Track = Vec<(f32, [u16; 3])>;

pub fn skeleton(skeleton: &Skeleton) -> Vec<u8> {
    let joints = &skeleton.joints;
    let names: Vec<u8> = joints.iter().flat_map(|joint| joint.name.bytes().chain([0])).collect();
    let mut out = header("ozz-skeleton", 2);
    out.extend([joints.len(), names.len()].into_iter().flat_map(count));
    out.extend(names);
    out.extend(joints.iter().flat_map(|it| it.parent.map_or(-1, |it| it.0 as i16).to_le_bytes()));
    for group in padded(skeleton.rest_pose()).chunks(GROUP) {
        let floats = |it: &Transform| [&it.position[..], &it.rotation, &it.scale].concat();
        for component in 0..10 {
            out.extend(group.iter().flat_map(|joint| floats(joint)[component].to_le_bytes()));
        }
    }
    out
}

/// An `additive` animation holds the clip's difference from its first instant.
pub fn animation(skeleton: &Skeleton, clip: &Clip, additive: bool) -> Result<Vec<u8>> {
    let mut channels: [Vec<Track>; 3] = Default::default();
    for (joint, first) in padded(clip.sample(skeleton, 0.0)).into_iter().enumerate() {
        let track = clip.tracks.iter().find(|track| track.joint.index() == joint);
        let from = if additive { first } else { Transform::IDENTITY };

        let positions = keys(clip, track.and_then(|it| it.position.as_ref()), first.position)?;
        let position = |(at, to)| (at, halves(Vec3::from(to) - Vec3::from(from.position)));
        channels[0].push(positions.into_iter().map(position).collect());

        let rotations = keys(clip, track.and_then(|it| it.rotation.as_ref()), first.rotation)?;
        let mut previous = Quat::IDENTITY;
        let rotation = |(at, to)| {
            let turn = Quat::from_array(from.rotation).conjugate() * Quat::from_array(to);
            previous = if turn.dot(previous) < 0.0 { -turn } else { turn };
            (at, smallest_three(previous))
        };
        channels[1].push(rotations.into_iter().map(rotation).collect());

        let scales = keys(clip, track.and_then(|it| it.scale.as_ref()), first.scale)?;
        let scale = |(at, to)| (at, halves(Vec3::from(to) / Vec3::from(from.scale)));
        channels[2].push(scales.into_iter().map(scale).collect());
    }

    let mut points: Vec<f32> = channels.iter().flatten().flatten().map(|key| key.0).collect();
    points.sort_by(f32::total_cmp);
    points.dedup();

    let mut out = header("ozz-animation", 7);
    out.extend(clip.duration.to_le_bytes());
    // The name is empty, and there are no seek tables, which playing forwards does not use.
    let sizes = [skeleton.joints.len(), 0, points.len()];
    let key_counts = channels.iter().map(|tracks| tracks.iter().map(Vec::len).sum());
    out.extend(sizes.into_iter().chain(key_counts).chain([0; 6]).flat_map(count));
    out.extend(points.iter().flat_map(|point| point.to_le_bytes()));
    for tracks in &channels {
        write_channel(&mut out, tracks, &points)?;
    }
    Ok(out)
}

/// A channel's keys, with one at each end of the clip.
fn keys<const N: usize>(
    clip: &Clip,
    keys: Option<&Keys<N>>,
    first: [f32; N],
) -> Result<Vec<(f32, [f32; N])>> {
    let strays = |value: [f32; N]| (0..N).any(|i| (value[i] - first[i]).abs() > NOISE);
    let Some(keys) = keys.filter(|keys| keys.times.iter().any(|&time| strays(keys.sample(time))))
    else {
        return Ok(vec![(0.0, first), (1.0, first)]);
    };
    if keys.interpolation != Interpolation::Linear {
        return Err(
            format!("clip {:?} has keys that are not linear, as ozz's are", clip.name).into()
        );
    }
    let inner = keys.times.iter().copied().filter(|&time| 0.0 < time && time < clip.duration);
    let times = [0.0].into_iter().chain(inner).chain([clip.duration]);
    Ok(times.map(|time| (time / clip.duration, keys.sample(time))).collect())
}

/// Keys go in the order that playback needs them: by the time of the key before, then by track.
fn write_channel(out: &mut Vec<u8>, tracks: &[Track], points: &[f32]) -> Result<()> {
    let point = |at: f32| points.partition_point(|&point| point < at);
    let mut order = Vec::new();
    for (track, keys) in tracks.iter().enumerate() {
        let mut before = None;
        for &(at, value) in keys {
            order.push((before.replace(point(at)), track, point(at), value));
        }
    }
    order.sort_unstable();

    let width = if points.len() <= usize::from(u8::MAX) { 1 } else { 2 };
    for &(_, _, point, _) in &order {
        out.extend(&u16::try_from(point)?.to_le_bytes()[..width]);
    }
    let mut latest = vec![None; tracks.len()];
    for (index, &(_, track, ..)) in order.iter().enumerate() {
        let distance = index - latest[track].replace(index).unwrap_or(index);
        out.extend(u16::try_from(distance)?.to_le_bytes());
    }
    // The interval of the seek tables.
    out.extend(1f32.to_le_bytes());
    out.extend(order.iter().flat_map(|key| key.3).flat_map(u16::to_le_bytes));
    Ok(())
}

/// The first byte says that the archive is little-endian.
fn header(tag: &str, version: u32) -> Vec<u8> {
    [&[1], tag.as_bytes(), &[0], &version.to_le_bytes()].concat()
}

fn count(count: usize) -> [u8; 4] {
    (count as u32).to_le_bytes()
}

fn padded(mut pose: Vec<Transform>) -> Vec<Transform> {
    pose.resize(pose.len().next_multiple_of(GROUP), Transform::IDENTITY);
    pose
}

fn halves(vector: Vec3) -> [u16; 3] {
    vector.to_array().map(|value| f16::from_f32(value).to_bits())
}

/// From the lowest bit: 2 for the largest component's index, 1 for its sign, and 15 for each of the others.
fn smallest_three(rotation: Quat) -> [u16; 3] {
    let parts = rotation.normalize().to_array();
    let largest = glam::Vec4::from(parts).abs().max_position();
    let mut bits = largest as u64 | u64::from(parts[largest] < 0.0) << 2;
    for (slot, index) in (0..4).filter(|&index| index != largest).enumerate() {
        let share = ((parts[index] + FRAC_1_SQRT_2) / SQRT_2).clamp(0.0, 1.0);
        bits |= ((share * 32767.0).round() as u64) << (3 + 15 * slot);
    }
    array::from_fn(|word| (bits >> (16 * word)) as u16)
}
