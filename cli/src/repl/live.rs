//! The live character, and its past.

use std::collections::VecDeque;

use posec::internal::{self, Field, RhaiConsole, Value};
use posec::{Graph, Instance, ModelPose, Program};

use super::console::{Outcome, refuse};

/// How far back it can be rewound: so many frames, or fewer if their logic passes so many words.
const MOST_FRAMES: usize = 3600;
const MOST_WORDS: usize = 16 << 20;
/// Of one `:step`.
const MOST_EVENTS: usize = 10_000;

pub struct Live {
    pub graph: Graph,
    pub instance: Instance,
    /// How many updates it has had.
    pub frame: u64,
    /// Those of the last `:step`.
    pub events: Vec<String>,
    pose: ModelPose,
    /// If it has been reloaded since its last update, what it was until then.
    outgoing: Option<Instance>,
    past: VecDeque<Moment>,
    reloads: u64,
}

/// A character just before an update.
#[derive(Clone)]
struct Moment {
    instance: Instance,
    outgoing: Option<Instance>,
    reloads: u64,
}

impl Live {
    pub fn spawn(graph: Graph) -> Self {
        let (instance, pose) = (graph.spawn(), graph.model_pose());
        let (events, past) = (Vec::new(), VecDeque::new());
        Self { graph, instance, frame: 0, events, pose, outgoing: None, past, reloads: 0 }
    }

    /// Its inputs, and the outputs that no input hides.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let inputs = internal::inputs(&self.graph);
        let is_seen = |output: &&Field| inputs.iter().all(|input| input.name != output.name);
        inputs.iter().chain(internal::outputs(&self.graph).iter().filter(is_seen))
    }

    /// Where to read the last update's states, weights and events, which a reload does not carry.
    pub fn last_run(&self) -> &Instance {
        self.outgoing.as_ref().unwrap_or(&self.instance)
    }

    /// Moves it to a program that has a graph of its name.
    pub fn reload(&mut self, program: &Program) -> Outcome {
        self.outgoing.get_or_insert_with(|| self.instance.clone());
        self.instance.reload(program)?;
        self.graph = self.instance.graph();
        self.pose = self.graph.model_pose();
        self.reloads += 1;
        Ok(())
    }

    /// One frame, with any timers and hooks that Rhai has.
    pub fn update(&mut self, dt: f32, rhai: Option<&mut RhaiConsole>) -> Outcome {
        let before = self.instance.clone();
        let mut has_run = false;
        let mut update = |instance: &mut Instance| {
            instance.update(dt);
            // Rigs have state too.
            instance.evaluate(&mut self.pose);
            has_run = true;
        };
        let outcome = match rhai {
            Some(rhai) => rhai.update(&mut self.instance, dt, update),
            None => {
                update(&mut self.instance);
                Ok(())
            }
        };
        if has_run {
            let room = (MOST_WORDS / internal::logic(&before).len()).clamp(1, MOST_FRAMES);
            self.past.drain(..(self.past.len() + 1).saturating_sub(room));
            let (outgoing, reloads) = (self.outgoing.take(), self.reloads);
            self.past.push_back(Moment { instance: before, outgoing, reloads });
            self.frame += 1;
            self.note_events();
        }
        Ok(outcome?)
    }

    fn note_events(&mut self) {
        let instance = self.last_run();
        let events = instance.events().take(MOST_EVENTS - self.events.len()).map(|event| {
            let value = Value::of_event(&instance.graph(), &event);
            format!("frame {}: {value} at weight {:.2}", self.frame, event.weight())
        });
        self.events.extend(events.collect::<Vec<_>>());
    }

    /// Undoes some updates, and all that was done since the first of them. The code stays `program`'s.
    pub fn rewind(&mut self, frames: usize, program: &Program) -> Outcome {
        let Some(kept) = self.past.len().checked_sub(frames) else {
            return match self.past.len() {
                0 => refuse("there is no earlier frame"),
                1 => refuse("it can go back only 1 frame"),
                most => refuse(format!("it can go back only {most} frames")),
            };
        };
        let Moment { instance, outgoing, reloads } = self.past[kept].clone();
        self.past.truncate(kept);
        (self.instance, self.outgoing) = (instance, outgoing);
        (self.frame, self.events) = (self.frame - frames as u64, Vec::new());
        if reloads != self.reloads {
            self.reload(program)?;
        }
        self.note_events();
        Ok(())
    }

    /// Each machine and its state.
    pub fn states(&self) -> Vec<String> {
        self.last_run().states().map(|(machine, state)| format!("{machine} is {state}")).collect()
    }
}
