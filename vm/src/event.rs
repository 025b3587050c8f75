//! The events of an update, as a host sees them.

use std::fmt;

use posec_lang::hir::EventId;

use crate::code::Code;
use crate::data::Form;
use crate::handle::Among;
use crate::{Data, EventKind, Graph, Instance};

/// Something that happened in an update: a clip's event, an `emit`, or a montage's `Ended`.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub(crate) code: &'a Code,
    pub(crate) id: EventId,
    weight: f32,
    payload: Payload<'a>,
}

#[derive(Clone, Copy)]
enum Payload<'a> {
    Words(&'a [u32]),
    /// A montage, and whether it was interrupted.
    Ended([u32; 2]),
}

impl<'a> Event<'a> {
    /// As the script declares it.
    pub fn name(&self) -> &'a str {
        &self.code.program.events[self.id.0 as usize].name
    }

    /// Its clip's weight as it was crossed, above zero. An event that is on no clip has weight one.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Its fields, if it is of this kind.
    pub fn payload<T: Data>(&self, kind: EventKind<T>) -> Option<T> {
        let port = kind.0.port(self.code, Among::Events).filter(|port| port.index == self.id.0)?;
        Some(T::read(Form { code: self.code, id: port.schema }, self.words()))
    }

    pub(crate) fn words(&self) -> &[u32] {
        match &self.payload {
            Payload::Words(words) => words,
            Payload::Ended(words) => words,
        }
    }
}

impl fmt::Debug for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at weight {}", self.name(), self.weight)
    }
}

impl Instance {
    /// The events of the last update, in order of time.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let code = &*self.code;
        let gone = self.ended_by_reload(1).iter().zip(code.program.ended.into_iter().cycle());
        let gone = gone.map(move |(&handle, id)| Event {
            code,
            id,
            weight: 1.0,
            payload: Payload::Ended([handle, 1]),
        });
        let logged = self.events.iter().flat_map(move |log| log.iter(code));
        gone.chain(logged.map(move |(entry, words)| Event {
            code,
            id: entry.event,
            weight: entry.weight,
            payload: Payload::Words(words),
        }))
    }
}

/// An event that outlives its update.
#[derive(Clone, Debug)]
pub struct KeptEvent {
    graph: Graph,
    id: EventId,
    weight: f32,
    words: Box<[u32]>,
}

impl KeptEvent {
    /// The event must be this instance's.
    pub fn new(instance: &Instance, event: &Event) -> Self {
        let words =
            event.code.schemas[event.code.event_schemas[event.id.0 as usize]].words as usize;
        Self {
            graph: instance.graph(),
            id: event.id,
            weight: event.weight,
            words: event.words()[..words].into(),
        }
    }

    /// The graph that sent it.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// As it was sent.
    pub fn event(&self) -> Event<'_> {
        Event {
            code: &self.graph.0,
            id: self.id,
            weight: self.weight,
            payload: Payload::Words(&self.words),
        }
    }
}
