//! `--ground`: the command line's part as a game. It answers traces, and carries the character over
//! the ground.

use glam::{Mat4, Quat, Vec3};
use posec::{Engine, Instance, Matrix, ModelPose, Transform};
use posec_assets::Terrain;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Ground {
    Flat,
    /// 25°, up and then down, from 1 m along +Z
    Slope,
    /// Steps 15 cm high and 35 cm deep, likewise
    Stairs,
}

impl From<Ground> for Terrain {
    fn from(ground: Ground) -> Self {
        match ground {
            Ground::Flat => Self::Flat,
            Ground::Slope => Self::Slope,
            Ground::Stairs => Self::Stairs,
        }
    }
}

pub fn with_traces(engine: Engine, terrain: Terrain) -> Engine {
    engine.define("trace_ground", move |(from, depth): ([f32; 3], f32)| terrain.trace(from, depth))
}

/// Keeps a character on the ground as it moves.
pub struct Carrier {
    pub terrain: Terrain,
    /// Where it last put the root.
    placed: Option<Transform>,
}

impl Carrier {
    pub fn new(terrain: Terrain) -> Self {
        Self { terrain, placed: None }
    }

    /// Takes a root as one that stands on the ground already.
    pub fn adopt(&mut self, root: Transform) {
        self.placed = Some(root);
    }

    /// Runs an update. The character follows its root motion, unless a scenario has just placed it; then
    /// the height that it was given counts from the ground.
    pub fn update(&mut self, instance: &mut Instance, update: impl FnOnce(&mut Instance)) {
        let mut root = instance.root();
        let follows = self.follows(root);
        if self.placed != Some(root) {
            root.position[1] += self.terrain.floor(root.position[2]);
            instance.set_root(root);
        }
        update(instance);
        self.carry(instance, follows.then_some(root));
    }

    /// Whether a root is where it was left.
    pub fn follows(&self, root: Transform) -> bool {
        self.placed.is_none_or(|placed| placed == root)
    }

    /// After an update, moves the character by its root motion, if it is given the root to move it `from`.
    pub fn carry(&mut self, instance: &mut Instance, from: Option<Transform>) {
        let floor = |root: &Transform| self.terrain.floor(root.position[2]);
        if let Some(mut root) = from {
            let (motion, before) = (instance.root_motion(), floor(&root));
            root.position = matrix(root).transform_point3(motion.position.into()).into();
            root.position[1] += floor(&root) - before;
            root.rotation =
                (Quat::from_array(root.rotation) * Quat::from_array(motion.rotation)).into();
            instance.set_root(root);
        }
        self.placed = Some(instance.root());
    }
}

pub fn matrix(Transform { position, rotation, scale }: Transform) -> Mat4 {
    Mat4::from_scale_rotation_translation(
        Vec3::from(scale),
        Quat::from_array(rotation),
        position.into(),
    )
}

/// Every joint's matrix in the world.
pub fn in_world(instance: &Instance, pose: &ModelPose) -> Vec<Matrix> {
    let root = matrix(instance.root());
    pose.matrices()
        .iter()
        .map(|joint| (root * Mat4::from_cols_array_2d(joint)).to_cols_array_2d())
        .collect()
}
