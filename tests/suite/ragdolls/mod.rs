//! Ragdolls in a graph, on the physics that posec brings.

mod bridge;
mod falls;
mod reactions;

use glam::{Mat4, Quat, Vec3};
use posec::{Graph, Instance, ModelPose, Physics, Transform};

const FRAME: f32 = 1.0 / 60.0;

const BODY: &str = r#"
    fps 30
    asset dummy = "std:mannequin/stunts"
    skeleton body from dummy {
        mask upper = "spine_01"..
        mask left_arm = "upperarm_l"..
        chain LeftLeg = "thigh_l".."foot_l"
        chain RightLeg = "thigh_r".."foot_r"
    }
    ragdoll doll from body
    clip walk = dummy."Walk" { root_motion }
    clip run = dummy."Run" { root_motion }
    chooser wake_up(face_up: bool) -> Clip {
        true => dummy."GetUpBack"
        false => dummy."GetUpFront"
    }
"#;

/// The joints whose paths are judged.
const WATCHED: [&str; 11] = [
    "pelvis",
    "spine_03",
    "head",
    "lowerarm_l",
    "hand_l",
    "lowerarm_r",
    "hand_r",
    "calf_l",
    "foot_l",
    "calf_r",
    "foot_r",
];

fn script(graphs: &str) -> String {
    format!("{BODY}\n{graphs}")
}

fn graph(graphs: &str) -> Graph {
    let program = posec_tests::load(&script(graphs)).unwrap_or_else(|error| panic!("{error}"));
    program.graphs()[0].clone()
}

pub fn matrix(Transform { position, rotation, scale }: Transform) -> Mat4 {
    Mat4::from_scale_rotation_translation(scale.into(), Quat::from_array(rotation), position.into())
}

fn floor() -> Physics {
    let mut physics = Physics::new();
    physics.add_box([0.0, -1.0, 0.0], [0.0, 0.0, 0.0, 1.0], [200.0, 2.0, 200.0]);
    physics
}

/// A character on a level floor, and where its joints have been in the world.
#[derive(Clone)]
struct Actor {
    character: Instance,
    physics: Physics,
    pose: ModelPose,
    paths: Vec<Vec<Vec3>>,
}

impl Actor {
    fn new(graph: &Graph) -> Self {
        Self {
            character: graph.spawn(),
            physics: floor(),
            pose: graph.model_pose(),
            paths: Vec::new(),
        }
    }

    fn set<T: posec::Data>(&mut self, input: &str, value: T) -> &mut Self {
        let input = self.character.graph().input(input).unwrap();
        self.character.set(input, value);
        self
    }

    fn get<T: posec::Data>(&self, output: &str) -> T {
        self.character.get(self.character.graph().output(output).unwrap()).unwrap()
    }

    fn hit(&mut self, bone: &'static str, push: [f32; 3]) -> &mut Self {
        let hit = self.character.graph().trigger("hit").unwrap();
        self.character.fire(hit, (bone, push));
        self
    }

    fn run(&mut self, frames: usize) -> &mut Self {
        for _ in 0..frames {
            self.character.update(FRAME);
            self.physics.step(&mut [&mut self.character], FRAME, &());
            self.character.evaluate(&mut self.pose);
            let root = matrix(self.character.root());
            let joints = self.pose.matrices().iter();
            self.paths
                .push(joints.map(|it| root.transform_point3(Vec3::from_slice(&it[3]))).collect());
        }
        let faults: Vec<_> = self.character.faults().map(|it| it.to_string()).collect();
        assert_eq!(faults, [""; 0]);
        self
    }

    /// Runs until an output is true, and gives the count of frames so far.
    fn until(&mut self, output: &str, most: usize) -> usize {
        assert!((0..most).any(|_| self.run(1).get(output)), "`{output}` never came true");
        self.paths.len()
    }

    fn at(&self, frame: usize, joint: &str) -> Vec3 {
        self.paths[frame][self.character.graph().joint(joint).unwrap()]
    }

    fn now(&self, joint: &str) -> Vec3 {
        self.at(self.paths.len() - 1, joint)
    }

    /// The change in a joint's movement, from the frame before some frame to that one.
    fn jolt(&self, frame: usize, joint: &str) -> Vec3 {
        self.at(frame, joint) - 2.0 * self.at(frame - 1, joint) + self.at(frame - 2, joint)
    }

    /// The worst over some frames, beyond that of another actor in the same frames.
    fn worst_jolt(&self, frames: std::ops::Range<usize>, plain: Option<&Self>) -> f32 {
        let all = frames.flat_map(|frame| WATCHED.map(|joint| (frame, joint)));
        let added = |(frame, joint)| {
            self.jolt(frame, joint).length()
                - plain.map_or(0.0, |it| it.jolt(frame, joint).length())
        };
        all.map(added).fold(0.0, f32::max)
    }

    /// How far some joints ever are from another actor's, over some frames.
    fn furthest_from(&self, other: &Self, joints: &[&str], frames: std::ops::Range<usize>) -> f32 {
        let all = frames.flat_map(|frame| joints.iter().map(move |joint| (frame, joint)));
        all.map(|(frame, joint)| self.at(frame, joint).distance(other.at(frame, joint)))
            .fold(0.0, f32::max)
    }
}
