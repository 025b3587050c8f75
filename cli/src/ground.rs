//! `--ground`: the command line's part as a game. It answers traces, and carries the character over
//! the ground, and along with it if it moves.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Mat4, Quat, Vec3};
use posec::{Engine, Instance, Matrix, ModelPose, Transform};
use posec_assets::{Surface, Terrain};

#[derive(Clone, Copy, clap::ValueEnum)]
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

/// The surface that an engine's traces hit. A clone is the same one, and a [`Carrier`] keeps it at its character's time.
#[derive(Clone, Default)]
pub struct TracedSurface(Arc<Mutex<Option<Surface>>>);

impl TracedSurface {
    pub fn set(&self, surface: Option<Surface>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = surface;
    }

    /// Supplies `trace_ground`. While there is no surface, it answers as the library's fallback does.
    pub fn answer(&self, engine: Engine) -> Engine {
        let shared = self.0.clone();
        engine.define("trace_ground", move |(from, depth): ([f32; 3], f32)| {
            let surface = *shared.lock().unwrap_or_else(PoisonError::into_inner);
            surface.map_or((false, from, [0.0, 1.0, 0.0], [0.0; 3]), |it| it.trace(from, depth))
        })
    }
}

/// Keeps a character on the ground as it moves. The ground goes by the character's own time, so it is rewound with it.
pub struct Carrier {
    terrain: Terrain,
    traced: TracedSurface,
    /// Where it last put the root.
    placed: Option<Transform>,
    /// How far a moving floor has taken the root in all, along X and Z.
    pub carried: Vec3,
}

impl Carrier {
    pub fn new(terrain: Terrain, traced: &TracedSurface) -> Self {
        Self { terrain, traced: traced.clone(), placed: None, carried: Vec3::ZERO }
    }

    /// The ground under a character, as it is now.
    pub fn surface(&self, instance: &Instance) -> Surface {
        self.terrain.at(instance.time())
    }

    /// Has traces hit the ground as it is for a character now.
    pub fn show(&self, instance: &Instance) {
        self.traced.set(Some(self.surface(instance)));
    }

    /// Takes a character as one that stands on the ground already.
    pub fn adopt(&mut self, instance: &Instance) {
        self.placed = Some(instance.root());
        self.show(instance);
    }

    /// Runs an update of `dt` seconds. The character follows its root motion, unless a scenario has just placed it; then
    /// the height that it was given counts from the ground.
    pub fn update(&mut self, instance: &mut Instance, dt: f32, update: impl FnOnce(&mut Instance)) {
        let mut root = instance.root();
        let follows = self.follows(root);
        if self.placed != Some(root) {
            root.position[1] += self.surface(instance).floor(root.position);
            instance.set_root(root);
        }
        let root = self.move_ground(instance, dt, true).unwrap_or(root);
        update(instance);
        self.carry(instance, follows.then_some(root));
    }

    /// Moves the ground on to the end of an update that is about to run. If that moves a character who `rides` it, gives its new root.
    pub fn move_ground(
        &mut self,
        instance: &mut Instance,
        dt: f32,
        rides: bool,
    ) -> Option<Transform> {
        let (before, after) =
            (self.surface(instance), self.terrain.at(instance.time() + f64::from(dt)));
        self.traced.set(Some(after));
        if !rides || before == after {
            return None;
        }
        let mut root = instance.root();
        let position = after.to_world().transform_point3(before.local(root.position)).as_vec3();
        self.carried += (position - Vec3::from(root.position)).with_y(0.0);
        let turn = Quat::from_rotation_y((after.yaw - before.yaw) as f32);
        root.position = position.into();
        root.rotation = (turn * Quat::from_array(root.rotation)).into();
        instance.set_root(root);
        Some(root)
    }

    /// Whether a root is where it was left.
    pub fn follows(&self, root: Transform) -> bool {
        self.placed.is_none_or(|placed| placed == root)
    }

    /// After an update, moves the character by its root motion, if it is given the root to move it `from`.
    pub fn carry(&mut self, instance: &mut Instance, from: Option<Transform>) {
        if let Some(mut root) = from {
            let (motion, surface) = (instance.root_motion(), self.surface(instance));
            let before = surface.floor(root.position);
            root.position = matrix(root).transform_point3(motion.position.into()).into();
            root.position[1] += surface.floor(root.position) - before;
            root.rotation =
                (Quat::from_array(root.rotation) * Quat::from_array(motion.rotation)).into();
            instance.set_root(root);
        }
        self.adopt(instance);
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
