//! posec's side of the workloads: the scripts, run as a game would run them, through the public API alone.

use posec::{Engine, Graph, Instance, MemoryLoader, ModelPose};

use crate::protocol::{Character, Crowd, Result, STEP, Scene, Workload};
use crate::scene::Subject;

/// The name and the text of a workload's script, then of the one that it uses.
pub fn scripts(subject: &Subject, workload: Workload) -> [(&'static str, &'static str); 2] {
    let script = match workload {
        Workload::W1 => ("w1.pose", include_str!("scripts/w1.pose")),
        Workload::W2 => ("w2.pose", include_str!("scripts/w2.pose")),
    };
    [script, ("character.pose", subject.script)]
}

/// The one graph of a script, which is given with its name.
pub fn graph(subject: &Subject, script: (&str, &str)) -> Result<Graph> {
    load(Engine::new(), subject, script)
}

/// W1, with its clips in the small profile.
pub fn small_crowd(subject: &Subject, scene: &Scene) -> Result<Box<dyn Crowd>> {
    let graph = load(Engine::new().platform("small"), subject, scripts(subject, Workload::W1)[0])?;
    Ok(Box::new(w1(&graph, scene)?))
}

fn load(engine: Engine, subject: &Subject, (name, text): (&str, &str)) -> Result<Graph> {
    let mut files = MemoryLoader::new().with(name, text).with("character.pose", subject.script);
    if let Some(path) = &subject.file {
        files = files.with(&subject.name, std::fs::read(path)?);
    }
    Ok(engine.loader(files).load(name)?.graphs()[0].clone())
}

pub fn crowd(subject: &Subject, scene: &Scene, workload: Workload) -> Result<Box<dyn Crowd>> {
    let graph = graph(subject, scripts(subject, workload)[0])?;
    Ok(match workload {
        Workload::W1 => Box::new(w1(&graph, scene)?),
        Workload::W2 => Box::new(w2(&graph, scene)?),
    })
}

fn w1(graph: &Graph, scene: &Scene) -> Result<impl Crowd + use<>> {
    let (which, start) = (graph.input("which")?, graph.input("start")?);
    let mut crowd = Actors::new(graph, scene, |_: &mut Instance, _: &Character| {});
    for (character, instance, _) in &mut crowd.actors {
        instance.set(which, character.clip as i32);
        instance.set(start, character.times[character.clip]);
    }
    Ok(crowd)
}

fn w2(graph: &Graph, scene: &Scene) -> Result<impl Crowd + use<>> {
    let (starts, weights) = (graph.input("starts")?, graph.input("weights")?);
    let reacting = graph.input("reacting")?;
    let feet = [graph.input("left_foot")?, graph.input("right_foot")?];
    // In a game these change all the time, so they are set every frame, as they are for ozz's jobs.
    let mut crowd = Actors::new(graph, scene, move |instance: &mut Instance, it: &Character| {
        instance.set(weights, it.weights);
        instance.set(reacting, it.additive_weight);
        instance.set(feet[0], it.targets[0]);
        instance.set(feet[1], it.targets[1]);
    });
    for (character, instance, _) in &mut crowd.actors {
        instance.set(starts, character.times);
    }
    Ok(crowd)
}

struct Actors<F> {
    actors: Vec<(Character, Instance, ModelPose)>,
    /// Sets a frame's inputs.
    steer: F,
}

impl<F> Actors<F> {
    fn new(graph: &Graph, scene: &Scene, steer: F) -> Self {
        let actor = |&character| (character, graph.spawn(), graph.model_pose());
        Self { actors: scene.characters.iter().map(actor).collect(), steer }
    }
}

impl<F: Fn(&mut Instance, &Character)> Crowd for Actors<F> {
    fn step(&mut self) {
        for (character, instance, pose) in &mut self.actors {
            (self.steer)(instance, character);
            instance.update(STEP);
            instance.evaluate(pose);
        }
    }

    fn matrices(&self) -> Vec<[f32; 16]> {
        let matrices = self.actors.iter().flat_map(|(.., pose)| pose.matrices());
        matrices.map(|matrix| std::array::from_fn(|i| matrix[i / 4][i % 4])).collect()
    }
}
