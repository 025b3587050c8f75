//! The paths of some joints, drawn behind them. Each frame's piece is light or dark in turn, so the dashes show speed.

use std::sync::Arc;

use glam::{Vec3, vec3};
use posec_assets::Surface;

use super::Line;

/// In linear RGB, one for each trail in turn.
const COLORS: [Vec3; 6] = [
    vec3(1.0, 0.08, 0.05),
    vec3(0.05, 0.9, 1.0),
    vec3(1.0, 0.85, 0.02),
    vec3(0.9, 0.1, 1.0),
    vec3(0.2, 1.0, 0.1),
    vec3(1.0, 1.0, 1.0),
];
const DARK: f32 = 0.2;

/// The most points in all the trails of a run, and in those of one picture.
const MOST_POINTS: u64 = 1 << 24;
const MOST_SHOWN: u64 = 1 << 16;

/// Points are kept in the ground's own space, so a foot that is planted on a moving floor leaves a dot.
pub struct Trails {
    joints: usize,
    /// How many frames back a picture shows.
    length: usize,
    /// For each frame, each joint's. That of a prop which is not there is NaN.
    points: Vec<Vec3>,
}

/// What one picture shows of them.
pub struct TrailsAt {
    pub trails: Arc<Trails>,
    /// Counted from the first that was noted.
    pub frame: usize,
}

impl Trails {
    /// For so many `frames`, after the `length` that lead up to them.
    pub fn new(joints: usize, length: u32, frames: u32) -> Result<Self, &'static str> {
        let points = |frames: u32| joints as u64 * u64::from(frames);
        if points(length) > MOST_SHOWN || points(length) + points(frames) > MOST_POINTS {
            return Err(
                "the trails have too many points; give fewer joints, fewer --frames, or a shorter --trail-time",
            );
        }
        Ok(Self { joints, length: length as usize, points: Vec::new() })
    }

    /// Takes the next frame's joints, on the stage.
    pub fn note(&mut self, joints: impl Iterator<Item = Vec3>, ground: &Surface) {
        self.points.extend(joints.map(|joint| ground.local(joint.into()).as_vec3()));
    }
}

impl TrailsAt {
    pub fn lines(&self, ground: &Surface) -> impl Iterator<Item = Line> {
        let (Trails { joints, length, points }, to_stage) = (&*self.trails, ground.to_world());
        let frames = self.frame.saturating_sub(*length)..self.frame;
        let pieces = frames.flat_map(|frame| (0..*joints).map(move |joint| (frame, joint)));
        let line = move |(frame, joint): (usize, usize)| Line {
            ends: [frame, frame + 1].map(|frame| {
                to_stage.transform_point3(points[frame * joints + joint].as_dvec3()).as_vec3()
            }),
            color: COLORS[joint % COLORS.len()] * [1.0, DARK][frame % 2],
        };
        pieces.map(line).filter(|line| line.ends.iter().all(|end| end.is_finite()))
    }
}
