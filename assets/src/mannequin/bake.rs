//! Samples a stance over time into a clip's keys.

use glam::DQuat;

use super::figure::Figure;
use super::solve::Pose;
use super::stance::Stance;
use crate::{Clip, Interpolation, Keys, Track};

pub const FPS: f64 = 30.0;

/// A clip `frames` long. `stance` is given the share of it that has passed, from 0 to 1, both
/// included.
pub fn bake(figure: &Figure, name: &str, frames: u32, stance: impl Fn(f64) -> Stance) -> Clip {
    let poses: Vec<Pose> = (0..=frames)
        .map(|frame| Pose::solve(figure, &stance(f64::from(frame) / f64::from(frames))))
        .collect();
    let tracks = figure.ids().filter_map(|joint| {
        let index = joint.index();
        let moved = poses[0].positions.iter().position(|&(id, _)| id == joint);
        // Of `q` and `-q`, each key takes the one nearer to the key before.
        let rotations = poses.iter().scan(DQuat::IDENTITY, |last, pose| {
            let next = pose.rotations[index];
            *last = if next.dot(*last) < 0.0 { -next } else { next };
            Some(last.as_quat().into())
        });
        let position = moved.and_then(|slot| {
            let positions = poses.iter().map(|pose| pose.positions[slot].1.as_vec3().into());
            channel(positions.collect(), figure.offset(joint).as_vec3().into())
        });
        let rotation = channel(rotations.collect(), [0.0, 0.0, 0.0, 1.0]);
        let moves = position.is_some() || rotation.is_some();
        moves.then_some(Track { joint, position, rotation, scale: None })
    });
    Clip {
        name: name.into(),
        duration: time(frames as usize),
        tracks: tracks.collect(),
        curves: Vec::new(),
    }
}

/// As [`bake`], but `stance` is given the frame.
pub fn bake_frames(
    figure: &Figure,
    name: &str,
    frames: u32,
    stance: impl Fn(f64) -> Stance,
) -> Clip {
    bake(figure, name, frames, |share| stance((share * f64::from(frames)).round()))
}

fn time(frame: usize) -> f32 {
    (frame as f64 / FPS) as f32
}

/// A key for each frame; one key if the value never changes; none if it stays at rest.
pub fn channel<const N: usize>(mut values: Vec<[f32; N]>, rest: [f32; N]) -> Option<Keys<N>> {
    if values.iter().all(|value| *value == values[0]) {
        values.truncate(1);
    }
    let times = (0..values.len()).map(time).collect();
    (values != [rest]).then_some(Keys { interpolation: Interpolation::Linear, times, values })
}
