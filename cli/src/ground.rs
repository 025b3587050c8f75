//! `--ground`: the command line's part as a game. It names the test grounds, and answers traces.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Mat4, Quat, Vec3};
use posec::internal::SharedScenery;
use posec::{Engine, Instance, Matrix, ModelPose, Transform};
use posec_assets::{Surface, Terrain};

/// A recording holds one by its index, so a new one goes last.
#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize, serde::Deserialize)]
pub enum Ground {
    Flat,
    /// 25°, up and then down, from 1 m along +Z
    Slope,
    /// Steps 15 cm high and 35 cm deep, likewise
    Stairs,
    /// Bumps, cross slopes and ledges up to 12 cm high, in every direction
    Rough,
    /// A level floor that moves to and fro, sideways, and up and down
    Platform,
    /// A level floor that turns by 20° a second
    Turntable,
}

impl From<Ground> for Terrain {
    fn from(ground: Ground) -> Self {
        match ground {
            Ground::Flat => Self::Flat,
            Ground::Slope => Self::Slope,
            Ground::Stairs => Self::Stairs,
            Ground::Rough => Self::Rough,
            Ground::Platform => Self::Platform,
            Ground::Turntable => Self::Turntable,
        }
    }
}

/// The scenery that an engine's traces hit. A clone is the same one, and each driver points it at its own scene's.
#[derive(Clone, Default)]
pub struct TracedScenery(Arc<Mutex<SharedScenery>>);

impl TracedScenery {
    pub fn set(&self, scenery: &SharedScenery) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone_from(scenery);
    }

    /// Supplies `trace_ground`. While there is no ground, it answers as the library's fallback does.
    pub fn answer(&self, engine: Engine) -> Engine {
        let shared = self.0.clone();
        engine.define("trace_ground", move |(from, depth): ([f32; 3], f32)| {
            let shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
            let (scenery, miss) = (shared.open(), (false, from, [0.0, 1.0, 0.0], [0.0; 3]));
            scenery.ground.map_or(miss, |ground| ground.trace_among(&scenery.blocks, from, depth))
        })
    }
}

pub fn matrix(Transform { position, rotation, scale }: Transform) -> Mat4 {
    Mat4::from_scale_rotation_translation(
        Vec3::from(scale),
        Quat::from_array(rotation),
        position.into(),
    )
}

/// Every joint's matrix in the ground's own space.
pub fn on_ground(instance: &Instance, pose: &ModelPose, surface: &Surface) -> Vec<Matrix> {
    let root = Mat4::from(surface.to_world().inverse().as_affine3()) * matrix(instance.root());
    pose.matrices()
        .iter()
        .map(|joint| (root * Mat4::from_cols_array_2d(joint)).to_cols_array_2d())
        .collect()
}
