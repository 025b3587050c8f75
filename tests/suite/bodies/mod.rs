//! Retargeting, assemblies and motion matching.

mod assemblies;
mod by_chains;
mod by_names;
mod captures;
mod conventions;
mod downloads;
mod matching;
mod montages;
mod steering;
mod whole;

use glam::{Mat4, Quat, Vec3};
use posec::{Engine, Graph, Instance, MemoryLoader, ModelPose, Program, Transform};
use posec_tests::{Play, SCRIPT, load, load_with, with_data};

const STEP: f32 = 1.0 / 60.0;

const SIZES: &str = r#"
    asset dummy = "std:mannequin"
    skeleton medium from dummy {
        chain LeftArm = "upperarm_l".."hand_l"
        chain RightArm = "upperarm_r".."hand_r"
        chain Spine = "spine_01".."neck_01"
        virtual left_in_right = "hand_l" in "hand_r"
        virtual guitar = "hand_l" in "spine_03"
        virtual pick = "hand_r" in "hand_l"
    }
    skeleton large from "std:mannequin/large" like medium
    skeleton small from "std:mannequin/small" like medium
"#;

/// An instance, and its last pose.
struct Actor {
    graph: Graph,
    instance: Instance,
    pose: ModelPose,
}

impl Actor {
    fn new(program: &Program, graph: &str) -> Self {
        let graph = program.graph(graph).unwrap();
        Self { instance: graph.spawn(), pose: graph.model_pose(), graph }
    }

    fn step(&mut self, dt: f32) -> &mut Self {
        self.instance.update(dt);
        self.instance.evaluate(&mut self.pose);
        assert_eq!(self.instance.faults().next().map(|fault| fault.to_string()), None);
        self
    }

    fn joint(&self, name: &str) -> Mat4 {
        Mat4::from_cols_array_2d(&self.pose.matrices()[self.graph.joint(name).unwrap()])
    }

    fn at(&self, name: &str) -> Vec3 {
        self.joint(name).w_axis.truncate()
    }

    fn in_world(&self, name: &str) -> Vec3 {
        let Transform { position, rotation, .. } = self.instance.root();
        Quat::from_array(rotation) * self.at(name) + Vec3::from(position)
    }

    /// The furthest that any joint is from where another has it.
    fn gap(&self, other: &Self) -> f32 {
        self.graph
            .joints()
            .map(|(name, _)| self.at(name).distance(other.at(name)))
            .fold(0.0, f32::max)
    }
}

fn loaded(script: &str) -> Program {
    load(script).unwrap_or_else(|error| panic!("{error}"))
}

/// A script's program, and the same from a baked file alone.
fn with_baked(script: &str, files: &[(&str, &str)]) -> [Program; 2] {
    let loader = files
        .iter()
        .fold(MemoryLoader::new().with(SCRIPT, script), |all, file| all.with(file.0, file.1));
    let sources = Engine::new().loader(loader);
    let game =
        Engine::new().loader(MemoryLoader::new().with("a.baked", sources.bake(SCRIPT).unwrap()));
    [sources.load(SCRIPT).unwrap(), game.load("a.baked").unwrap()]
}
