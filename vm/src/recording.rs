//! A run's inputs, to play again.

use std::any::Any;
use std::fmt;
use std::ops::Range;

use posec_compiler::layout::logic;
use serde::{Deserialize, Serialize};

use crate::state::apply::Writer;
use crate::state::names::Names;
use crate::state::{Image, changes, stored};
use crate::{Error, Graph, Instance};

/// A starting state, and for each update its step and what the host changed before it: inputs, triggers,
/// the root, the seed and montages. These are held by name, so it replays on an edited script too.
/// What externs answered is not recorded.
#[derive(Clone, Default)]
pub struct Recording {
    graph: String,
    frames: Vec<Frame>,
    names: Names,
    /// The code that the last update ran, and the logic as it left it.
    last: Option<(u32, Vec<u32>)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Frame {
    dt: f32,
    /// Whether the image is all of the state: at the start, and after a restore or a reload.
    is_whole: bool,
    image: Image,
}

impl Recording {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Notes what has changed since the last call, and updates the instance.
    pub fn update(&mut self, instance: &mut Instance, dt: f32) {
        self.update_with(instance, dt, &());
    }

    /// As [`update`](Self::update), with a context for externs.
    pub fn update_with(&mut self, instance: &mut Instance, dt: f32, context: &dyn Any) {
        self.note(instance, dt);
        instance.update_with(dt, context);
        self.passed(instance);
    }

    /// The two halves of an update, for one that something else makes.
    pub(crate) fn note(&mut self, instance: &Instance, dt: f32) {
        let changes = self.changes(instance);
        let is_whole = changes.is_none();
        if is_whole {
            self.names.learn(&instance.code);
        }
        self.graph.clone_from(&instance.code.name);
        self.frames.push(Frame {
            dt,
            is_whole,
            image: changes.unwrap_or_else(|| instance.image(&|_| true)),
        });
    }

    pub(crate) fn passed(&mut self, instance: &Instance) {
        self.last = Some((instance.code.id, instance.words[..instance.code.logic_words].to_vec()));
    }

    /// `None` if more has changed than a host's commands can change.
    fn changes(&mut self, instance: &Instance) -> Option<Image> {
        let (code, words) = (&*instance.code, &instance.words[..]);
        let (_, last) = self.last.take().filter(|last| last.0 == code.id)?;
        if last[logic::TICK as usize] != words[logic::TICK as usize] {
            return None;
        }
        let last = std::cell::RefCell::new(last);
        let changed = |range: Range<usize>| {
            let (known, now) = (&mut last.borrow_mut()[range.clone()], &words[range]);
            let differs = known != now;
            known.copy_from_slice(now);
            differs
        };
        let image = changes::of(instance, &changed);
        (*last.borrow() == words[..code.logic_words]).then_some(image)
    }

    /// How many updates it has.
    pub fn len(&self) -> usize {
        self.frames.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// Does to an instance what the host did before one update, and gives the step to update it by.
    /// Take the frames in order from zero, which restores the start.
    ///
    /// # Errors
    /// If it has no such frame, or is of a graph with another name. Then nothing changes.
    pub fn cue(&self, frame: usize, instance: &mut Instance) -> Result<f32, Error> {
        let ended = || Error::lookup(format!("this recording has only {} updates", self.len()));
        let Frame { dt, is_whole, image } = self.frames.get(frame).ok_or_else(ended)?;
        instance.expect_graph(&self.graph, "recording")?;
        if *is_whole {
            instance.take_on(image);
        } else {
            Writer::new(&instance.code, &mut instance.words).hosts_part(image);
        }
        Ok(*dt)
    }

    /// Any later version of posec can read these.
    pub fn to_bytes(&self) -> Vec<u8> {
        stored::RECORDING.write(&(&self.graph, &self.frames, &self.names))
    }

    /// # Errors
    /// If they are cut short or damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (graph, frames, names) = stored::RECORDING.read(bytes)?;
        Ok(Self { graph, frames, names, last: None })
    }
}

/// The names of the recorded inputs and montages that a replay on this graph leaves out: it has none of
/// that name and type, or lacks a value that was given.
pub fn unmatched(recording: &Recording, graph: &Graph) -> Vec<String> {
    recording.names.unmatched(recording.frames.iter().map(|frame| &frame.image), graph)
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Recording({} updates of `{}`)", self.len(), self.graph)
    }
}
