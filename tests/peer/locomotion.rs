//! W3: the locomotion example, whole. ozz has no machines or foot placement, so there is no peer to compare with.

use std::collections::BTreeSet;
use std::time::Instant;

use glam::{Vec2, Vec3};
use posec::{Engine, Graph, Input, Instance, MemoryLoader, Transform, internal};

use crate::compile;
use crate::ours::{Sink, Way, kernels};
use crate::protocol::{Result, STEP};

const CHARACTERS: usize = 1000;
const FRAMES: usize = 3;
const SCRIPTS: [(&str, &str); 3] = [
    ("locomotion.pose", include_str!("../../examples/locomotion/locomotion.pose")),
    ("mannequin.pose", include_str!("../../examples/locomotion/mannequin.pose")),
    posec_stdlib::SCRIPTS[0],
];

struct Player {
    stick: Vec3,
    velocity: Vec3,
    position: Vec3,
}

pub struct Players {
    players: Vec<Player>,
    instances: Vec<Instance>,
    sink: Sink,
    velocity: Input<[f32; 3]>,
    acceleration: Input<[f32; 3]>,
    on_ground: Input<bool>,
    height: Input<f32>,
    rng: fastrand::Rng,
}

pub fn graph(engine: Engine) -> Result<Graph> {
    let files = SCRIPTS.iter().fold(MemoryLoader::new(), |files, file| files.with(file.0, file.1));
    let engine = internal::kernels(internal::inspectable(engine), kernels()?);
    Ok(engine.loader(files).load(SCRIPTS[0].0)?.graph("hero")?)
}

/// The least of some times from text to machine code, in seconds.
pub fn compile_time(graph: &Graph, compiles: usize) -> Result<f64> {
    let asset = internal::inspect(graph).ok_or("the graph has kept no asset")?.0;
    let compile =
        |least: f64, _| compile::time(&SCRIPTS, asset).map(|time| least.min(time.as_secs_f64()));
    (0..compiles).try_fold(f64::MAX, compile)
}

impl Players {
    /// Fails unless the characters spread over every state.
    pub fn new(graph: &Graph) -> Result<Self> {
        let player = |_| Player { stick: Vec3::ZERO, velocity: Vec3::ZERO, position: Vec3::ZERO };
        let mut crowd = Self {
            players: (0..CHARACTERS).map(player).collect(),
            instances: vec![graph.spawn(); CHARACTERS],
            sink: Sink::new(graph, CHARACTERS, Way::Batch),
            velocity: graph.input("control.velocity")?,
            acceleration: graph.input("control.acceleration")?,
            on_ground: graph.input("control.on_ground")?,
            height: graph.input("control.height")?,
            rng: fastrand::Rng::with_seed(1),
        };
        let mut states = BTreeSet::new();
        for _ in 0..100 {
            crowd.round();
            let now = crowd.instances.iter().flat_map(Instance::states);
            states.extend(now.map(|(_, state)| state.to_owned()));
        }
        if states.len() != 11 {
            return Err(format!("W3's characters are only in {states:?}").into());
        }
        Ok(crowd)
    }

    /// The seconds that one character's frame takes, with its controller's. About every two seconds, a player pushes
    /// the stick another way or lets it go; and about every ten, jumps.
    pub fn round(&mut self) -> f64 {
        let start = Instant::now();
        let mut steer = |index: usize, instance: &mut Instance| {
            let Player { stick, velocity, position } = &mut self.players[index];
            let on_ground = position.y <= 0.0;
            match self.rng.u16(..600) {
                0 if on_ground => velocity.y = 6.5,
                1 | 2 => *stick = Vec3::ZERO,
                3..6 => {
                    let way = Vec2::from_angle(self.rng.f32() * 6.3) * (1.0 + 2.5 * self.rng.f32());
                    *stick = Vec3::new(way.x, 0.0, way.y);
                }
                _ => {}
            }
            let grip = if *stick == Vec3::ZERO { 3.5 } else { 4.5 } * f32::from(on_ground);
            *velocity = velocity
                .with_y(0.0)
                .move_towards(*stick, grip * STEP)
                .with_y(velocity.y - 9.81 * STEP);
            *position += *velocity * STEP;
            if position.y <= 0.0 {
                (position.y, velocity.y) = (0.0, 0.0);
            }
            instance.set_root(Transform { position: (*position).into(), ..Transform::IDENTITY });
            instance.set(self.velocity, (*velocity).into());
            instance.set(self.acceleration, (stick.normalize_or_zero() * 4.5).into());
            instance.set(self.on_ground, position.y <= 0.0);
            instance.set(self.height, position.y);
        };
        (0..FRAMES).for_each(|_| self.sink.step(&mut self.instances, &mut steer));
        start.elapsed().as_secs_f64() / (FRAMES * CHARACTERS) as f64
    }
}
