//! Sends a character at one obstacle, and measures how it gets across.

use std::cell::RefCell;

use glam::{Quat, Vec3};
use posec::{Engine, Graph, Instance};
use posec_assets::{Block, Terrain};

/// The graph that is tried.
pub const HERO: &str = "graph hero(stick: vec3, cross: trigger) on body {
    output size = body_size()
    traverse(stick, cross)
}";

/// The variants of `Traversal`.
pub const WAYS: [&str; 7] =
    ["NoTraversal", "Hurdle", "Vault", "LowMantle", "WaistMantle", "ChestMantle", "HighMantle"];

thread_local! {
    /// The boxes that this test's traces meet, on a level floor.
    pub static BOXES: RefCell<Vec<Block>> = const { RefCell::new(Vec::new()) };
}

pub fn engine() -> Engine {
    let floor = Terrain::Flat.at(0.0);
    Engine::new().define("trace_ground", move |(from, depth): ([f32; 3], f32)| {
        BOXES.with_borrow(|boxes| floor.trace_among(boxes, from, depth))
    })
}

/// A character goes along +Z at a ledge whose near face passes through the origin.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub height: f32,
    pub depth: f32,
    /// The ledge's yaw, in degrees.
    pub slant: f32,
    pub speed: f32,
    /// How far from the ledge the player asks.
    pub distance: f32,
    /// The seconds for which it has been going by then, which sets the phase of its legs.
    pub run_up: f32,
    /// Updates a second.
    pub rate: f32,
}

/// The names of a skeleton's wrists; and of its hips, knees, ankles and toes.
pub struct Joints(pub [&'static str; 2], pub [&'static str; 7]);

pub const MANNEQUIN: Joints = Joints(
    ["hand_l", "hand_r"],
    ["pelvis", "calf_l", "calf_r", "foot_l", "foot_r", "ball_l", "ball_r"],
);

pub struct Frame {
    pub way: &'static str,
    pub holds: [bool; 2],
    /// These are in the ledge's space.
    pub root: Vec3,
    pub joints: Vec<Vec3>,
}

pub struct Outcome {
    pub attempt: Attempt,
    pub frames: Vec<Frame>,
    pub names: Vec<String>,
    /// The character's, as a share of an adult's.
    pub size: f32,
}

impl Attempt {
    pub const WALK: Self = Self {
        height: 1.0,
        depth: 3.0,
        slant: 0.0,
        speed: 1.4,
        distance: 2.0,
        run_up: 2.0,
        rate: 60.0,
    };

    /// Sets up the ledge, and puts a character at the start.
    pub fn spawn(&self, graph: &Graph) -> Instance {
        let ledge = Block::ledge(Vec3::ZERO, self.slant.to_radians(), self.height, self.depth);
        BOXES.set(vec![ledge.unwrap()]);
        let mut hero = graph.spawn();
        hero.place([0.0, 0.0, -self.distance - self.speed * self.run_up], 0.0);
        hero
    }

    /// Plays until half a second after it is across, or until it is plain that it will not cross.
    pub fn play(self, graph: &Graph) -> Outcome {
        let mut hero = self.spawn(graph);
        hero.set(graph.input("stick").unwrap(), [0.0, 0.0, self.speed]);
        let cross = graph.trigger("cross").unwrap();
        self.watch(graph, hero, |hero, asks| {
            if asks {
                hero.fire(cross, ());
            }
            hero.update(1.0 / self.rate);
        })
    }

    /// The jolts of steady steps at its speed, or of a walk if that is faster.
    pub fn plain_jolts(self, graph: &Graph, joints: &Joints) -> [f32; 4] {
        let level = Self { height: 0.001, speed: self.speed.max(1.4), run_up: 2.0, ..self };
        level.play(graph).jolts(joints, 100..170)
    }

    /// As `play`, for a game whose `update` is its own. That is told when the player asks.
    pub fn watch(
        self,
        graph: &Graph,
        mut hero: Instance,
        mut update: impl FnMut(&mut Instance, bool),
    ) -> Outcome {
        let (mut pose, mut frames) = (graph.model_pose(), Vec::new());
        let to_ledge = Quat::from_rotation_y(-self.slant.to_radians());
        let (mut asked, mut left) = (false, f32::INFINITY);
        while left > 0.0 {
            let is_near = -hero.root().position[2] <= self.distance && frames.len() > 20;
            update(&mut hero, is_near && !asked);
            if is_near && !asked {
                (asked, left) = (true, 1.5);
            }
            hero.evaluate(&mut pose);
            let (root, turn) =
                (Vec3::from(hero.root().position), Quat::from_array(hero.root().rotation));
            let way = hero.get(graph.output("traversal").unwrap());
            let way =
                WAYS.into_iter().find(|name| graph.variant("Traversal", name).ok() == way).unwrap();
            left = if way == WAYS[0] { left - 1.0 / self.rate } else { 0.5 };
            let place = |joint: &posec::Matrix| {
                to_ledge * (root + turn * Vec3::from_slice(&joint[3]) * hero.root().scale[1])
            };
            frames.push(Frame {
                way,
                holds: hero.get(graph.output("hands_on_edge").unwrap()).unwrap(),
                root: to_ledge * root,
                joints: pose.matrices().iter().map(place).collect(),
            });
        }
        assert!(hero.faults().next().is_none(), "{self:?} has a fault");
        let size = hero.get(graph.output("size").unwrap()).unwrap();
        Outcome {
            attempt: self,
            frames,
            names: graph.joints().map(|joint| joint.0.into()).collect(),
            size,
        }
    }
}

impl Outcome {
    fn joint(&self, name: &str) -> usize {
        self.names.iter().position(|found| found == name).unwrap()
    }

    /// The frames of the crossing.
    pub fn span(&self) -> std::ops::Range<usize> {
        let crosses = |frame: &Frame| frame.way != WAYS[0];
        let first = self.frames.iter().position(crosses).unwrap_or(0);
        first..self.frames.iter().rposition(crosses).map_or(0, |last| last + 1)
    }

    pub fn way(&self) -> &'static str {
        self.frames[self.span().start].way
    }

    /// The furthest that a wrist is, while it bears weight, from the place over the edge where it landed.
    pub fn hand_miss(&self, joints: &Joints) -> Option<f32> {
        let misses = [0, 1].into_iter().flat_map(|side| {
            let wrist = self.joint(joints.0[side]);
            let held = self.frames.iter().filter(move |frame| frame.holds[side]);
            let x = held.clone().next().map_or(0.0, |frame| frame.joints[wrist].x);
            let edge = Vec3::new(x, self.attempt.height + 0.03 * self.size, 0.0);
            held.map(move |frame| frame.joints[wrist].distance(edge))
        });
        misses.reduce(f32::max)
    }

    /// The deepest that any joint but a rig's controls goes into the ledge or the floor, during the crossing.
    pub fn deepest(&self, joints: &Joints) -> f32 {
        let Attempt { height, depth, .. } = self.attempt;
        let inside = |at: Vec3| (height - at.y).min(at.z).min(depth - at.z).max(-at.y);
        let hips = self.joint(joints.1[0]);
        let places = self.frames[self.span()]
            .iter()
            .flat_map(|frame| frame.joints.iter().zip(&self.names).skip(hips));
        let body = places.filter(|(_, name)| !name.contains("IK") && !name.contains("control"));
        body.map(|(&at, _)| inside(at)).fold(0.0, f32::max)
    }

    /// For the hips, the knees, the ankles and the toes: the worst change of one frame's movement, in some frames.
    pub fn jolts(&self, joints: &Joints, frames: std::ops::Range<usize>) -> [f32; 4] {
        let mut worst = [0.0_f32; 4];
        for (index, name) in joints.1.iter().enumerate() {
            let joint = self.joint(name);
            for three in self.frames[frames.start - 2..frames.end].windows(3) {
                let [a, b, c] = [0, 1, 2].map(|i| three[i].joints[joint]);
                let kind = &mut worst[index.div_ceil(2)];
                *kind = kind.max((a - 2.0 * b + c).length());
            }
        }
        worst
    }

    /// How far the jolts in the first frames of the crossing, and in those round its end, pass those of `plain` steps.
    pub fn join_jolts(&self, joints: &Joints, plain: [f32; 4]) -> [f32; 2] {
        let span = self.span();
        [span.start..span.start + 6, span.end - 6..span.end + 20].map(|frames| {
            let jolts = self.jolts(joints, frames);
            (0..4).map(|kind| jolts[kind] - plain[kind]).fold(0.0, f32::max)
        })
    }

    /// The root's speed over the ground in each frame from the end of the crossing.
    pub fn speeds_after(&self) -> impl Iterator<Item = f32> {
        let moves = self.frames[self.span().end - 1..].windows(2);
        moves.map(|two| (two[1].root - two[0].root).with_y(0.0).length() * self.attempt.rate)
    }
}
