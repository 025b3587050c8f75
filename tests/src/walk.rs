//! Plays a character over a test ground as a game would, steers it at random, and judges its motion.

use std::sync::{Arc, Mutex};

use glam::{Quat, Vec3};
use posec::internal::{self, MotionJudge};
use posec::{Engine, Graph, Instance, ModelPose, Transform};
use posec_assets::judge::{Summary, Verdict};
use posec_assets::{Surface, Terrain};

pub const GROUNDS: [Terrain; 6] = [
    Terrain::Flat,
    Terrain::Slope,
    Terrain::Stairs,
    Terrain::Rough,
    Terrain::Platform,
    Terrain::Turntable,
];

/// A Z that has slopes or stairs for a long way on either side.
pub const FAR_ALONG: f32 = 200.5;

/// The ground that an engine's traces hit. A clone is the same one.
#[derive(Clone)]
pub struct Ground(Arc<Mutex<Surface>>);

impl Default for Ground {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(Terrain::Flat.at(0.0))))
    }
}

impl Ground {
    /// One whose characters can be judged.
    pub fn engine(&self) -> Engine {
        let surface = self.0.clone();
        let trace =
            move |(from, depth): ([f32; 3], f32)| surface.lock().unwrap().trace(from, depth);
        internal::inspectable(Engine::new().define("trace_ground", trace))
    }
}

/// A character that moves by its root motion.
pub struct Walk {
    pub hero: Instance,
    pub pose: ModelPose,
    pub judge: MotionJudge,
    pub terrain: Terrain,
    ground: Ground,
}

impl Walk {
    /// It starts at `z`, or at the origin of a floor that moves.
    pub fn new(graph: &Graph, ground: &Ground, terrain: Terrain, z: f32) -> Self {
        let z = if terrain.moves() { 0.0 } else { z };
        let mut hero = graph.spawn();
        let position = [0.0, terrain.at(0.0).floor([0.0, 0.0, z]), z];
        hero.set_root(Transform { position, ..Transform::IDENTITY });
        let judge = MotionJudge::new(&hero).expect("the character has legs");
        Self { hero, pose: graph.model_pose(), judge, terrain, ground: ground.clone() }
    }

    pub fn step(&mut self, step: f32) -> Verdict {
        let times = [0.0, f64::from(step)].map(|later| self.hero.time() + later);
        let [before, after] = times.map(|time| self.terrain.at(time));
        *self.ground.0.lock().unwrap() = after;
        let mut root = self.hero.root();
        let mut rotation = Quat::from_array(root.rotation);
        if before != after {
            let carried = after.to_world().transform_point3(before.local(root.position));
            rotation = Quat::from_rotation_y((after.yaw - before.yaw) as f32) * rotation;
            (root.position, root.rotation) = (carried.as_vec3().into(), rotation.into());
            self.hero.set_root(root);
        }
        self.hero.update(step);

        let (motion, floor) = (self.hero.root_motion(), after.floor(root.position));
        let moved = Vec3::from(root.position) + rotation * Vec3::from(motion.position);
        root.position = (moved + Vec3::Y * (after.floor(moved.into()) - floor)).into();
        root.rotation = (rotation * Quat::from_array(motion.rotation)).normalize().into();
        self.hero.set_root(root);
        self.hero.evaluate(&mut self.pose);
        self.judge.observe(&self.hero, &self.pose, &after)
    }

    pub fn summary(&self) -> &Summary {
        self.judge.summary()
    }

    /// Where a joint is in the world.
    pub fn joint(&self, joint: usize) -> Vec3 {
        let (root, [x, y, z, _]) = (self.hero.root(), self.pose.matrices()[joint][3]);
        Vec3::from(root.position) + Quat::from_array(root.rotation) * Vec3::new(x, y, z)
    }
}

/// Judges eight seconds of a graph that walks or `runs`, at some frames a second, once it has had a moment to settle.
pub fn gait(graph: &Graph, ground: &Ground, terrain: Terrain, runs: bool, rate: u16) -> Summary {
    let mut walk = Walk::new(graph, ground, terrain, 0.0);
    walk.hero.set(graph.input("runs").expect("the graph can run"), runs);
    for frame in 0..8 * rate {
        if frame == rate / 3 {
            walk.judge.reset_summary();
        }
        walk.step(f32::from(rate).recip());
    }
    walk.summary().clone()
}

/// Flicks the `stick` to a new speed and way every 0.2 to 3 s, and lets it go one time in five.
pub struct Player {
    random: fastrand::Rng,
    wait: f32,
    /// In metres a second.
    pub top_speed: f32,
    /// Whether it also turns `facing`, and whether it also fires `jump`.
    pub strafes: bool,
    pub jumps: bool,
}

impl Player {
    pub fn new(seed: u64, top_speed: f32) -> Self {
        let random = fastrand::Rng::with_seed(seed);
        Self { random, wait: 0.5, top_speed, strafes: false, jumps: false }
    }

    pub fn strafing(self, strafes: bool) -> Self {
        Self { strafes, ..self }
    }

    pub fn play(&mut self, hero: &mut Instance, step: f32) {
        self.wait -= step;
        if self.wait > 0.0 {
            return;
        }
        let (random, graph) = (&mut self.random, hero.graph());
        let input = |name: &str| graph.input(name).expect("the graph has the player's inputs");
        let [way, facing] =
            [0; 2].map(|_| Quat::from_rotation_y(random.f32() * std::f32::consts::TAU) * Vec3::Z);
        let push = [0.0, 0.4, 1.0, 1.0, 0.15 + 0.85 * random.f32()][random.usize(..5)];
        hero.set(input("stick"), (way * push * self.top_speed).to_array());
        let [turns, jumps] = [2, 8].map(|odds| random.usize(..odds) == 0);
        if self.strafes && (turns || hero.time() < 1.0) {
            hero.set(input("facing"), facing.to_array());
        }
        if self.jumps && jumps {
            hero.fire(graph.trigger("jump").expect("the graph can jump"), ());
        }
        self.wait = 0.2 + 2.8 * random.f32();
    }
}
