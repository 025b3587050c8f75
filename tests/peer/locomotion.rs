//! W3: the locomotion example, whole. ozz has no machines or foot placement, so there is no peer to compare with.

use std::collections::BTreeSet;
use std::time::Instant;

use posec::{Engine, Graph, Instance, MemoryLoader, internal};
use posec_tests::controller::{Controller, Movement};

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

pub struct Players {
    movements: Vec<Movement>,
    instances: Vec<Instance>,
    sink: Sink,
    controller: Controller,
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
        let mut crowd = Self {
            movements: vec![Movement::default(); CHARACTERS],
            instances: vec![graph.spawn(); CHARACTERS],
            sink: Sink::new(graph, CHARACTERS, Way::Batch),
            controller: Controller::new(graph)?,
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

    /// The seconds that one character's frame takes, with its controller's.
    pub fn round(&mut self) -> f64 {
        let start = Instant::now();
        let mut steer = |index: usize, instance: &mut Instance| {
            self.controller.steer(&mut self.movements[index], instance, STEP);
        };
        (0..FRAMES).for_each(|_| self.sink.step(&mut self.instances, &mut steer));
        start.elapsed().as_secs_f64() / (FRAMES * CHARACTERS) as f64
    }
}
