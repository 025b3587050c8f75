//! A run's inputs, to play again.

mod changes;
mod names;

use std::any::Any;
use std::fmt;

use posec_package::envelope::Envelope;
use serde::{Deserialize, Serialize};

pub use self::changes::Changes;
use self::changes::{Change, Delta, Seen};
use self::names::Names;
use crate::host::Tape;
use crate::instance::attachments::PieceKey;
use crate::state::{Image, Types, stored};
use crate::{Error, Instance};

/// A starting state, and for each update its step, what externs answered in it, and what the host changed
/// before it: inputs, triggers, tunes, the root, the seed, montages, and parts and props. These are held by name, so it replays on an
/// edited script too.
#[derive(Clone, Default)]
pub struct Recording {
    graph: String,
    frames: Vec<Frame>,
    names: Names,
    types: Types,
    last: Seen,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Frame {
    dt: f32,
    /// `None` if the host changed nothing, as in most frames.
    before: Option<Delta>,
    /// What externs answered to the base, and to each piece that asked.
    answers: Image,
    piece_answers: Vec<(PieceKey, Image)>,
    /// What the host changed between the update and its evaluate, if it said when that was.
    late: Option<Delta>,
}

/// What the first version stored: the graph, each frame's step, whether it is whole and its image, and the names.
type FirstVersion = (String, Vec<(f32, bool, Image)>, Names);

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
        self.update_by(instance, dt, |instance| instance.update_with(dt, context));
    }

    /// As [`update`](Self::update), but `update` is called to update the instance by `dt`, as a crowd does its member.
    pub fn update_by(
        &mut self,
        instance: &mut Instance,
        dt: f32,
        update: impl FnOnce(&mut Instance),
    ) {
        instance.with_attachments(|attachments, base| attachments.keep_fitted(base));
        keep_tunes(instance, Instance::take_tunes);
        let before = Some(self.changes(instance)).filter(|delta| !delta.is_empty());
        self.graph.clone_from(&instance.graph.name);
        Tape::record(&mut instance.tape);
        instance.attached_mut().iter_mut().for_each(|it| Tape::record(&mut it.instance.tape));
        update(instance);
        let take =
            |it: &mut Instance| it.tape.take().and_then(|it| it.recorded).unwrap_or_default();
        let pieces = instance.attached_mut().iter_mut().filter_map(|it| {
            let answers = take(&mut it.instance);
            (!answers.nodes.is_empty()).then(|| (it.key.clone(), answers))
        });
        let (piece_answers, answers) = (pieces.collect(), take(instance));
        self.frames.push(Frame { dt, before, answers, piece_answers, late: None });
        self.last = Seen::of(instance);
    }

    /// Notes what has changed since the last update, for a host that moves the root between an update and its
    /// evaluate. Without this, a replay makes those changes before the next update.
    pub fn note_late(&mut self, instance: &Instance) {
        if self.frames.last().is_none_or(|frame| frame.late.is_some()) {
            return;
        }
        let late = self.changes(instance);
        if late.base.is_whole {
            return;
        }
        self.last = Seen::of(instance);
        // A replay gives a late change again before the next update, which would undo the evaluate of a new piece.
        let is_new = |key: &PieceKey| late.pieces.iter().any(|it| it.0 == *key && it.1.is_whole);
        let new = instance.attached().iter().filter(|it| is_new(&it.key));
        new.for_each(|it| self.last.forget(it.piece));
        let last = self.frames.len() - 1;
        self.frames[last].late = Some(late);
    }

    fn changes(&mut self, instance: &Instance) -> Delta {
        let delta = std::mem::take(&mut self.last).delta(instance);
        if delta.base.is_whole || delta.pieces.iter().any(|it| it.1.is_whole) {
            Delta::learn(instance, &mut self.names, &mut self.types);
        }
        delta
    }

    /// How many updates it has.
    pub fn len(&self) -> usize {
        self.frames.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// Does to an instance what the host did before one update, and gives the step to update it by. In that
    /// update, externs answer as they did. Take the frames in order from zero, which restores the start.
    ///
    /// # Errors
    /// If it has no such frame, or is of a graph with another name, or adds a piece whose graph is
    /// [not at hand](crate::Graph::sibling).
    pub fn cue(&self, frame: usize, instance: &mut Instance) -> Result<f32, Error> {
        let Frame { dt, before, answers, piece_answers, .. } = self.frame(frame, instance)?;
        let late = frame.checked_sub(1).and_then(|before| self.frames[before].late.as_ref());
        late.into_iter().chain(before).try_for_each(|it| it.give(&self.types, instance))?;
        keep_tunes(instance, |_| {});
        instance.tape = Tape::replay(&instance.graph, answers, &self.types);
        for own in instance.attached_mut() {
            let answers = piece_answers.iter().find(|it| it.0 == own.key);
            own.instance.tape =
                answers.and_then(|it| Tape::replay(&own.instance.graph, &it.1, &self.types));
        }
        Ok(*dt)
    }

    /// After a frame's update, makes the changes that [`note_late`](Self::note_late) found. False if that was not called.
    ///
    /// # Errors
    /// As [`cue`](Self::cue).
    pub fn cue_late(&self, frame: usize, instance: &mut Instance) -> Result<bool, Error> {
        let late = self.frame(frame, instance)?.late.as_ref();
        Ok(late.map(|late| late.give(&self.types, instance)).transpose()?.is_some())
    }

    fn frame(&self, index: usize, instance: &Instance) -> Result<&Frame, Error> {
        let ended = || Error::lookup(format!("this recording has only {} updates", self.len()));
        let frame = self.frames.get(index).ok_or_else(ended)?;
        instance.expect_graph(&self.graph, "recording").map(|()| frame)
    }

    /// Any later version of posec can read these.
    pub fn to_bytes(&self) -> Vec<u8> {
        stored::write(Envelope::RECORDING, &(&self.graph, &self.frames, &self.names, &self.types))
    }

    /// # Errors
    /// If they are cut short or damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let migrate = |(graph, frames, names): FirstVersion| {
            let frame = |(dt, is_whole, image)| {
                let before = Delta { base: Change { is_whole, image }, ..Delta::default() };
                Frame { dt, before: Some(before), ..Frame::default() }
            };
            (graph, frames.into_iter().map(frame).collect(), names, Types::default())
        };
        let (graph, frames, names, types) = stored::read(Envelope::RECORDING, bytes, migrate)?;
        Ok(Self { graph, frames, names, types, last: Seen::default() })
    }
}

/// Has each of a character's pieces keep, for its next update, the tunes that it has after `prepare`.
fn keep_tunes(character: &mut Instance, prepare: impl Fn(&mut Instance)) {
    let keep = |it: &mut Instance| {
        prepare(it);
        it.keeps_tunes = true;
    };
    keep(character);
    character.attached_mut().iter_mut().for_each(|it| keep(&mut it.instance));
}

/// The names of the recorded pieces, inputs and montages that a replay on this character leaves out: it has none of
/// that name and type, or lacks a value that was given.
pub fn unmatched(recording: &Recording, character: &Instance) -> Vec<String> {
    let deltas = recording.frames.iter().flat_map(|it| it.before.iter().chain(&it.late));
    recording.names.unmatched(deltas, &recording.types, character)
}

/// Makes a replay ask the host's externs, for a tool that times them.
pub fn forget_answers(recording: &mut Recording) {
    for frame in &mut recording.frames {
        (frame.answers, frame.piece_answers) = Default::default();
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Recording({} updates of `{}`)", self.len(), self.graph)
    }
}
